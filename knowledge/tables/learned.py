"""What a snapshot holds about relations."""

from collections.abc import Iterable

import msgspec
import numpy as np
from msgspec import Struct

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.store import Draft, RecordTable, Snapshot
from tailsieve.knowledge.tables.catalogue import Catalogue, Relation
from tailsieve.knowledge.text.keys import word_key

RELATIONS = RecordTable("relations", 1)


class Pattern(Struct, frozen=True):
    """Symbols in order. `gaps[i]` units at most may come before symbol i."""

    symbols: tuple[int, ...]
    gaps: tuple[int, ...]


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


class Learned(Struct, rename={"common_subjects": "common_hooks", "common_objects": "common_targets"}):
    """One relation, with what the build learnt of it."""

    relation: Relation
    cues: list[int]  # The keys of the words in its names, and of words related to those.
    related_cues: list[int]
    common_subjects: bool = False  # Whether its arguments are often plain nouns, not names.
    common_objects: bool = False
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


def write_learned(draft: Draft, relations: Iterable[Learned]) -> None:
    RELATIONS.write(draft, ((each.key.to_bytes(8), msgspec.msgpack.encode(each)) for each in relations))


def read_learned(snapshot: Snapshot) -> list[Learned]:
    return [msgspec.msgpack.decode(value, type=Learned) for _, value in RELATIONS.rows(snapshot)]


def read_catalogue(snapshot: Snapshot) -> Catalogue:
    return Catalogue(learned.relation for learned in read_learned(snapshot))


def phrase_keys(relations: Iterable[Learned]) -> Array:
    """The sorted keys of the lower-case phrases that count as names."""
    return np.array(sorted({key for learned in relations for key in learned.phrases}), np.uint64)
