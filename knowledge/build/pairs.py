"""The table of pairs: what patterns extract from the whole corpus, and what it names together."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.patterns.matching import matches, neighbours
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.relations.joint import best_likeness, joint_contexts, unit_terms
from tailsieve.knowledge.relations.learned import Column, Pairs, pair_keys
from tailsieve.knowledge.relations.mentions import MentionReader, hook_kinds, target_kinds
from tailsieve.knowledge.scoring.tables import FULL, Tables, Trait, Vectors
from tailsieve.knowledge.text.keys import KeyIndex, find_all, term_keys
from tailsieve.knowledge.vectors import sparse

TOGETHER_REACH = 16  # Units between two arguments that count as named together.
_FITS = 0.25
_COUNTED = [Column.TOGETHER, Column.EXTRACTED]


class Fitting(NamedTuple):
    """For each term, and last for the unknown term: 1 if it fits an argument, 0 if not, and -1 if nothing is
    known.
    """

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
    wanted = find_all(tables.terms, term_keys(classes, tables.stems))
    wanted, isa = wanted[wanted >= 0], tables.entity.isa
    if len(wanted) == 0:
        return np.ones(size + 1, np.int8)
    shared = sparse.unpacked(tables.affinity, size, wanted).max(axis=0).toarray().ravel()
    shared[wanted] = 3
    fits = np.zeros(size, bool)
    _mark_fitting(isa, shared, fits)
    known = (np.diff(isa.start) > 0) | (tables.traits[:, Trait.NAME] < 128)
    return np.append(np.where(fits, np.int8(1), known.astype(np.int8) - 1), np.int8(-1))


def extract(reader: MentionReader, units: Units, terms: Array, fitting: Fitting) -> Array:
    """The matches of a relation's patterns whose arguments are not known to be of another type."""
    learned = reader.learned
    is_target = target_kinds(learned, units) & (learned.relation.takes_time | (fitting.object[terms] != 0))
    found = matches(
        reader.matcher, units, hook_kinds(learned, units) & (fitting.subject[terms] != 0), is_target
    )
    return found[:, units.referents[found[1]] != units.referents[found[2]]]


def _rows(
    key: int, hooks: Array, targets: Array, columns: dict[Column, Array | float]
) -> tuple[Array, Array]:
    values = np.zeros((len(hooks), len(Column)), np.float32)
    for column, value in columns.items():
        values[:, column] = value
    return pair_keys(key, hooks, targets), values


def _extracted_rows(reader: MentionReader, units: Units, found: Array) -> Iterable[tuple[Array, Array]]:
    """Each extraction under its pair, its hook and its target. A date counts for its month and year too."""
    best_first = found[:, np.argsort(found[0], kind="stable")]
    patterns, hooks, targets = best_first[
        :, np.unique(best_first[1] << 32 | best_first[2], return_index=True)[1]
    ]
    hooks, targets, nobody = units.referents[hooks], units.referents[targets], np.zeros(len(hooks), np.uint64)
    columns: dict[Column, Array | float] = {
        Column.CONFIDENCE: reader.confidences[patterns],
        Column.EXTRACTED: 1,
        Column.PATTERN: 1 - patterns / FULL,
    }
    sides = [(hooks, targets), (hooks, nobody), (nobody, targets)]
    if reader.learned.relation.takes_time:
        sides = [*sides[:2], *((hooks, targets - targets % np.uint64(unit)) for unit in (100, 10_000))]
    return (_rows(reader.learned.key, *side, columns) for side in sides)


def _together_rows(
    reader: MentionReader, units: Units, terms: Array, fitting: Fitting
) -> list[tuple[Array, Array]]:
    """Pairs of the right types in one sentence, with the likeness of their joint context in this shard."""
    learned = reader.learned
    is_hook = hook_kinds(learned, units) & (fitting.subject[terms] == 1)
    hooks, targets = neighbours(
        units, is_hook, target_kinds(learned, units) & (fitting.object[terms] == 1), TOGETHER_REACH
    )
    keys = pair_keys(learned.key, units.referents[hooks], units.referents[targets])
    _, first, pairs, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    contexts = joint_contexts(
        reader.conceptualiser, units, unit_terms(units, reader.terms), pairs, hooks, targets
    )
    columns: dict[Column, Array | float] = {
        Column.TOGETHER: counts,
        Column.JOINT: best_likeness(contexts, reader.seed_contexts),
    }
    hooks, targets = units.referents[hooks[first]], units.referents[targets[first]]
    return [
        _rows(learned.key, hooks, targets, columns),
        _rows(learned.key, np.zeros_like(hooks), targets, {Column.TOGETHER: 1}),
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
    hooks, targets = np.array(pairs, np.uint64).reshape(-1, 2).T
    return _rows(key, hooks, targets, {Column.SEED: 1})


def pair_table(
    shards: Iterable[Units],
    readers: Sequence[tuple[MentionReader, Fitting]],
    seeds: list[tuple[Array, Array]],
) -> Pairs:
    """It grows with the corpus: a pair is stored only if it is a seed, extracted, or well typed in one
    sentence.
    """
    parts = list(seeds)
    for units in shards if readers else ():
        found: list[tuple[Array, Array]] = []
        terms = np.where(units.kinds == Kind.MARK, -1, find_all(readers[0][0].terms, units.referents))
        for reader, fitting in readers:
            found += _extracted_rows(reader, units, extract(reader, units, terms, fitting))
            if not reader.learned.relation.takes_time:
                found += _together_rows(reader, units, terms, fitting)
        parts.append(_merged(found))
    keys, values = _merged(parts)
    columns = sparse.share_bytes(values)
    columns[:, _COUNTED] = sparse.count_bytes(values[:, _COUNTED])
    return Pairs(KeyIndex.of(keys), columns)
