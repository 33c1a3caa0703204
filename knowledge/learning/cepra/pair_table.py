"""The table of pairs: what patterns extract from the whole corpus, and what it names together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.sentence.joint import best_likeness, joint_contexts, unit_terms
from tailsieve.knowledge.evidence.sentence.mentions import MentionReader, object_kinds, subject_kinds
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.patterns.matching import matches, neighbours
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.tables.pairs import ANY, Column, Pairs, pair_keys
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.vectors import FULL, HALF, Vectors
from tailsieve.knowledge.text.keys import KeyIndex, find_all, term_keys
from tailsieve.knowledge.text.values import Names

TOGETHER_REACH = 16  # Units between two arguments that count as named together.
_FITS = 0.25  # The least affinity with a class.
_OWN_CLASS = 3  # The affinity of a class with itself: a twelfth of a term's evidence is then enough.
_COUNTED = [Column.TOGETHER, Column.EXTRACTED]


class Fitting(NamedTuple):
    """For each term, and last for the unknown one: 1 if it fits an argument, 0 if not, -1 if unknown."""

    subject: Array
    object: Array


@kernel
def _mark_fitting(isa: Vectors, shared: Array, fits: Array) -> None:
    for term in range(len(fits)):
        total = 0.0
        for entry in range(np.int64(isa.start[term]), np.int64(isa.start[term + 1])):
            total += (isa.weights[entry] / FULL) ** 2 * shared[isa.ids[entry]]
        fits[term] = total >= _FITS


def fitting_terms(tables: Tables, classes: Sequence[str]) -> Array:
    """A quick and lenient type check of every term at once, to decide which pairs can matter."""
    size = len(tables.traits)
    class_ids = find_all(tables.terms, term_keys(classes, tables.stems))
    class_ids, isa = class_ids[class_ids >= 0], tables.entity.isa
    if len(class_ids) == 0:
        return np.ones(size + 1, np.int8)
    shared = sparse.unpacked(tables.affinity, size, class_ids).max(axis=0).toarray().ravel()
    shared[class_ids] = _OWN_CLASS
    fits = np.zeros(size, bool)
    _mark_fitting(isa, shared, fits)
    known = (np.diff(isa.start) > 0) | (tables.traits[:, Trait.NAME] < HALF)
    return np.append(np.where(fits, np.int8(1), known.astype(np.int8) - 1), np.int8(-1))


def extract(reader: MentionReader, units: Units, terms: Array, fitting: Fitting) -> Array:
    """The matches of a relation's patterns whose arguments are not known to be of another type."""
    learned = reader.learned
    is_object = object_kinds(learned, units) & (fitting.object[terms] != 0)
    found = matches(
        reader.matcher, units, subject_kinds(learned, units) & (fitting.subject[terms] != 0), is_object
    )
    return found[:, units.referents[found[1]] != units.referents[found[2]]]


def _rows(
    key: int, subjects: Array, objects: Array, columns: dict[Column, Array | float]
) -> tuple[Array, Array]:
    values = np.zeros((len(subjects), len(Column)), np.float32)
    for column, value in columns.items():
        values[:, column] = value
    return pair_keys(key, subjects, objects), values


def _extracted_rows(reader: MentionReader, units: Units, found: Array) -> Iterable[tuple[Array, Array]]:
    """Each extraction under its pair, its subject and its object. A date counts for its month and year."""
    best_first = found[:, np.argsort(found[0], kind="stable")]
    patterns, subjects, objects = best_first[
        :, np.unique(best_first[1] << 32 | best_first[2], return_index=True)[1]
    ]
    subjects, objects, anything = (
        units.referents[subjects],
        units.referents[objects],
        np.full(len(subjects), ANY),
    )
    columns: dict[Column, Array | float] = {
        Column.CONFIDENCE: reader.confidences[patterns],
        Column.EXTRACTED: 1,
        Column.PATTERN: 1 - patterns / FULL,
    }
    key, value = reader.learned.key, reader.learned.relation.value
    keys, values = _rows(key, subjects, objects, columns)
    yield keys, values
    yield _rows(key, subjects, anything, columns)
    if isinstance(value, Names):
        yield _rows(key, anything, objects, columns)
    forms = [(row, form) for row, object in enumerate(objects.tolist()) for form in value.coarser(object)]
    rows, coarser = np.array(forms, np.uint64).reshape(-1, 2).T
    yield pair_keys(key, subjects[rows], coarser), values[rows]


def _together_rows(
    reader: MentionReader, units: Units, terms: Array, fitting: Fitting
) -> list[tuple[Array, Array]]:
    """Pairs of the right types in one sentence, with the likeness of their joint context in this shard."""
    learned = reader.learned
    is_subject = subject_kinds(learned, units) & (fitting.subject[terms] == 1)
    subjects, objects = neighbours(
        units, is_subject, object_kinds(learned, units) & (fitting.object[terms] == 1), TOGETHER_REACH
    )
    keys = pair_keys(learned.key, units.referents[subjects], units.referents[objects])
    _, first, pairs, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    contexts = joint_contexts(
        reader.conceptualiser, units, unit_terms(units, reader.terms), pairs, subjects, objects
    )
    columns: dict[Column, Array | float] = {
        Column.TOGETHER: counts,
        Column.JOINT: best_likeness(contexts, reader.seed_contexts),
    }
    subjects, objects = units.referents[subjects[first]], units.referents[objects[first]]
    return [
        _rows(learned.key, subjects, objects, columns),
        _rows(learned.key, np.full(len(subjects), ANY), objects, {Column.TOGETHER: 1}),
    ]


def _merged(parts: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """One row for each key: counts are summed, and the rest take their maximum."""
    keys, values = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable")
    keys, first = np.unique(keys[order], return_index=True)
    merged = np.zeros((len(keys), len(Column)), np.float32)
    for column in Column if len(keys) else ():
        merged[:, column] = (np.add if column in _COUNTED else np.maximum).reduceat(
            values[order, column], first
        )
    return keys, merged


def seed_rows(key: int, pairs: Sequence[tuple[int, int]]) -> tuple[Array, Array]:
    subjects, objects = np.array(pairs, np.uint64).reshape(-1, 2).T
    return _rows(key, subjects, objects, {Column.SEED: 1})


def pair_table(
    shards: Iterable[Units],
    readers: Sequence[tuple[MentionReader, Fitting]],
    seeds: list[tuple[Array, Array]],
) -> Pairs:
    """A pair is stored only if it is a seed, extracted, or well typed in one sentence."""
    parts = list(seeds)
    for units in shards if readers else ():
        found: list[tuple[Array, Array]] = []
        terms = np.where(units.kinds == Kind.MARK, -1, find_all(readers[0][0].terms, units.referents))
        for reader, fitting in readers:
            found += _extracted_rows(reader, units, extract(reader, units, terms, fitting))
            if isinstance(reader.learned.relation.value, Names):
                found += _together_rows(reader, units, terms, fitting)
        parts.append(_merged(found))
    keys, values = _merged(parts)
    columns = sparse.share_bytes(values)
    columns[:, _COUNTED] = sparse.count_bytes(values[:, _COUNTED])
    return Pairs(KeyIndex.of(keys), columns)
