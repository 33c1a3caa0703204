"""S_H and S_HT: the sentences that name a seed's subject, and its object too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.sentence.mentions import object_kinds
from tailsieve.knowledge.learning.cepra.estimators import Counts
from tailsieve.knowledge.patterns.matching import Matcher, matches, neighbours
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.tables.learned import Learned
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.text.keys import KeyIndex, among, chain_all, find_all
from tailsieve.knowledge.text.values import ValueType

_SENTENCES_FOR_A_SUBJECT = 100
Places = Mapping[int, Sequence[int]]  # The places around each place.


class Seed(NamedTuple):
    """An object's key may be a date's number."""

    subject_key: int
    object_key: int
    subject: str
    object: str
    curated: bool = False


def subject_sentences(shards: Iterable[Units], subjects: Array) -> Units:
    """The sentences that name any of the subjects. Each stops after its first hundred."""
    index = KeyIndex.of(np.unique(subjects))
    seen = np.zeros(len(index.keys), np.int64)
    parts = [
        Units(
            *(np.zeros(0, kind) for kind in (np.uint64, np.uint8, np.uint64, np.uint64, np.int32, np.int32))
        )
    ]
    for units in shards:
        sentences, found = units.sentences(), find_all(index, units.referents)
        mentions = np.flatnonzero(found >= 0)
        mentions = mentions[np.argsort(found[mentions], kind="stable")]
        rank = np.arange(len(mentions)) - np.searchsorted(found[mentions], found[mentions])
        wanted = np.zeros(len(sentences), bool)
        wanted[sentences[mentions[seen[found[mentions]] + rank < _SENTENCES_FOR_A_SUBJECT]]] = True
        seen += np.bincount(found[mentions], minlength=len(seen))
        parts.append(units.select(wanted[sentences]))
    return Units(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Collection:
    """One relation's S_H. `is_object` marks the units that could be an object, right or wrong."""

    units: Units
    is_object: Array
    seeds: Sequence[Seed]
    value: ValueType
    places: Places

    @cached_property
    def seeds_of(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for number, seed in enumerate(self.seeds):
            found.setdefault(seed.subject_key, []).append(number)
        return found

    @cached_property
    def is_subject(self) -> Array:
        return among(self.units.referents, self.seeds_of)

    @cached_property
    def sentences(self) -> Array:
        return self.units.sentences()

    @cached_property
    def _by_subject(self) -> tuple[Array, Array, Array]:
        """The seeds' numbers, subjects and objects, in the order of the subjects."""
        subjects, objects = np.array([seed[:2] for seed in self.seeds], np.uint64).reshape(-1, 2).T
        order = np.argsort(subjects, kind="stable")
        return order, subjects[order], objects[order]

    def _agreement(self, terms: Array, objects: Array) -> tuple[Array, Array]:
        """Where `agrees` gives True, and where None. It is asked only where one lies above the other."""

        def around(place: int) -> Sequence[int]:
            return self.places.get(place, ())

        def above(values: Array) -> list[tuple[int, int]]:
            return [
                (each, up)
                for each in set(values.tolist())
                for up in (*self.value.coarser(each), *around(each))
            ]

        related = [*above(terms), *(pair[::-1] for pair in above(objects))]
        answers = [self.value.agrees(*pair, around) for pair in related]
        keys, asked = chain_all(*np.array(related, np.uint64).reshape(-1, 2).T), chain_all(terms, objects)
        right, unclear = (
            among(asked, keys[[each is wanted for each in answers]].tolist()) for wanted in (True, None)
        )
        return right | (terms == objects), unclear

    def bind(self, subjects: Array, objects: Array) -> tuple[Array, Array, Array]:
        """For mentions of a subject and a term: a row for each seed of that subject, with the mention, the
        seed, and whether the term is its object. The object of another of the subject's seeds has no row.
        """
        found = np.column_stack([self.units.referents[subjects], self.units.referents[objects]])
        _, first, inverse = np.unique(chain_all(*found.T), return_index=True, return_inverse=True)
        (subjects, terms), (order, own_subjects, own_objects) = found[first].T, self._by_subject
        low, high = (np.searchsorted(own_subjects, subjects, side) for side in ("left", "right"))
        sizes = (high - low) * (subjects != terms)
        pairs = np.repeat(np.arange(len(first)), sizes)
        places = np.repeat(low - sizes.cumsum() + sizes, sizes) + np.arange(len(pairs))
        is_right, is_unclear = self._agreement(terms[pairs], own_objects[places])
        has_right, has_unclear = (
            np.bincount(pairs, each, len(first))[pairs] > 0 for each in (is_right, is_unclear)
        )
        kept = is_right | ~(has_right | has_unclear)
        pairs, seeds, outcomes = pairs[kept], order[places[kept]], 1 + is_right[kept]
        bound = csr_array((outcomes, (pairs, seeds)), shape=(len(first), len(self.seeds)))[inverse].tocoo()
        return bound.row.astype(np.int64), bound.col.astype(np.int64), bound.data > 1

    @cached_property
    def _names_both(self) -> Array:
        """S_HT, as sentence * len(seeds) + seed."""
        subjects, objects = neighbours(self.units, self.is_subject, self.is_object, 60)
        mentions, seeds, correct = self.bind(subjects, objects)
        return np.unique((self.sentences[subjects[mentions]] * len(self.seeds) + seeds)[correct])

    def count(self, matcher: Matcher) -> Counts:
        """What each pattern extracts for each seed."""
        patterns, subjects, objects = matches(matcher, self.units, self.is_subject, self.is_object)
        distinct, inverse = np.unique(subjects << 32 | objects, return_inverse=True)
        mentions, seeds, correct = self.bind(distinct >> 32, distinct & 0xFFFFFFFF)
        in_both = np.isin(
            self.sentences[distinct[mentions] >> 32] * len(self.seeds) + seeds, self._names_both
        )
        found = csr_array(
            (np.ones(len(patterns), np.float32), (patterns, inverse)),
            shape=(len(matcher.needs), len(distinct)),
        )
        shape = (len(distinct), len(self.seeds))
        sides = (np.ones(len(seeds), bool), in_both | correct, correct)
        return Counts(
            *(
                (found @ csr_array((side.astype(np.float32), (mentions, seeds)), shape=shape)).toarray()
                for side in sides
            )
        )


def collect(
    learned: Learned, text: Units, seeds: Sequence[Seed], places: Places, tables: Tables
) -> Collection:
    """One relation's part of the sentences, with the seeds that they name."""
    units = subject_sentences([text], np.array([seed.subject_key for seed in seeds], np.uint64))
    named, is_object = (
        set(units.referents[among(units.referents, (seed.subject_key for seed in seeds))].tolist()),
        object_kinds(learned, units),
    )
    if learned.common_objects:
        terms = find_all(tables.terms, units.values)
        is_object &= (units.kinds == Kind.NAME) | ((terms >= 0) & (tables.traits[terms, Trait.TAG] == 0))
    present = [seed for seed in seeds if seed.subject_key in named]
    return Collection(units, is_object, present, learned.relation.value, places)
