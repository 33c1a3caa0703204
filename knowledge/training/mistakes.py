"""Makes up wrong candidates of the kinds that extractors produce."""

from collections.abc import Iterator
from string import ascii_lowercase

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.scoring.features import FEATURES, measure
from tailsieve.knowledge.scoring.tables import Tables, Trait
from tailsieve.knowledge.vectors import sparse
from tailsieve.knowledge.vectors.graph import Terms

Pair = tuple[str, str]
_RIVALS_TRIED = 40
_JOINS = ("in", "of", "for", "with", "to", "on", "and", "or", "that", "is", "as", "such as", "and other")
_SUPPORT = [FEATURES.index(f"graph.{name}") for name in ("curated", "attested", "margin", "path_curated")]


def unsupported(tables: Tables, pairs: list[Pair]) -> list[Pair]:
    """The pairs for which the whole knowledge holds no edge and no path."""
    features = measure(tables, [pair[0] for pair in pairs], [pair[1] for pair in pairs]).features
    supported = features[:, _SUPPORT].max(axis=1) > 0.3
    supported |= features[:, FEATURES.index("reverse.same")] > 0
    return [pair for pair, doubtful in zip(pairs, supported, strict=True) if not doubtful]


def rival_classes(tables: Tables, classes: Array, rng: np.random.Generator) -> Array:
    """For each class, a related one from the same list, as a province is to a country."""
    seeds = sparse.unpacked(tables.seeds.isa, len(tables.traits))
    best, rivals = np.full(len(classes), -1.0), classes.copy()
    own = seeds[classes]
    for _ in range(_RIVALS_TRIED):
        order = rng.permutation(len(classes))
        likeness = own.multiply(own[order]).sum(axis=1)
        better = (likeness > best) & (likeness < 0.7)
        best[better], rivals[better] = likeness[better], classes[order][better]
    return rivals


def other_modifiers(terms: Terms, classes: Array, rng: np.random.Generator) -> Array:
    """For each class of several words, another from the list with the same head noun; or -1."""
    order = np.lexsort((rng.random(len(classes)), terms.heads[classes]))
    order = order[terms.heads[classes[order]] != classes[order]]
    others, following = np.full(len(classes), -1), classes[np.roll(order, 1)]
    others[order] = np.where(terms.heads[following] == terms.heads[classes[order]], following, -1)
    return others


def malformed(terms: Terms, traits: Array, pairs: list[Pair], rng: np.random.Generator) -> Iterator[Pair]:
    """Each good pair, spoilt: a fragment, a run-on, a list, a misspelling, gibberish or the class itself."""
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
            (terms.name(word), name),
            (entity, terms.name(word)),
            (f"{entity} {tail}", name),
            (f"{terms.name(word)} {rng.choice(_JOINS)} {entity}", name),
            (f"{entity} {terms.name(word)}", name),
            (f"{entity} {rng.choice(_JOINS)}", name),
            (entity, f"{name} {tail}"),
            (entity, f"{name} {rng.choice(_JOINS)}"),
            (entity, f"{terms.name(word)} {name}"),
            (gibberish, name),
            (entity, gibberish),
            (name, name),
        ]
        yield spoilt[rng.integers(len(spoilt))]
