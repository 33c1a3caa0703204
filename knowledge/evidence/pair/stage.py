"""The stage for pairs: their types, and what the corpus says of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import ClassVar, NamedTuple, Self

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.blocks import as_blocks, blank, block, feature_names
from tailsieve.knowledge.evidence.interface import (
    MOST_EXPLAINED,
    SHOWN,
    Explained,
    Facts,
    Features,
    Findings,
    Group,
    Layouts,
    label_free,
)
from tailsieve.knowledge.evidence.isa.features import ISA
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.evidence.pair.types import TYPE, TypeCheck, Typed
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.pairs import ANY, PAIRS, Column, Pairs
from tailsieve.knowledge.tables.vectors import FULL, LOG_STEPS, Vectors, weight_of
from tailsieve.knowledge.text.keys import find_all

_CORPUS = block(
    "together", "joint", "pattern", "extracted", "seed", "described", "same", "other_object", "other_subject",
    "usual_subject", "usual_object", "object_partners",
)  # fmt: skip
PAIR = block(pair=_CORPUS, subject=TYPE, object=TYPE)
PAIR_FEATURES = feature_names(PAIR)
_COUNT_UNIT = 40.0  # Makes a stored count of 6 about 1.


class MeasuredPairs(NamedTuple):
    """One item for each pair."""

    features: Array
    subjects: Typed
    objects: Typed
    patterns: Array  # The best pattern that extracted it from the corpus, as stored.


@kernel
def _find_described(words: Vectors, left: Array, right: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = weight_of(words, left[row], right[row]) + weight_of(words, right[row], left[row]) > 0


def _others(total: Array, own: Array) -> Array:
    """The confidence in an argument's extractions, times the share of them that name another partner."""
    found, here = (np.expm1(rows[:, Column.EXTRACTED] / LOG_STEPS) for rows in (total, own))
    return np.asarray(total[:, Column.CONFIDENCE] / FULL * np.maximum(found - here, 0) / (found + 1))


def measure_pairs(
    types: TypeCheck,
    pairs: Pairs,
    learned: Learned,
    subjects: Sequence[Argument],
    objects: Sequence[Argument],
) -> MeasuredPairs:
    """Each corpus feature is the best over the readings of the pair."""
    relation, tables = learned.relation, types.tables
    sides = [each.keys for each in subjects], [each.keys for each in objects]
    wide, long = (np.fromiter(map(len, side), int, len(side)) for side in sides)
    rows = np.repeat(np.arange(len(subjects)), wide * long)
    left, right = np.fromiter(
        chain.from_iterable(map(product, *sides)), np.dtype((np.uint64, 2)), len(rows)
    ).T
    anything, words = np.full(len(rows), ANY), tables.entity.words
    both, of_subject, of_object = (
        pairs.look_up(learned.key, *sides) for sides in ((left, right), (left, anything), (anything, right))
    )
    _find_described(
        words,
        find_all(tables.terms, left),
        find_all(tables.terms, right),
        described := np.empty(len(rows), bool),
    )
    one_object, one_subject = relation.single_valued, relation.inverse_single_valued
    columns = {
        "together": both[:, Column.TOGETHER] / _COUNT_UNIT,
        "joint": both[:, Column.JOINT] / FULL,
        "pattern": both[:, Column.CONFIDENCE] / FULL,
        "extracted": both[:, Column.EXTRACTED] / _COUNT_UNIT,
        "seed": both[:, Column.SEED] > 0,
        "described": described,
        "same": left == right,
        "other_object": _others(of_subject, both) * one_object,
        "other_subject": _others(of_object, both) * one_subject,
        "usual_subject": of_subject[:, Column.EXTRACTED] / _COUNT_UNIT * (not one_object),
        "usual_object": of_object[:, Column.EXTRACTED] / _COUNT_UNIT * (not one_subject),
        "object_partners": of_object[:, Column.TOGETHER] / _COUNT_UNIT * (not one_subject),
    }
    typed = types.names(relation.subject, subjects), types.values(relation.value, objects)
    measured = MeasuredPairs(blank(len(subjects), PAIR), *typed, np.zeros(len(subjects), np.uint8))
    blocks = as_blocks(measured.features, PAIR)
    for name, column in columns.items():
        best = np.zeros(len(subjects), np.float32)
        np.maximum.at(best, rows, column.astype(np.float32))
        blocks["pair"][name] = best
    np.maximum.at(measured.patterns, rows, both[:, Column.PATTERN])
    blocks["subject"], blocks["object"] = measured.subjects.features, measured.objects.features
    return measured


