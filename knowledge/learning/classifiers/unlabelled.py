"""Fits the classifier with no labels, on examples made from the knowledge itself."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.features import FEATURES, OPPOSING, SUPPORTING, Case, measure
from tailsieve.knowledge.learning.classifiers import mistakes
from tailsieve.knowledge.learning.classifiers.holdout import hide, hold_out, thinned
from tailsieve.knowledge.learning.vectors.derive import Derived, derive
from tailsieve.knowledge.learning.vectors.graph import Graph
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.terms import Trait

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
    "contradicted": 0.05,
    "reversed": 0.05,
    "malformed": 0.2,
}
_ENOUGH, _ROUNDS = 2000, 8  # A small graph is held out several times over.
_COMPLETE, _WELL_CITED = 150, 60  # As stored: 59%, and 20 members.
# An extractor's wrong facts have sentences that seem to state them too, so a statement adds little.
_SENTENCE_LOG_ODDS = {"sentence.states": 0.5, "sentence.denies": -3.0}
_MOST_EDGES = 20_000_000  # A larger graph gives its examples from a sample of its entities.
_WORTH = 100  # What all the made-up examples weigh, in real ones.
_NO_EVIDENCE_LOG_ODDS = -0.1  # Missing evidence is no evidence against, and no ground to accept.


class Examples(NamedTuple):
    kind: str
    features: Array


def make_examples(
    graph: Graph, whole: Derived, space: Workspace, rng: np.random.Generator
) -> Iterator[Examples]:
    """Good and bad pairs, measured on knowledge from which the evidence that chose them is hidden."""
    held = hold_out(graph, whole.tables, rng)
    terms = graph.terms
    entities, classes = held.entities[held.good], held.classes[held.good]

    traits = whole.tables.traits
    subjects = mistakes.with_adjectives(terms, traits, entities, rng)

    def named(left: Array, right: Array) -> list[mistakes.Pair]:
        names = subjects if left is entities else list(map(terms.name, left))
        return [(name, terms.name(other)) for name, other in zip(names, right, strict=True) if other >= 0]

    # Where curated sources list a class almost fully, what they know and leave out is surely no member.
    is_complete = (traits[:, Trait.COMPLETE] > _COMPLETE) & (traits[:, Trait.CITED] > _WELL_CITED)
    siblings = mistakes.rival_classes(whole.tables, classes, is_complete, 5, rng)
    is_curated = (traits[entities, Trait.CURATED] > 200) & is_complete[siblings]
    good = named(entities, classes)
    made_up = {
        "unrelated": named(entities, rng.permutation(classes)),
        "rival": named(
            entities, mistakes.rival_classes(whole.tables, classes, traits[:, Trait.MEMBERS] > 0, 40, rng)
        ),
        "sibling": named(entities, np.where(is_curated, siblings, -1)),
        "modifier": named(entities, mistakes.other_modifiers(terms, classes, rng)),
        "stray_entity": named(mistakes.stray_nouns(traits, len(classes), rng), classes),
        "stray_class": named(entities, mistakes.stray_nouns(traits, len(classes), rng)),
        "reversed": named(classes, entities),
    }
    pairs = {kind: mistakes.unsupported(whole.tables, found) for kind, found in made_up.items()}
    pairs["malformed"] = list(mistakes.malformed(terms, whole.tables.traits, good, rng))
    pairs["contradicted"] = named(held.entities[~held.good], held.classes[~held.good])
    space.release()
    tables = derive(hide(graph, held), whole.readings, space).tables
    right, pairs["origin"] = mistakes.with_origins(terms, tables, entities, classes, rng)
    for kind, found in {"good": good + right, **pairs}.items():
        measured = measure(tables, [pair[0] for pair in found], [pair[1] for pair in found])
        yield Examples(kind, measured.features[measured.cases != Case.NO_EVIDENCE])


def _prior() -> tuple[Array, Array]:
    """Examples that hold for any knowledge, and decide where it is too small to give its own."""
    support = np.zeros((3, len(FEATURES)), np.float32)
    support[1, [FEATURES.index(name) for name in ("graph.attested", "graph.margin", "context.isa")]] = 1
    support[2, [FEATURES.index(name) for name in ("graph.curated", "graph.margin", "context.isa")]] = 1
    return support, np.array([False, True, True])


def fit_examples(examples: list[Examples]) -> Classifier:
    """A logistic regression in which no supporting evidence counts against a pair."""
    sizes = {kind: sum(len(part.features) for part in examples if part.kind == kind) for kind in SHARES}
    present = sum(share for kind, share in SHARES.items() if sizes[kind] and kind != "good")
    share = {kind: SHARES[kind] / (1 if kind == "good" else present or 1) for kind in SHARES}
    prior, prior_good = _prior()
    features = np.concatenate([prior, *(part.features for part in examples)])
    good = np.concatenate(
        [prior_good, *(np.full(len(part.features), part.kind == "good") for part in examples)]
    )
    each = {kind: share[kind] * sizes["good"] / max(sizes[kind], 1) for kind in SHARES}
    weights = np.concatenate(
        [[40, 20, 20], *(np.full(len(part.features), each[part.kind]) for part in examples)]
    )
    # Made-up examples resemble real ones only so far, so the penalty grows with their number. On standardised
    # features it spreads weight over kindred evidence, and spares a rare flag.
    scale = 1 / (features.std(axis=0, dtype=np.float64) + 0.03)
    weights *= min(_WORTH / weights.sum(), 1)
    used = np.ones(len(FEATURES), bool)
    while True:
        model = LogisticRegression(C=0.1, solver="newton-cholesky")
        model.fit(features * (scale * used), good, sample_weight=weights)
        wrong_way = used & ((SUPPORTING & (model.coef_[0] < 0)) | (OPPOSING & (model.coef_[0] > 0)))
        if not wrong_way.any():
            fitted = np.append(model.coef_[0] * scale * used, model.intercept_)
            fitted[FEATURES.index("against.no_evidence")] = _NO_EVIDENCE_LOG_ODDS - fitted[-1]
            fitted[list(map(FEATURES.index, _SENTENCE_LOG_ODDS))] = list(_SENTENCE_LOG_ODDS.values())
            return Classifier.shared(FEATURES, fitted)
        used &= ~wrong_way


def fit_without_labels(graph: Graph, whole: Derived, space: Workspace) -> Classifier:
    """The classifier of `build`."""
    rng = np.random.default_rng(0)
    if len(graph.edges.ids) > _MOST_EDGES:
        graph = thinned(graph, _MOST_EDGES, space)
    examples: list[Examples] = []
    for _ in range(_ROUNDS if len(graph.edges.ids) < 200_000 else 1):
        if sum(len(part.features) for part in examples if part.kind == "good") < _ENOUGH:
            examples += make_examples(graph, whole, space, rng)
    return fit_examples(examples)
