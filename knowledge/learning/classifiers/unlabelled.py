"""Fits the classifier with no labels, on examples made from the knowledge itself."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.features import (
    FEATURES,
    OPPOSING,
    SUPPORTING,
    UNWEIGHTED,
    Case,
    Measured,
)
from tailsieve.knowledge.evidence.isa.findings import find_in
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.learning.classifiers import mistakes
from tailsieve.knowledge.learning.classifiers.holdout import HeldOut, hide, hold_out, thinned
from tailsieve.knowledge.learning.vectors.derive import Derived, derive
from tailsieve.knowledge.learning.vectors.graph import Graph, Terms
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.terms import Tables, Trait

# Good and bad weigh the same, so a score assumes a stream of which half is wrong.
SHARES = {
    "good": 1.0,
    "unrelated": 0.2,
    "rival": 0.15,
    "sibling": 0.3,
    "modifier": 0.05,
    "origin": 0.1,
    "stray_entity": 0.15,
    "stray_class": 0.1,
    "stray_pair": 0.15,
    "contradicted": 0.05,
    "reversed": 0.05,
    "malformed": 0.2,
}
_ENOUGH, _ROUNDS = 2000, 8  # A small graph is held out several times over.
_COMPLETE, _WELL_CITED = 150, 60  # As stored: 59%, and 20 members.
_MOST_EDGES = 20_000_000  # A larger graph gives its examples from a sample of its entities.
_WORTH = 100  # What all the made-up examples weigh, in real ones.
# These blocks have few features to spread their weight over, so the penalty would starve them.
_LEEWAY = {"embedding": 4.0, "exclusion": 2.0}
_TRUE_REJECTED = (
    0.0015  # Of held-out facts, as disjoint. An extractor's true facts are far harder than these.
)
_HIGHEST_REJECTED = 0.3
_UNRELATED_COSINE = (
    0.25  # Up to which the pretrained vectors say nothing for a name that has no other evidence.
)
_NO_EVIDENCE_LOG_ODDS = -0.1  # Missing evidence is no evidence against, and no ground to accept.


class Examples(NamedTuple):
    kind: str
    measured: Measured


def made_up_pairs(
    terms: Terms, whole: Tables, held: HeldOut, rng: np.random.Generator
) -> dict[str, list[mistakes.Pair]]:
    """Good pairs, and bad ones of each kind."""
    entities, classes, traits = held.entities[held.good], held.classes[held.good], whole.traits
    subjects = mistakes.with_adjectives(terms, traits, entities, rng)

    def named(left: Array, right: Array) -> list[mistakes.Pair]:
        names = subjects if left is entities else list(map(terms.name, left))
        return [(name, terms.name(other)) for name, other in zip(names, right, strict=True) if other >= 0]

    # Where curated sources list a class almost fully, what they know and leave out is surely no member.
    is_complete = (traits[:, Trait.COMPLETE] > _COMPLETE) & (traits[:, Trait.CITED] > _WELL_CITED)
    siblings = mistakes.rival_classes(whole, classes, is_complete, 5, rng)
    is_curated = (traits[entities, Trait.CURATED] > 200) & is_complete[siblings]
    good = named(entities, classes)
    made_up = {
        "unrelated": named(entities, rng.permutation(classes)),
        "rival": named(
            entities, mistakes.rival_classes(whole, classes, traits[:, Trait.MEMBERS] > 0, 40, rng)
        ),
        "sibling": named(entities, np.where(is_curated, siblings, -1)),
        "modifier": named(entities, mistakes.other_modifiers(terms, classes, rng)),
        "stray_entity": named(mistakes.stray_nouns(traits, len(classes), rng), classes),
        "stray_class": named(entities, mistakes.stray_nouns(traits, len(classes), rng)),
        "stray_pair": named(*(mistakes.stray_nouns(traits, len(classes), rng) for _ in range(2))),
        "reversed": named(classes, entities),
    }
    return {
        "good": good,
        **{kind: mistakes.unsupported(whole, found) for kind, found in made_up.items()},
        "malformed": list(mistakes.malformed(terms, traits, good, rng)),
        "contradicted": named(held.entities[~held.good], held.classes[~held.good]),
    }


def measure_examples(
    terms: Terms, whole: Tables, held: HeldOut, hidden: TypeKnowledge, rng: np.random.Generator
) -> Iterator[Examples]:
    """On knowledge from which the evidence that chose them is hidden."""
    pairs = made_up_pairs(terms, whole, held, rng)
    right, pairs["origin"] = mistakes.with_origins(
        terms, hidden.tables, held.entities[held.good], held.classes[held.good], rng
    )
    pairs["good"] += right
    for kind, found in pairs.items():
        yield Examples(kind, hidden.measure([pair[0] for pair in found], [pair[1] for pair in found]))


def _prior() -> tuple[Array, Array]:
    """Examples that hold for any knowledge, and decide where it is too small to give its own."""
    support = np.zeros((3, len(FEATURES)), np.float32)
    support[1, [FEATURES.index(name) for name in ("graph.attested", "graph.margin", "context.isa")]] = 1
    support[2, [FEATURES.index(name) for name in ("graph.curated", "graph.margin", "context.isa")]] = 1
    return support, np.array([False, True, True])


def _fit_weights(parts: list[tuple[str, Array]]) -> Array:
    """A logistic regression in which no supporting evidence counts against a pair."""
    sizes = {kind: sum(len(rows) for own, rows in parts if own == kind) for kind in SHARES}
    present = sum(share for kind, share in SHARES.items() if sizes[kind] and kind != "good")
    share = {kind: SHARES[kind] / (1 if kind == "good" else present or 1) for kind in SHARES}
    prior, prior_good = _prior()
    features = np.concatenate([prior, *(rows for _, rows in parts)])
    good = np.concatenate([prior_good, *(np.full(len(rows), kind == "good") for kind, rows in parts)])
    each = {kind: share[kind] * sizes["good"] / max(sizes[kind], 1) for kind in SHARES}
    weights = np.concatenate([[40, 20, 20], *(np.full(len(rows), each[kind]) for kind, rows in parts)])
    # Made-up examples resemble real ones only so far, so the penalty grows with their number. On standardised
    # features it spreads weight over kindred evidence, and spares a rare flag.
    leeway = np.array([_LEEWAY.get(name.partition(".")[0], 1.0) for name in FEATURES])
    scale = leeway / (features.std(axis=0, dtype=np.float64) + 0.03)
    weights *= min(_WORTH / weights.sum(), 1)
    used = ~UNWEIGHTED
    while True:
        model = LogisticRegression(C=0.1, solver="newton-cholesky")
        model.fit(features * (scale * used), good, sample_weight=weights)
        wrong_way = used & ((SUPPORTING & (model.coef_[0] < 0)) | (OPPOSING & (model.coef_[0] > 0)))
        if not wrong_way.any():
            return np.append(model.coef_[0] * scale * used, model.intercept_)
        used &= ~wrong_way


def fit_examples(examples: list[Examples]) -> Classifier:
    """The weights, and the lower threshold at which few of the good examples are rejected."""
    weights = _fit_weights([(kind, own.features[own.cases != Case.NO_EVIDENCE]) for kind, own in examples])
    usual = (
        _UNRELATED_COSINE * weights[FEATURES.index("embedding.cosine")]
        + weights[FEATURES.index("embedding.used")]
    )
    weights[FEATURES.index("against.no_evidence")] = _NO_EVIDENCE_LOG_ODDS - weights[-1] - usual
    model, good = Classifier.shared(FEATURES, weights), [own for kind, own in examples if kind == "good"]
    at_risk = []
    for own in good:
        found, scores = find_in(own), model.probabilities(own.features, model.rows(own.class_keys))
        at_risk += scores[found["disjoint"] & ~found["known"]].tolist()
    bearable = int(_TRUE_REJECTED * sum(len(own.cases) for own in good))
    return replace(model, reject_below=round(min([*sorted(at_risk)[bearable:], _HIGHEST_REJECTED]), 4))


def fit_without_labels(
    graph: Graph, whole: Derived, learn: Callable[[Graph, Derived], TypeKnowledge], space: Workspace
) -> Classifier:
    """The classifier of `build`."""
    rng = np.random.default_rng(0)
    if len(graph.edges.ids) > _MOST_EDGES:
        graph = thinned(graph, _MOST_EDGES, space)
    examples: list[Examples] = []
    for _ in range(_ROUNDS if len(graph.edges.ids) < 200_000 else 1):
        if sum(len(own.cases) for kind, own in examples if kind == "good") < _ENOUGH:
            held = hold_out(graph, whole.tables, rng)
            space.release()
            partial = hide(graph, held)
            hidden = learn(partial, derive(partial, whole.readings, space))
            examples += measure_examples(graph.terms, whole.tables, held, hidden, rng)
    return fit_examples(examples)
