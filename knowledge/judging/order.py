"""Sets a pair beside the same pair the other way round."""

import re
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Facts, Findings, Group
from tailsieve.knowledge.judging.policy import Scores
from tailsieve.knowledge.judging.verdicts import Verdicts
from tailsieve.knowledge.text.values import Names

_DIGIT = re.compile(r"\d")


class Assessed(NamedTuple):
    """A batch after every stage, with the verdicts that it would get by default."""

    facts: Facts
    found: Findings
    scores: Scores
    verdicts: Verdicts


def _turnable(group: Group) -> Array:
    """A subject that is no date cannot be the object of a relation that takes one."""
    if isinstance(value := group.learned.relation.value, Names):
        return group.rows
    return group.rows[
        [bool(_DIGIT.search(each.text) and value.parse(each.text, ())) for each in group.subjects]
    ]


def worth_turning(forward: Assessed) -> Array:
    """The rows of binary relations that are not clearly right as they stand. A text shows its own order."""
    if not forward.facts.groups:
        return np.zeros(0, np.int64)
    rows = np.concatenate(list(map(_turnable, forward.facts.groups)))
    is_settled = forward.verdicts.because("labelled", "known_fact", "pattern_match", "not_a_value")
    return np.sort(rows[~(is_settled | forward.found.by_text | forward.found.informed)[rows]])


def scores_higher(forward: Assessed, rows: Array, backward: Assessed) -> Array:
    return np.asarray(backward.verdicts.outcomes["score"] > forward.verdicts.outcomes["score"][rows])


def is_reversed(forward: Assessed, rows: Array, backward: Assessed) -> Array:
    """For each of the rows, whether there is evidence for the other order, and less for this one."""
    found, turned, verdicts = forward.found, backward.found, backward.verdicts
    is_known = verdicts.because("labelled", "known_fact")
    loses_object = found.right_object[rows] & ~turned.right_object
    fits = turned.right_subject & turned.right_object
    is_said = (
        verdicts.because("pattern_match") & ~loses_object & ~(turned.wrong_subject | turned.wrong_object)
    )
    is_likelier = (
        fits & ~forward.verdicts.decided("accept")[rows] & ~(found.right_subject & found.right_object)[rows]
    )
    better = (
        verdicts.decided("accept")
        & scores_higher(forward, rows, backward)
        & (is_known | is_said | is_likelier)
    )
    misplaced = forward.verdicts.because("wrong_subject_type", "wrong_object_type")[rows]
    return np.asarray(better | (misplaced & fits & verdicts.decided("abstain")))
