"""Curated facts, the seeds that the corpus bears out, and which places lie within which."""

import struct
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

import msgspec
from msgspec import Struct

from tailsieve.knowledge.store import Draft, RecordTable, Snapshot

FACTS, PLACES = RecordTable("facts", 1), RecordTable("places", 1)


class Fact(Struct, frozen=True, array_like=True):
    """A known partner of some term: its keys or dates, and its spellings."""

    keys: list[int]
    names: list[str]
    current: bool = True


_FACT_KEY = struct.Struct(">QQ?").pack
_FACTS, _KEYS = msgspec.msgpack.Decoder(list[Fact]), msgspec.msgpack.Decoder(list[int])


def fact_key(relation: int, term: int, *, is_subject: bool) -> bytes:
    """Where the facts of a relation's subject, or of its object, are stored."""
    return _FACT_KEY(relation, term, is_subject)


def write_known(draft: Draft, facts: Iterable[tuple[bytes, bytes]], places: Mapping[int, list[int]]) -> None:
    FACTS.write(draft, facts)
    PLACES.write(draft, ((key.to_bytes(8), msgspec.msgpack.encode(around)) for key, around in places.items()))


def read_places(snapshot: Snapshot) -> dict[int, list[int]]:
    return {int.from_bytes(key): _KEYS.decode(value) for key, value in PLACES.rows(snapshot)}


class KnownFacts(NamedTuple):
    facts: Callable[[bytes], bytes | None]
    places: Callable[[bytes], bytes | None]

    @classmethod
    def open(cls, snapshot: Snapshot) -> "KnownFacts":
        return cls(FACTS.open(snapshot), PLACES.open(snapshot))

    def partners(self, relation: int, keys: Iterable[int], *, is_subject: bool) -> list[Fact]:
        """Those of the first key that has any."""
        for key in keys:
            if value := self.facts(fact_key(relation, key, is_subject=is_subject)):
                return _FACTS.decode(value)
        return []

    def around(self, place: int) -> list[int]:
        value = self.places(place.to_bytes(8))
        return _KEYS.decode(value) if value else []
