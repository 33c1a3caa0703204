"""S_H and S_HT: the sentences that name a seed's hook, and its target too."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.patterns.estimators import Counts
from tailsieve.knowledge.patterns.matching import Matcher, matches, neighbours
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.relations.dates import coarser_forms
from tailsieve.knowledge.relations.learned import Learned
from tailsieve.knowledge.relations.mentions import target_kinds
from tailsieve.knowledge.scoring.tables import Tables, Trait
from tailsieve.knowledge.text.keys import KeyIndex, among, chain_all, find_all

_SENTENCES_FOR_A_HOOK = 100
Places = Mapping[int, Sequence[int]]  # The places around each place.


class Seed(NamedTuple):
    """A target is a key, or a date's number."""

    hook: int
    target: int
    subject: str
    object: str
    curated: bool = False


def hook_sentences(shards: Iterable[Units], hooks: Array) -> Units:
    """The sentences that name any of the hooks. Those of a much-named hook stop after the first hundred."""
    index = KeyIndex.of(np.unique(hooks))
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
        wanted[sentences[mentions[seen[found[mentions]] + rank < _SENTENCES_FOR_A_HOOK]]] = True
        seen += np.bincount(found[mentions], minlength=len(seen))
        parts.append(units.select(wanted[sentences]))
    return Units(*map(np.concatenate, zip(*parts, strict=True)))


def agrees(found: int, target: int, places: Places | None) -> bool | None:
    """Whether an extracted term is the target or a finer form of it. Dates have no `places`.

    A coarser place gives None: it is no mistake, but any sentence about a person may name their country.
    """
    if places is None:
        return found in coarser_forms(target) or target in coarser_forms(found)
    if found == target or target in places.get(found, ()):
        return True
    return None if found in places.get(target, ()) else False


@dataclass(frozen=True)
class Collection:
    """One relation's S_H. `is_target` marks the units that could be a target, right or wrong."""

    units: Units
    is_target: Array
    seeds: Sequence[Seed]
    places: Places | None

    @cached_property
    def seeds_of(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for number, seed in enumerate(self.seeds):
            found.setdefault(seed.hook, []).append(number)
        return found

    @cached_property
    def is_hook(self) -> Array:
        return among(self.units.referents, self.seeds_of)

    @cached_property
    def sentences(self) -> Array:
        return self.units.sentences()

    def bind(self, hooks: Array, targets: Array) -> tuple[Array, Array, Array]:
        """For mentions of a hook and a term: a row for each seed of that hook, with the mention, the seed,
        and
        whether the term is its target. A term that is the target of another of the hook's seeds has no
        row."""
        found = np.column_stack([self.units.referents[hooks], self.units.referents[targets]])
        _, first, inverse = np.unique(chain_all(*found.T), return_index=True, return_inverse=True)
        rows = []
        for pair, (hook, term) in enumerate(found[first].tolist()):
            own = {seed: agrees(term, self.seeds[seed].target, self.places) for seed in self.seeds_of[hook]}
            if hook != term and (True in own.values() or None not in own.values()):
                rows += [
                    (pair, seed, 1 + bool(right))
                    for seed, right in own.items()
                    if right or True not in own.values()
                ]
        pairs, seeds, outcomes = np.array(rows, np.int64).reshape(-1, 3).T
        bound = csr_array((outcomes, (pairs, seeds)), shape=(len(first), len(self.seeds)))[inverse].tocoo()
        return bound.row.astype(np.int64), bound.col.astype(np.int64), bound.data > 1

    @cached_property
    def _names_both(self) -> Array:
        """S_HT, as sentence * len(seeds) + seed."""
        hooks, targets = neighbours(self.units, self.is_hook, self.is_target, 60)
        mentions, seeds, correct = self.bind(hooks, targets)
        return np.unique((self.sentences[hooks[mentions]] * len(self.seeds) + seeds)[correct])

    def count(self, matcher: Matcher) -> Counts:
        """What each pattern extracts for each seed."""
        patterns, hooks, targets = matches(matcher, self.units, self.is_hook, self.is_target)
        distinct, inverse = np.unique(hooks << 32 | targets, return_inverse=True)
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
    units = hook_sentences([text], np.array([seed.hook for seed in seeds], np.uint64))
    named, is_target = (
        set(units.referents[among(units.referents, (seed.hook for seed in seeds))].tolist()),
        target_kinds(learned, units),
    )
    if learned.common_targets:
        terms = find_all(tables.terms, units.values)
        is_target &= (units.kinds == Kind.NAME) | ((terms >= 0) & (tables.traits[terms, Trait.TAG] == 0))
    present = [seed for seed in seeds if seed.hook in named]
    return Collection(units, is_target, present, None if learned.relation.takes_time else places)
