"""What a relation's object can be. Each type is the one place that parses, compares and spells its values.

A value is a number: a name's key, or a date as in `dates.py`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache

from tailsieve.knowledge.text.dates import MONTH, YEAR, format_date, parse_date
from tailsieve.knowledge.text.keys import Stems, term_keys

Around = Callable[[int], Sequence[int]]  # The places that hold a place.


class Likeness(Enum):
    """How a given value stands to a known one."""

    SAME = 0
    COARSER = 1  # Germany for Ulm, or 1879 for 14 March 1879.
    FINER = 2
    UNCLEAR = 3
    OTHER = 4


@dataclass(frozen=True)
class ValueType(ABC):
    classes: Sequence[str] = ()  # Those of which a name must fit one.

    @abstractmethod
    def parse(self, text: str, name_keys: Sequence[int]) -> Sequence[int]:
        """The values that a text may stand for, given the keys that it has as a name."""

    @abstractmethod
    def keys(self, texts: Sequence[str], stems: Stems) -> list[int]:
        """One value for each text, which has no `fault`."""

    @abstractmethod
    def fit(self, text: str) -> int:
        """Higher for the type that a text is likelier to have."""

    def fault(self, text: str) -> str | None:
        """Why a text is not exactly one value."""
        return None

    def coarser(self, value: int) -> list[int]:
        """The coarser values that follow from the value itself."""
        return []

    def spell(self, value: int) -> str | None:
        """None where only the snapshot knows the spelling."""
        return None

    def compare(self, given: Collection[int], known: Collection[int], around: Around) -> Likeness:
        """Each side has all its readings."""
        above_given, above_known = (
            {up for each in side for up in (*self.coarser(each), *around(each))} for side in (given, known)
        )
        if not set(given).isdisjoint(known):
            return Likeness.SAME
        if not above_known.isdisjoint(given):
            return Likeness.COARSER
        if not above_given.isdisjoint(known):
            return Likeness.FINER
        # A place that the gazetteer lacks may be a district or another name of the known one.
        return (
            Likeness.UNCLEAR
            if "place" in self.classes and not (above_given and above_known)
            else Likeness.OTHER
        )

    def agrees(self, found: int, seed: int, around: Around) -> bool | None:
        """Whether an extracted value bears a seed's out.

        A coarser place gives None: it is no mistake, but any sentence about a person may name their country.
        """
        if found == seed or seed in (*self.coarser(found), *around(found)) or found in self.coarser(seed):
            return True
        return None if found in around(seed) else False


class Names(ValueType):
    def parse(self, text: str, name_keys: Sequence[int]) -> Sequence[int]:
        return name_keys

    def keys(self, texts: Sequence[str], stems: Stems) -> list[int]:
        return list(term_keys(texts, stems).tolist())

    def fit(self, text: str) -> int:
        return 1


class Dates(ValueType):
    def parse(self, text: str, name_keys: Sequence[int] = ()) -> Sequence[int]:
        return parse_date(text)

    def keys(self, texts: Sequence[str], stems: Stems) -> list[int]:
        return [parse_date(text)[0] for text in texts]

    def fit(self, text: str) -> int:
        dates = parse_date(text)
        return 2 + (isinstance(self, Years) == (dates[0] % YEAR == 0)) if dates else 0

    def fault(self, text: str) -> str | None:
        if len(readings := parse_date(text)) == 1:
            return None
        cause = "could be day first or month first" if readings else "is not a date with a full year"
        return f"{cause}. Write it as 1879-03-14 or 14 March 1879"

    def coarser(self, value: int) -> list[int]:
        return sorted({value - value % MONTH, value - value % YEAR} - {value})

    def spell(self, value: int) -> str:
        return format_date(value)


class Years(Dates):
    def spell(self, value: int) -> str:
        return format_date(value - value % YEAR)


@cache
def value_type(*classes: str) -> ValueType:
    """From the classes that a relation declares for its object."""
    return Dates() if classes == ("date",) else Years() if classes == ("year",) else Names(classes)