def relation_keys(group: Group, count: int) -> Array:
    """Those that choose a classifier's weights."""
    return np.full((count, 2), group.learned.key, np.uint64)


def joined(parts: Sequence[Features]) -> Features:
    return Features(*map(np.concatenate, zip(*parts, strict=True)))


def show_context(found: Findings, rows: Array, features: Array) -> None:
    """The joint context and the best pattern, where they are not 0."""
    shown = as_blocks(found.shown, SHOWN)
    for name, feature in (("concept", "joint"), ("pattern", "pattern")):
        shown[name][rows] = np.where(features[feature].round(3) > 0, features[feature], np.nan)
    found.by_pattern[rows] = features["pattern"] > 0


@dataclass(frozen=True)
class PairStage:
    classifiers: ClassVar[Layouts] = {"pair": PAIR}
    text_cost: ClassVar[int] = 0
    types: TypeCheck
    pairs: Pairs

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        pairs = PAIRS.open(snapshot)
        return pairs and cls(TypeCheck(TypeKnowledge.open(snapshot), label_free(snapshot, "isa", ISA)), pairs)

    def assess(self, facts: Facts, found: Findings) -> None:
        if facts.groups:
            found.features["pair"] = joined([self._assess(group, found) for group in facts.groups])

    def _assess(self, group: Group, found: Findings) -> Features:
        learned, rows, *arguments = group
        features, subjects, objects, patterns = measure_pairs(self.types, self.pairs, learned, *arguments)
        corpus = as_blocks(features, PAIR)["pair"]

        def any_of(*names: str) -> Array:
            return np.asarray(np.any([corpus[name] for name in names], axis=0))

        found.odd_subject[rows], found.odd_object[rows] = (
            subjects.not_entity,
            objects.not_entity & objects.wrong,
        )
        found.wrong_subject[rows], found.right_subject[rows] = subjects.wrong, subjects.right
        found.wrong_object[rows], found.right_object[rows] = objects.wrong, objects.right
        # Where both sides have one type, any two that a text names together would fit.
        well_typed = ~(subjects.not_entity | subjects.wrong | objects.wrong | learned.relation.symmetric)
        found.extracted[rows] = any_of("pattern", "seed")
        found.supported[rows] = found.extracted[rows] | (well_typed & any_of("together", "described"))
        # Another place in the corpus may hold this one, lie within it or have been the right one once.
        is_exact = ~objects.features["unknown"].astype(bool) & ("place" not in learned.relation.object)
        found.opposed[rows] = any_of("same") | (is_exact & any_of("other_object"))
        found.patterns |= {
            row: [int(FULL) - code]
            for row, code in zip(rows.tolist(), patterns.tolist(), strict=True)
            if code
        }
        show_context(found, rows, corpus)
        for side, typed in (("subject_type", subjects.features), ("object_type", objects.features)):
            as_blocks(found.shown, SHOWN)[side][rows] = np.where(typed["unknown"], np.nan, typed["type"])
        return Features(rows, relation_keys(group, len(rows)), features)

    def explain(self, facts: Facts, found: Findings) -> Explained:
        for learned, *_ in facts.groups:
            return {
                "Read as": [f"{facts.subjects[0]} {learned.relation.name} {facts.objects[0]}"],
                "Wanted subject": learned.relation.subject,
                "Wanted object": learned.relation.object,
                "Seeds": learned.best_seeds[:MOST_EXPLAINED],
                "Matched patterns": [
                    learned.patterns[at].text for at in found.patterns.get(0, [])[:MOST_EXPLAINED]
                ],
            }
        return {}
