"""The paper's five similarity functions, and its three scores under another function or number of seeds."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from scipy.special import rel_entr

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.tables.terms import Glossary, Tables
from tailsieve.knowledge.tables.vectors import entries

Bag = Mapping[Any, float]
Similarity = Callable[[Bag, Bag], float]
THREE_CONTEXTS = {"IM": "isa", "AM": "attribute", "CM": "concept"}
_SMOOTHING = 0.01


def _dot(left: Bag, right: Bag) -> float:
    return sum(weight * right.get(key, 0.0) for key, weight in left.items())


def _distributions(left: Bag, right: Bag) -> tuple[Array, Array]:
    keys = list({**left, **right})
    p, q = (np.array([bag.get(key, 0.0) for key in keys], float) for bag in (left, right))
    return p / p.sum(), q / q.sum()


def cosine(left: Bag, right: Bag) -> float:
    return _dot(left, right) / math.sqrt(_dot(left, left) * _dot(right, right))


def jaccard(left: Bag, right: Bag) -> float:
    return len(left.keys() & right.keys()) / len(left.keys() | right.keys())


def tanimoto(left: Bag, right: Bag) -> float:
    shared = _dot(left, right)
    return shared / (_dot(left, left) + _dot(right, right) - shared)


def jensen_shannon(left: Bag, right: Bag) -> float:
    """One less the divergence in bits."""
    p, q = _distributions(left, right)
    middle = (p + q) / 2
    return float(1 - (rel_entr(p, middle) + rel_entr(q, middle)).sum() / (2 * math.log(2)))


def kullback_leibler(left: Bag, right: Bag) -> float:
    """exp(-KL(left, right)), where the right is smoothed with a little of the left."""
    p, q = _distributions(left, right)
    return math.exp(-rel_entr(p, (1 - _SMOOTHING) * q + _SMOOTHING * p).sum())


SIMILARITIES: dict[str, Similarity] = {
    "cosine": cosine,
    "Jaccard": jaccard,
    "Tanimoto": tanimoto,
    "Jensen-Shannon": jensen_shannon,
    "Kullback-Leibler": kullback_leibler,
}


def compare(similarity: Similarity, left: Bag, right: Bag) -> float:
    """As in the paper, an empty context scores 0."""
    return similarity(left, right) if any(left.values()) and any(right.values()) else 0.0


def total(bags: Iterable[Bag]) -> Bag:
    summed: Counter[Any] = Counter()
    for bag in bags:
        summed.update(bag)
    return summed


def three_scores(
    tables: Tables, glossary: Glossary, terms: Array, similarity: Similarity, seeds: int | None = None
) -> Array:
    """Eq. 5 to 7 for each entity and class, against the snapshot's seeds or so many most typical members."""
    scores = np.zeros((len(terms), len(THREE_CONTEXTS)))
    for class_id in np.unique(terms[:, 1]).tolist():
        members = entries(glossary.members, class_id)
        typical = sorted(members, key=members.__getitem__, reverse=True)[:seeds]
        for column, context in enumerate(THREE_CONTEXTS.values()):
            own = getattr(tables.entity, context)
            centre = (
                entries(getattr(tables.seeds, context), class_id)
                if seeds is None
                else total(entries(own, member) for member in typical)
            )
            for row in np.flatnonzero(terms[:, 1] == class_id):
                scores[row, column] = compare(similarity, entries(own, int(terms[row, 0])), centre)
    return scores
