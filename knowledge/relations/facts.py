"""Looks a pair up among the known facts."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from enum import Enum
from typing import NamedTuple

import msgspec

from tailsieve.knowledge.relations.dates import coarser_forms
from tailsieve.knowledge.relations.learned import FACTS, PLACES, Fact, Learned, fact_key
from tailsieve.knowledge.text.spelling import unaccent

Records = Callable[[str, bytes], bytes | None]
_NEAR_SPELLING, _SHORTEST_MISSPELT = 0.8, 5
_FACTS, _KEYS = msgspec.msgpack.Decoder(list[Fact]), msgspec.msgpack.Decoder(list[int])


class Standing(Enum):
    OPEN = 0
    KNOWN = 1
    CONTRADICTED = 2
    ELSEWHERE = 3  # The subject is known with other objects, though it may have several.


class Argument(NamedTuple):
    """One side of a candidate. `keys` holds the whole phrase's key, then those of the names within it."""

    text: str
    keys: Sequence[int]
    dates: Sequence[int]
    unknown: bool  # The snapshot has never met it, so it may be a misspelling.


class KnownFacts:
    """Curated facts, the seeds that the corpus bears out, and which places lie within which."""

    def __init__(self, records: Records) -> None:
        self._records = records

    def partners(self, learned: Learned, argument: Argument, *, is_subject: bool) -> list[Fact]:
        stored = (
            self._records(FACTS, fact_key(learned.key, key, is_subject=is_subject)) for key in argument.keys
        )
        return next((_FACTS.decode(value) for value in stored if value), [])

    def around(self, place: int) -> list[int]:
        value = self._records(PLACES, place.to_bytes(8))
        return _KEYS.decode(value) if value else []

    def standing(self, learned: Learned, subject: Argument, object: Argument) -> Standing:
        """A coarser place or date than the known one holds too, and a finer one may."""
        relation, objects = learned.relation, self.partners(learned, subject, is_subject=True)
        if relation.takes_time:
            return _date_standing(objects, object.dates, relation.single_valued)
        subjects = self.partners(learned, object, is_subject=False)
        if any(_names(fact, object) for fact in objects) or any(_names(fact, subject) for fact in subjects):
            return Standing.KNOWN
        if relation.inverse_single_valued and any(fact.current for fact in subjects):
            return Standing.CONTRADICTED
        if not relation.single_valued or not objects:
            return Standing.ELSEWHERE if objects and relation.inverse_single_valued else Standing.OPEN
        known = {key for fact in objects for key in fact.keys}
        around_known = {key for place in known for key in self.around(place)}
        around_given = {key for place in object.keys for key in self.around(place)}
        if around_known.intersection(object.keys):
            return Standing.KNOWN
        # A place that the gazetteer lacks may be a district or another name of the known one.
        comparable = bool(around_known and around_given) or "place" not in relation.object
        return Standing.CONTRADICTED if comparable and not around_given & known else Standing.OPEN


def _names(fact: Fact, argument: Argument) -> bool:
    if any(key in fact.keys for key in argument.keys):
        return True
    text = unaccent(argument.text).lower()
    return (
        argument.unknown
        and len(text) >= _SHORTEST_MISSPELT
        and any(
            text[0] == name[0]
            and (near := SequenceMatcher(None, text, name)).quick_ratio() >= _NEAR_SPELLING
            and near.ratio() >= _NEAR_SPELLING
            for name in (unaccent(spelling).lower() for spelling in fact.names)
        )
    )


def _date_standing(facts: list[Fact], readings: Sequence[int], single_valued: bool) -> Standing:
    known = [date for fact in facts for date in fact.keys]
    if any(reading in coarser_forms(date) for date in known for reading in readings):
        return Standing.KNOWN
    may_be_finer = any(date in coarser_forms(reading) for date in known for reading in readings)
    return (
        Standing.CONTRADICTED if single_valued and known and readings and not may_be_finer else Standing.OPEN
    )
