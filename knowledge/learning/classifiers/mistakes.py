"""Makes up wrong candidates of the kinds that extractors produce."""

from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.features import FEATURES
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.graph import Terms
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.vectors import HALF

Pair = tuple[str, str]
_RIVALS = 1000
_MODIFIED = 0.15
_JOINS = ("in", "of", "for", "with", "to", "on", "and", "or", "that", "is", "as", "such as", "and other")
_SUPPORT = [FEATURES.index(f"graph.{name}") for name in ("curated", "margin")]


def unsupported(tables: Tables, pairs: list[Pair]) -> list[Pair]:
    """The pairs for which the whole knowledge holds no more than a stray edge."""
    features = (
        TypeKnowledge(tables).measure([pair[0] for pair in pairs], [pair[1] for pair in pairs]).features
    )
    supported = features[:, _SUPPORT].max(axis=1) > 0.35
    supported |= features[:, FEATURES.index("reverse.same")] > 0
    return [pair for pair, doubtful in zip(pairs, supported, strict=True) if not doubtful]


def rival_classes(
    tables: Tables, classes: Array, allowed: Array, among: int, rng: np.random.Generator
) -> Array:
    """For each class, an allowed one from the list that texts treat alike, as cities and countries."""
    if len(classes) == 0:
        return classes
    distinct, inverse, counts = np.unique(classes, return_inverse=True, return_counts=True)
    commonest = np.argsort(-counts * allowed[distinct], kind="stable")[:_RIVALS]
    likeness = np.zeros((len(distinct), len(commonest)), np.float32)
    for vectors in tables.seeds:
        rows = sparse.unpacked(vectors, len(tables.traits), distinct)
        likeness += (rows @ rows[commonest].T).toarray()
    likeness *= allowed[distinct[commonest]]
    likeness[commonest, np.arange(len(commonest))] = -1
    order = np.argsort(-likeness, axis=1, kind="stable")[:, : max(min(among, len(distinct) // 3), 1)]
    nearest = commonest[order][inverse]
    choice = (rng.exponential(size=nearest.shape) / counts[nearest]).argmin(axis=1)
    return np.asarray(distinct[nearest[np.arange(len(classes)), choice]])


def stray_nouns(traits: Array, count: int, rng: np.random.Generator) -> Array:
    """Common nouns by their frequency: what an extractor picks up when it takes the wrong words."""
    is_noun = traits[:, [Trait.ADJECTIVE, Trait.VERB, Trait.NAME]].max(axis=1) < 200
    odds = (
        sparse.counts_of(traits[:, Trait.USES]).astype(np.float64) * (is_noun & (traits[:, Trait.TAG] == 0))
        + 1e-9
    )
    return rng.choice(len(odds), count, p=odds / odds.sum())


def other_modifiers(terms: Terms, classes: Array, rng: np.random.Generator) -> Array:
    """For each class of several words, another from the list with the same head noun; or -1."""
    order = np.lexsort((rng.random(len(classes)), terms.heads[classes]))
    order = order[terms.heads[classes[order]] != classes[order]]
    others, following = np.full(len(classes), -1), classes[np.roll(order, 1)]
    others[order] = np.where(terms.heads[following] == terms.heads[classes[order]], following, -1)
    return others


def with_origins(
    terms: Terms, tables: Tables, entities: Array, classes: Array, rng: np.random.Generator
) -> tuple[list[Pair], list[Pair]]:
    """Classes narrowed by a proper adjective, such as "Kenyan": the entity's own, and another entity's."""
    traits, words = tables.traits, tables.entity.words
    is_proper = (traits[:, Trait.ADJECTIVE] > 60) & (traits[:, Trait.NAME] > HALF)
    described = []
    for entity, name in zip(entities.tolist(), terms.heads[classes].tolist(), strict=True):
        own = words.ids[words.start[entity] : words.start[entity + 1]]
        if is_proper[own].any():
            described.append((terms.name(entity), terms.name(name), own[is_proper[own]]))
    others = [rng.choice(described[place][2]) for place in rng.permutation(len(described))]
    right = [(entity, f"{terms.name(rng.choice(own))} {name}") for entity, name, own in described]
    wrong = [
        (entity, f"{terms.name(other)} {name}")
        for (entity, name, own), other in zip(described, others, strict=True)
        if other not in own
    ]
    return right[: len(entities) // 20], wrong


def with_adjectives(terms: Terms, traits: Array, entities: Array, rng: np.random.Generator) -> list[str]:
    """The entities' names, some common nouns among them with an adjective, which leaves a type as it is."""
    is_adjective = (
        (traits[:, Trait.ADJECTIVE] > 150) & (traits[:, Trait.TAG] == 0) & (traits[:, Trait.NAME] < HALF)
    )
    odds = sparse.counts_of(traits[:, Trait.USES]).astype(np.float64) * is_adjective + 1e-9
    adjectives = rng.choice(len(odds), len(entities), p=odds / odds.sum())
    chosen = (traits[terms.heads[entities], Trait.NAME] < HALF) & (rng.random(len(entities)) < _MODIFIED)
    return [
        f"{terms.name(adjective)} {terms.name(entity)}"
        if modified and is_adjective[adjective]
        else terms.name(entity)
        for entity, adjective, modified in zip(entities, adjectives, chosen, strict=True)
    ]


def malformed(terms: Terms, traits: Array, pairs: list[Pair], rng: np.random.Generator) -> Iterator[Pair]:
    """Each good pair, spoilt: a fragment, a run-on, a list, gibberish or the class itself."""
    uses = sparse.counts_of(traits[:, Trait.USES]).astype(np.float64) * (traits[:, Trait.TAG] == 0) + 1e-9
    not_nouns = np.sqrt(uses) * (traits[:, Trait.ADJECTIVE].astype(int) + traits[:, Trait.VERB] > 150) + 1e-9
    words, fragments = (rng.choice(len(uses), len(pairs), p=odds / odds.sum()) for odds in (uses, not_nouns))
    for (entity, name), word, fragment in zip(pairs, words, fragments, strict=True):
        tail = f"{rng.choice(_JOINS)} {terms.name(word)}"
        gibberish = "".join(rng.choice(list(ascii_lowercase), rng.integers(5, 12)))
        spoilt = [
            (terms.name(fragment), name),
            (terms.name(fragment), name),
            (entity, terms.name(fragment)),
            (f"{entity} {tail}", name),
            (f"{terms.name(word)} {rng.choice(_JOINS)} {entity}", name),
            (f"{entity} {terms.name(word)}", name),
            (f"{entity} {rng.choice(_JOINS)}", name),
            (entity, f"{name} {rng.choice(_JOINS[6:])} {terms.name(word)}"),
            (entity, f"{name} {rng.choice(_JOINS)}"),
            (entity, gibberish),
            (f"{entity} {pairs[rng.integers(len(pairs))][0]}", name),
            (name, name),
        ]
        yield spoilt[rng.integers(len(spoilt))]
