"""S_H and S_HT: the sentences that name a seed's hook, and its target too."""

from collections import Counter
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
from tailsieve.knowledge.text.keys import find_all

_SENTENCES_FOR_A_HOOK = 300
Places = Mapping[int, Sequence[int]]  # The places around each place.


class Seed(NamedTuple):
    """A target is a key, or a date's number."""

    hook: int
    target: int
    subject: str
    object: str
    curated: bool = False


def hook_sentences(shards: Iterable[Units], hooks: Array) -> Units:
    """The sentences that name any of the hooks. Those of a much-named hook stop after the first few hundred."""
    seen: Counter[int] = Counter()
    parts = [
        Units(
            *(np.zeros(0, kind) for kind in (np.uint64, np.uint8, np.uint64, np.uint64, np.int32, np.int32))
        )
    ]
    for units in shards:
        sentences, mentions = units.sentences(), np.flatnonzero(np.isin(units.referents, hooks))
        wanted = np.zeros(len(sentences), bool)
        for hook, sentence in zip(
            units.referents[mentions].tolist(), sentences[mentions].tolist(), strict=True
        ):
            seen[hook] += 1
            wanted[sentence] |= seen[hook] <= _SENTENCES_FOR_A_HOOK
        parts.append(units.select(wanted[sentences]))
    return Units(*map(np.concatenate, zip(*parts, strict=True)))


def agrees(found: int, target: int, places: Places | None) -> bool:
    """Whether an extracted term is the target, or a coarser or finer form of it. Dates have no `places`."""
    if places is None:
        return found in coarser_forms(target) or target in coarser_forms(found)
    return found == target or found in places.get(target, ()) or target in places.get(found, ())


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
        return np.isin(self.units.referents, np.array(list(self.seeds_of), np.uint64))

    @cached_property
    def sentences(self) -> Array:
        return self.units.sentences()

    def bind(self, hooks: Array, targets: Array) -> tuple[Array, Array, Array]:
        """For mentions of a hook and a term: a row for each seed of that hook, with the mention, the seed, and
        whether the term is its target. A term that is the target of another of the hook's seeds has no row."""
        rows = []
        referents = self.units.referents
        for mention, (hook, found) in enumerate(
            zip(referents[hooks].tolist(), referents[targets].tolist(), strict=True)
        ):
            own = self.seeds_of[hook] if hook != found else []
            right = [seed for seed in own if agrees(found, self.seeds[seed].target, self.places)]
            rows += [(mention, seed, bool(right)) for seed in right or own]
        mentions, seeds, correct = np.array(rows, np.int64).reshape(-1, 3).T
        return mentions, seeds, correct > 0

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
    named, is_target = set(np.unique(units.referents).tolist()), target_kinds(learned, units)
    if learned.common_targets:
        terms = find_all(tables.terms, units.values)
        is_target &= (units.kinds == Kind.NAME) | ((terms >= 0) & (tables.traits[terms, Trait.TAG] == 0))
    present = [seed for seed in seeds if seed.hook in named]
    return Collection(units, is_target, present, None if learned.relation.takes_time else places)
