"""How reliable a pattern is, and how useful a seed: CEPRA, and the three rivals in its paper.

Every matrix has a row for each pattern and a column for each seed.
"""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array

RELIABLE = 0.7
SUPPORT = 3  # The seeds that a pattern must find: one seen once is trivially consistent.
_SHRINKAGE, _LEAST_CEILING, _PLAUSIBLE = 2, 0.3, 0.6
_HIGH_ETA = 0.8
_ROUNDS, _SETTLED = 20, 0.01


class Counts(NamedTuple):
    """What each pattern, bound to each seed's subject, extracts."""

    from_subject: Array  # Terms from S_H.
    from_both: Array  # Terms from S_HT.
    correct: Array  # Terms that are the seed's object, which lie in both.


class Estimate(NamedTuple):
    """CEPRA's result."""

    scores: Array  # f, by pattern.
    eta: Array  # On S_HT.
    consistency: Array
    retained: Array
    weights: Array  # w, by seed.
    votes: Array  # v, by seed.


def precision(correct: Array, extracted: Array) -> Array:
    """The share of a pattern's extractions for a subject that equal the object, or 0 if it has none."""
    return np.asarray(correct / np.maximum(extracted, 1), np.float32)


def expected_accuracy(precisions: Array, extracts: Array, weights: Array) -> Array:
    """Eq. 2, ETA: the weighted mean precision over the seeds for which a pattern extracts something."""
    return np.asarray(precisions @ weights / np.maximum(extracts @ weights, 1e-9))


def extended_jaccard(one: Array, another: Array) -> Array:
    """Eq. 1, row by row."""
    shared = np.einsum("ij,ij->i", one, another)
    lengths = np.einsum("ij,ij->i", one, one) + np.einsum("ij,ij->i", another, another)
    return np.asarray(shared / np.maximum(lengths - shared, 1e-9))


def seed_weights(votes: Array) -> Array:
    """w = (v - min v) / (max v / 20). If all votes are equal, every weight stays 1."""
    if len(votes) == 0 or votes.min() == votes.max():
        return np.ones(len(votes), np.float32)
    return np.asarray((votes - votes.min()) / (votes.max() / 20), np.float32)


def relative_accuracy(counts: Counts) -> Array:
    """Each pattern's unweighted accuracy on S_H beside the best pattern's, which shows how many seeds are
    right.

    Both are shrunk where few seeds vouch for them.
    """
    seen = np.count_nonzero(counts.from_subject, axis=1)
    accuracy = precision(counts.correct, counts.from_subject).sum(axis=1) / (seen + _SHRINKAGE)
    best = (accuracy - np.sqrt(accuracy * (1 - accuracy) / (seen + 1))).max(initial=_LEAST_CEILING)
    return np.asarray(np.minimum(accuracy / best * 0.95, seen / (seen + 1)))


def cepra(counts: Counts) -> Estimate:
    """f = ETA_HT / 2 + J / 2, and the seeds' weights, each from the other until the weights settle."""
    sides = [(precision(counts.correct, found), (found > 0).astype(np.float32)) for found in counts[:2]]
    supported = np.count_nonzero(counts.correct, axis=1) >= SUPPORT
    # Without this, a loose pattern gives weight to the seeds that it finds by chance, and they to it.
    supported &= relative_accuracy(counts) >= _PLAUSIBLE
    weights = np.ones(counts.correct.shape[1], np.float32)
    for _ in range(_ROUNDS):
        eta_subject, eta = (expected_accuracy(*side, weights) for side in sides)
        performance = (
            np.where(extracts > 0, precisions, missing[:, None]) * weights
            for (precisions, extracts), missing in zip(sides, (eta_subject, eta), strict=True)
        )
        consistency = extended_jaccard(*performance)
        scores = (eta + consistency) / 2
        votes = (supported & (scores > RELIABLE)).astype(np.float32) @ sides[1][0]
        weights, before = seed_weights(votes), weights
        if np.abs(weights - before).max(initial=0) < _SETTLED:
            break
    is_heavy = weights * len(weights) >= weights.sum()  # At least the mean, if there is one.
    finds_good_seeds = np.count_nonzero(counts.correct[:, is_heavy], axis=1) >= SUPPORT
    accurate = (
        supported & finds_good_seeds & (np.minimum(eta, eta_subject) >= _HIGH_ETA) & (scores <= RELIABLE)
    )
    retained = accurate | (supported & (scores > RELIABLE))
    return Estimate(np.where(accurate, eta, scores), eta, consistency, retained, weights, votes)


def frequency(counts: Counts) -> Array:
    """FE: how many terms a pattern extracts from S_H, right or wrong."""
    return np.asarray(counts.from_subject.sum(axis=1))


def confidence(counts: Counts) -> Array:
    """CE: the share of a pattern's extractions from S_H that are right."""
    return precision(counts.correct.sum(axis=1), counts.from_subject.sum(axis=1))


def espresso(counts: Counts) -> Array:
    """Espresso: patterns and seeds rate each other through their pointwise mutual information."""
    joint = counts.correct
    expected = np.outer(counts.from_subject.sum(axis=1), joint.sum(axis=0)) / max(
        counts.from_subject.sum(), 1
    )
    information = np.log(np.maximum(joint / np.maximum(expected, 1e-9), 1))
    strength = information / max(information.max(initial=0), 1e-9)
    seeds, patterns = np.ones(joint.shape[1]), np.zeros(len(joint))
    for _ in range(5):
        patterns = strength @ seeds / max(len(seeds), 1)
        seeds = patterns @ strength / max(len(patterns), 1)
        seeds /= max(seeds.max(initial=0), 1e-30)
    return patterns
