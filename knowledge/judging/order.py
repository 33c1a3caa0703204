"""Sets a pair beside the same pair the other way round."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Facts, Findings
from tailsieve.knowledge.judging.verdicts import Verdicts


class Assessed(NamedTuple):
    """A batch after every stage, with the verdicts that it would get by default."""

    facts: Facts
    found: Findings
    probability: Array
    threshold: Array
    verdicts: Verdicts


def worth_turning(forward: Assessed) -> Array:
    """The rows of binary relations that are not clearly right as they stand."""
    rows = np.concatenate([np.zeros(0, np.int64), *(group.rows for group in forward.facts.groups)])
    return np.sort(rows[~forward.verdicts.because("known_fact", "pattern_match", "not_a_value")[rows]])


def scores_higher(forward: Assessed, rows: Array, backward: Assessed) -> Array:
    return np.asarray(backward.verdicts.outcomes["score"] > forward.verdicts.outcomes["score"][rows])


def is_reversed(forward: Assessed, rows: Array, backward: Assessed) -> Array:
    """For each of the rows, whether the other order holds better, or alone fits the relation's types."""
    found, turned, verdicts = forward.found, backward.found, backward.verdicts
    loses_object = found.right_object[rows] & ~turned.right_object
    better = verdicts.decided("accept") & scores_higher(forward, rows, backward)
    better &= verdicts.because("known_fact") | ~loses_object
    clearer = ~forward.verdicts.decided("accept")[rows] | verdicts.because("known_fact", "pattern_match")
    misplaced = (found.wrong_subject | found.wrong_object) & (
        forward.verdicts.outcomes["score"] < forward.threshold
    )
    fits = (turned.right_subject | turned.right_object) & ~(turned.wrong_subject | turned.wrong_object)
    return np.asarray((better & clearer) | (misplaced[rows] & fits & verdicts.decided("abstain")))
