"""What a snapshot holds about relations."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.patterns.matching import Pattern
from tailsieve.knowledge.relations.catalogue import Relation
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.keys import KeyIndex, chain_all, find_all, word_key

RELATIONS, FACTS, PLACES = "relations", "facts", "places"  # The tables of records.


class Scored(Struct, frozen=True):
    """A retained pattern.

    `confidence` is its smoothed accuracy on S_H; `support` counts the seeds that it finds.
    """

    pattern: Pattern
    text: str
    score: float
    eta: float
    consistency: float
    confidence: float
    support: int


class Doubtful(Struct, frozen=True):
    """A seed for which reliable patterns extract something else."""

    subject: str
    object: str
    instead: str
    votes_against: int


class Learned(Struct):
    """One relation, with what the build learnt of it."""

    relation: Relation
    cues: list[int]  # The keys of the words in its names, and of words related to those.
    related_cues: list[int]
    common_hooks: bool = False  # Whether its arguments are often plain nouns, not names.
    common_targets: bool = False
    phrases: list[int] = []  # The keys of its seeds' plain nouns, which no capital marks out in text.
    patterns: list[Scored] = []
    wording: dict[int, float] = {}  # The log-odds that each word, by its position, adds.
    seed_contexts: list[list[float]] = []
    best_seeds: list[str] = []  # The pairs that those contexts belong to.
    doubtful: list[Doubtful] = []
    seeds: dict[str, int] = {}  # How many were given, borne out and spoken against.

    @property
    def key(self) -> int:
        return word_key(self.relation.name)


class Fact(Struct, frozen=True, array_like=True):
    """A known partner of some term: its keys or dates, and its spellings."""

    keys: list[int]
    names: list[str]
    current: bool = True


class Column(IntEnum):
    """What is stored of a pair, as bytes. A pair with 0 for one argument sums over that argument."""

    TOGETHER = 0  # The count of sentences that name both.
    JOINT = 1  # The best cosine of the joint context with a seed pair's.
    CONFIDENCE = 2  # That of the best pattern that extracted it.
    EXTRACTED = 3  # The count of sentences that it was extracted from.
    SEED = 4  # It is a seed that the corpus does not speak against.
    PATTERN = 5  # 255 less the rank of the best pattern that extracted it.


class Pairs(NamedTuple):
    """The pairs of all relations."""

    rank: KeyIndex
    columns: Array

    def look_up(self, relation: int, hooks: Array, targets: Array) -> Array:
        places = find_all(self.rank, pair_keys(relation, hooks, targets))
        found = np.zeros((len(places), len(Column)), np.uint8)
        found[places >= 0] = self.columns[places[places >= 0]]
        return found


def pair_keys(relation: int, hooks: Array, targets: Array) -> Array:
    return chain_all(chain_all(np.full(len(hooks), relation, np.uint64), hooks), targets)


def fact_key(relation: int, term: int, *, is_subject: bool) -> bytes:
    """Where the facts of a relation's subject, or of its object, are stored."""
    return relation.to_bytes(8) + term.to_bytes(8) + bytes([is_subject])


def read_learned(snapshot: Snapshot) -> list[Learned]:
    return [msgspec.msgpack.decode(value, type=Learned) for _, value in snapshot.records(RELATIONS)]


def phrase_keys(relations: Iterable[Learned]) -> Array:
    """The sorted keys of the lower-case phrases that count as names."""
    return np.array(sorted({key for learned in relations for key in learned.phrases}), np.uint64)
