"""The features of a pair apart from any sentence: its types, and what the corpus says of it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.arguments import TYPE_FEATURES, Typed, check_types, read_arguments
from tailsieve.knowledge.relations.facts import Argument
from tailsieve.knowledge.relations.learned import Column, Learned, Pairs
from tailsieve.knowledge.scoring.tables import FULL, LOG_STEPS, weight_of
from tailsieve.knowledge.scoring.typecheck import TypeCheck
from tailsieve.knowledge.text.keys import find_all

_CORPUS = (
    "together", "joint", "pattern", "extracted", "seed", "described", "same", "other_object", "other_subject",
    "usual_subject", "usual_object", "object_partners",
)  # fmt: skip
PAIR_FEATURES = (
    *(f"pair.{name}" for name in _CORPUS),
    *(f"{side}.{name}" for side in ("subject", "object") for name in TYPE_FEATURES),
)
TOGETHER, JOINT, PATTERN, EXTRACTED, SEED, DESCRIBED, SAME, OTHER_OBJECT, OTHER_SUBJECT = range(9)
_COUNT_UNIT = 40.0


class MeasuredPairs(NamedTuple):
    """One item for each pair."""

    features: Array
    subjects: list[Argument]
    objects: list[Argument]
    subject_types: Typed
    object_types: Typed
    patterns: list[list[int]]  # The best pattern that extracted it from the corpus, if any did.


def _others(total: Array, own: Array) -> Array:
    """The confidence in an argument's extractions, times the share of them that name another partner."""
    found, here = (np.expm1(rows[:, Column.EXTRACTED] / LOG_STEPS) for rows in (total, own))
    return np.asarray(total[:, Column.CONFIDENCE] / FULL * np.maximum(found - here, 0) / (found + 1))


def _corpus_features(
    types: TypeCheck,
    pairs: Pairs,
    learned: Learned,
    subjects: Sequence[Argument],
    objects: Sequence[Argument],
) -> tuple[Array, list[list[int]]]:
    """The best over the readings of each pair."""
    readings = [
        (row, hook, target)
        for row, (subject, object) in enumerate(zip(subjects, objects, strict=True))
        for hook in subject.keys
        for target in object.dates or object.keys
    ]
    rows, hooks, targets = np.array(readings, np.uint64).reshape(-1, 3).T
    nobody = np.zeros(len(rows), np.uint64)
    both, of_hook, of_target = (
        pairs.look_up(learned.key, *sides) for sides in ((hooks, targets), (hooks, nobody), (nobody, targets))
    )
    words = types.tables.entity.words
    ids = zip(*(find_all(types.tables.terms, keys).tolist() for keys in (hooks, targets)), strict=True)
    found = np.zeros((len(subjects), len(_CORPUS)), np.float32)
    columns: list[Array] = [
        both[:, Column.TOGETHER] / _COUNT_UNIT,
        both[:, Column.JOINT] / FULL,
        both[:, Column.CONFIDENCE] / FULL,
        both[:, Column.EXTRACTED] / _COUNT_UNIT,
        both[:, Column.SEED] > 0,
        np.array(
            [weight_of(words, hook, target) + weight_of(words, target, hook) > 0 for hook, target in ids]
        ),
        hooks == targets,
        _others(of_hook, both) * learned.relation.single_valued,
        _others(of_target, both) * learned.relation.inverse_single_valued,
        of_hook[:, Column.EXTRACTED] / _COUNT_UNIT * (not learned.relation.single_valued),
        of_target[:, Column.EXTRACTED] / _COUNT_UNIT * (not learned.relation.inverse_single_valued),
        of_target[:, Column.TOGETHER] / _COUNT_UNIT * (not learned.relation.inverse_single_valued),
    ]
    np.maximum.at(found, rows.astype(np.int64), np.column_stack(columns).astype(np.float32))
    best = np.zeros(len(subjects), np.uint8)
    np.maximum.at(best, rows.astype(np.int64), both[:, Column.PATTERN])
    return found, [[255 - code] if code else [] for code in best.tolist()]


def measure_pairs(
    types: TypeCheck, pairs: Pairs, learned: Learned, subjects: Sequence[str], objects: Sequence[str]
) -> MeasuredPairs:
    relation = learned.relation
    arguments = read_arguments(types, learned, subjects), read_arguments(types, learned, objects)
    typed = check_types(types, subjects, relation.subject), check_types(types, objects, relation.object)
    corpus, patterns = _corpus_features(types, pairs, learned, *arguments)
    return MeasuredPairs(
        np.hstack([corpus, typed[0].features, typed[1].features]), *arguments, *typed, patterns
    )
