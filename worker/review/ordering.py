"""Which answers are worth the most, and a fair sample to measure by."""

import math
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.verdicts import DECISIONS
from tailsieve.worker.review.pile import Columns

_ACCEPT, _ABSTAIN = DECISIONS.index("accept"), DECISIONS.index("abstain")
_TEACHING, _MOST_DRAWS, _Z = 0.5, 2000, 1.96


def by_worth(columns: Columns) -> Array:
    """The groups, by the traffic that an answer is expected to put right and by what it may teach.

    One teaches most where the score is unsure, in a large topic of which little has been asked yet.
    """
    scores, topics = columns.scores, columns.topics
    wrong = np.select([columns.decisions == _ABSTAIN, columns.decisions == _ACCEPT], [1, 1 - scores], scores)
    settled, unsure = columns.counts * wrong, 4 * scores * (1 - scores)
    order = np.lexsort((-unsure, -settled, topics))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - np.searchsorted(topics[order], topics[order])
    taught = unsure * np.log1p(np.bincount(topics, columns.counts))[topics] / np.sqrt(1 + ranks)
    return np.argsort(-(settled + _TEACHING * taught), kind="stable")


def fair_draws(columns: Columns, decision: str) -> Array:
    """Groups drawn as their verdicts are, with replacement. The same input gives the same draws."""
    own = np.flatnonzero(columns.decisions == DECISIONS.index(decision))
    weights = columns.counts[own] / max(columns.counts[own].sum(), 1)
    count = min(_MOST_DRAWS, columns.counts[own].sum())
    return np.random.default_rng(0).choice(own, count, p=weights) if len(own) else own


class Rate(NamedTuple):
    """Of the draws that are answered, with Wilson's 95% interval."""

    wrong: int
    answered: int
    low: float
    high: float

    @classmethod
    def of(cls, wrong: int, answered: int) -> "Rate":
        middle, room = wrong + _Z**2 / 2, answered + _Z**2
        reach = _Z * math.sqrt(wrong * (answered - wrong) / max(answered, 1) + _Z**2 / 4)
        return cls(wrong, answered, max((middle - reach) / room, 0), min((middle + reach) / room, 1))
