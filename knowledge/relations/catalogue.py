"""The declared relations, and the many names that extractors give them."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import msgspec
from msgspec import Struct

from tailsieve.knowledge.relations.dates import parse_date
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.errors import TailsieveError

_BUILT_IN = Path(__file__).with_name("builtin.toml")
_FILLERS = frozenset(
    ("is", "are", "was", "were", "has", "have", "had", "been", "does", "did", "the", "a", "an", "its")
)
_COPULAS = (["is"], ["are"], ["was"], ["were"], ["be"])
_DENIALS = {"not", "nt", "never", "no", "neither", "nor", "cannot", "cant", "wont"} | {
    f"{verb}nt" for verb in ("is", "was", "are", "were", "do", "does", "did", "has", "have", "had")
}
# Whether isA's object says what its subject is not.
# "Not a city" and "non-metal", but not "not for profit" or "non-profit organization".
_DENIED_CLASS = re.compile(r"[ _]*(?:(?:not|never|no)[ _](?!for\b)|non[-_ ][^\W_]+$)", re.IGNORECASE)
denies_class = _DENIED_CLASS.match
_GENERAL = ("date", "year", "place", "location", "official", "uses", "won", "awarded")
_ISA = (
    "instance of",
    "subclass of",
    "type",
    "type of",
    "kind of",
    "example of",
    "rdf type",
    "rdfs subclass of",
    "hyponym of",
    "P31",
    "P279",
)


class Relation(Struct, frozen=True, forbid_unknown_fields=True):
    """`single_valued`: a subject has one object. `inverse_single_valued`: an object has one subject."""

    name: str
    subject: list[str] = []
    object: list[str] = []
    aliases: list[str] = []
    inverse_aliases: list[str] = []
    symmetric: bool = False
    single_valued: bool = False
    inverse_single_valued: bool = False

    @property
    def takes_time(self) -> bool:
        return self.object in (["date"], ["year"])


class Special(Enum):
    """What a name is when it is not a binary relation's."""

    ISA = "isA"
    NEGATED = "negated"
    UNKNOWN = "unknown_relation"
    COPULA = "is"  # A bare "is" or "was", whose object may or may not be a class.


class Sense(NamedTuple):
    """A relation, and whether the name has its arguments the other way round."""

    relation: Relation
    inverse: bool


def name_words(name: str) -> list[str]:
    """The lower-case words of `isCapitalOf`, `capital_of` or `CAPITAL OF`."""
    plain = re.sub("['\u2019]", "", normalize("NFKC", name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[^\W_]+", spaced.casefold())


def _plain(name: str) -> str:
    words = name_words(name)
    if "".join(words) in ("isa", "isan", "wasa", "wasan") or words == ["are", "a"]:
        return "isa"
    return "".join(word for word in words if word not in _FILLERS)


def read_relations(path: Path | None = None) -> list[Relation]:
    """The built-in relations, and those of a TOML file, which replace any of the same name."""
    relations = {}
    for file in filter(None, (_BUILT_IN, path)):
        try:
            tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise TailsieveError(f"{file} is not TOML in UTF-8: {error}.") from error
        for name, table in tables.items():
            if not isinstance(table, dict):
                raise TailsieveError(f"{file}: `{name}` is not a table. Start each relation with [itsName].")
            lists = {key: [value] if isinstance(value, str) else value for key, value in table.items()}
            try:
                relations[_plain(name)] = msgspec.convert({**lists, "name": name}, Relation)
            except msgspec.ValidationError as error:
                fields = ", ".join(Relation.__struct_fields__[1:])
                raise TailsieveError(f"{file}, [{name}]: {error}. The fields are {fields}.") from error
    return list(Catalogue(relations.values()).relations)


class Catalogue:
    """Resolves a candidate's relation."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        self.relations: Sequence[Relation] = list(relations)
        self._senses: dict[str, list[Sense] | Special] = dict.fromkeys(
            ("isa", *map(_plain, _ISA)), Special.ISA
        )
        for relation in self.relations:
            names = [(name, False) for name in (relation.name, *relation.aliases)]
            for name, inverse in (*names, *((name, True) for name in relation.inverse_aliases)):
                self._add(name, Sense(relation, inverse))
            self._senses.setdefault(relation.name.casefold(), self._senses[_plain(relation.name)])
        self.senses = lru_cache(maxsize=4096)(self._look_up)

    def _add(self, name: str, sense: Sense) -> None:
        """A name may serve several relations only if their objects tell them apart, as with "born in"."""
        senses = self._senses.setdefault(_plain(name), [])
        if isinstance(senses, Special) or not _plain(name):
            raise TailsieveError(
                f"The relation {sense.relation.name} cannot be called {name!r}, which means isA."
            )
        for other in senses:
            kinds = [found.relation.object if found.relation.takes_time else None for found in (other, sense)]
            if other != sense and kinds[0] == kinds[1]:
                raise TailsieveError(
                    f"{name!r} names both {other.relation.name} and {sense.relation.name}. Drop one alias."
                )
        senses.append(sense)

    def _look_up(self, name: str) -> list[Sense] | Special:
        if found := self._senses.get(_plain(name)):
            return found
        if (words := name_words(name)) in _COPULAS:
            return Special.COPULA
        return Special.NEGATED if _DENIALS.intersection(words) else Special.UNKNOWN

    def resolve(self, name: str, object: str) -> Sense | Special:
        senses = self.senses(name)
        if senses in (Special.ISA, Special.COPULA) and denies_class(object):
            return Special.NEGATED
        if senses is Special.COPULA and object.lower().startswith(("a ", "an ")):
            return Special.ISA
        if isinstance(senses, Special):
            return senses
        dates = parse_date(object) if len(senses) > 1 else ()
        wanted = ["date" if dates[0] % 10_000 else "year"] if dates else None
        return max(senses, key=lambda s: (s.relation.object == wanted, s.relation.takes_time == bool(dates)))


def cue_words(relation: Relation) -> list[str]:
    """The words of a relation's names that are its own: "born" and "birth", but not "date" or "in"."""
    general = {
        *CLOSED_WORDS,
        *_GENERAL,
        *(word for name in relation.subject + relation.object for word in name.split()),
    }
    names = (relation.name, *relation.aliases, *relation.inverse_aliases)
    words = {word for name in names for word in name_words(name) if word.isalpha()}
    return sorted(words - general | set(name_words(relation.name)) - {*CLOSED_WORDS, *_GENERAL})
