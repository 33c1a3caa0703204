"""The declared relations, and the many names that extractors give them."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import msgspec
from msgspec import Struct

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.negation import denies_class, denies_relation
from tailsieve.knowledge.text.values import ValueType, value_type
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.errors import TailsieveError

_BUILT_IN = Path(__file__).with_name("builtin.toml")
_BE = frozenset(("is", "are", "was", "were", "be", "been"))
_FILLERS = _BE - {"be"} | {"has", "have", "had", "does", "did", "the", "a", "an", "its"}
_PASSIVE = "is "  # Starts the plain form of a name such as `isOwner` or "was acquired".
_NEVER_ACTIVE = ("born",)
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
    def value(self) -> ValueType:
        return value_type(*self.object)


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


class Naming(NamedTuple):
    """The names by which a text may state a relation, each with whether it is the inverse's."""

    names: tuple[tuple[str, bool], ...]
    is_mutual: bool = False


def name_words(name: str) -> list[str]:
    """The lower-case words of `isCapitalOf`, `capital_of` or `CAPITAL OF`."""
    plain = re.sub("['\u2019]", "", normalize("NFKC", name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[^\W_]+", spaced.casefold())


@lru_cache(maxsize=16384)
def spoken(name: str) -> str:
    """A relation's name as words. Of an IRI or a prefixed name, the last part."""
    if " " in name.strip():
        return " ".join(name.replace("_", " ").lower().split()).strip("\"'") or "-"
    last = name.rpartition("#")[2].rpartition("/" if "://" in name else ":")[2]
    return " ".join(name_words(last) or name_words(name)) or "-"


def stored_name(name: str) -> str:
    """A relation that the snapshot lacks is written as `WORKS_FOR`, so that its spellings are one."""
    own = spoken(name).upper().replace(" ", "_") if any(map(str.isalnum, name)) else name
    return "isA" if own == "IS_A" else own


def plain_relation(name: str) -> str:
    """Auxiliary verbs are ignored, unless they give the direction: `isOwner` is not `hasOwner`."""
    words = name_words(name)
    if "".join(words) in ("isa", "isan", "wasa", "wasan") or words == ["are", "a"]:
        return "isa"
    own = [word for word in words if word not in _FILLERS]
    is_passive = own and not _BE.isdisjoint(words[: words.index(own[0])]) and own[0] not in _NEVER_ACTIVE
    has_preposition = own and CLOSED_WORDS.get(own[-1], tags.NOUN) in tags.PREPOSITIONS
    return _PASSIVE * bool(is_passive and not has_preposition) + "".join(own)


def read_relations(path: Path | None = None) -> list[Relation]:
    """The built-in relations, and those of a TOML file, which replace any of the same name."""
    relations = {}
    for file in filter(None, (_BUILT_IN, path)):
        try:
            tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
            raise TailsieveError(f"{file} is not TOML in UTF-8: {error}.") from error
        names: dict[str, str] = {}
        for name, table in tables.items():
            if (other := names.setdefault(plain_relation(name), name)) != name:
                raise TailsieveError(
                    f"{file}: [{other}] and [{name}] are one name. Merge them, or rename one."
                )
            if not isinstance(table, dict):
                raise TailsieveError(f"{file}: `{name}` is not a table. Start each relation with [itsName].")
            lists = {key: [value] if isinstance(value, str) else value for key, value in table.items()}
            try:
                relations[plain_relation(name)] = msgspec.convert({**lists, "name": name}, Relation)
            except msgspec.ValidationError as error:
                fields = ", ".join(Relation.__struct_fields__[1:])
                raise TailsieveError(f"{file}, [{name}]: {error}. The fields are {fields}.") from error
    return list(Catalogue(relations.values()).relations)


@cache
def _built_in() -> list[Relation]:
    return read_relations()


class Catalogue:
    """Resolves a candidate's relation."""

    def __init__(self, relations: Iterable[Relation]) -> None:
        self.relations: Sequence[Relation] = list(relations)
        self._senses: dict[str, list[Sense] | Special] = dict.fromkeys(
            ("isa", *map(plain_relation, _ISA)), Special.ISA
        )
        for relation in self.relations:
            names = [(name, False) for name in (relation.name, *relation.aliases)]
            for name, inverse in (*names, *((name, True) for name in relation.inverse_aliases)):
                self._add(name, Sense(relation, inverse))
            self._senses.setdefault(relation.name.casefold(), self._senses[plain_relation(relation.name)])
        self.senses = lru_cache(maxsize=4096)(self._look_up)

    @staticmethod
    def is_built_in(relation: Relation) -> bool:
        return relation in _built_in()

    def _add(self, name: str, sense: Sense) -> None:
        """A name may serve several relations only if their objects tell them apart, as with "born in"."""
        senses = self._senses.setdefault(plain_relation(name), [])
        if isinstance(senses, Special) or not plain_relation(name):
            raise TailsieveError(
                f"The relation {sense.relation.name} cannot be called {name!r}, which means isA."
            )
        for other in senses:
            if other != sense and type(other.relation.value) is type(sense.relation.value):
                raise TailsieveError(
                    f"{name!r} names both {other.relation.name} and {sense.relation.name}. Drop one alias."
                )
        senses.append(sense)

    def _look_up(self, name: str) -> list[Sense] | Special:
        plain, words = plain_relation(name), name_words(name)
        if found := self._senses.get(plain):
            return found
        if (bare := plain.removeprefix(_PASSIVE)) != plain:
            either_way = self._senses.get(bare)
            if isinstance(either_way, list) and all(sense.relation.symmetric for sense in either_way):
                return either_way
            if found := self._senses.get(f"{bare}of"):
                return found
        if len(words) == 1 and words[0] in _BE:
            return Special.COPULA
        return Special.NEGATED if denies_relation(words) else Special.UNKNOWN

    def resolve(self, name: str, object: str) -> Sense | Special:
        senses = self.senses(name)
        if senses in (Special.ISA, Special.COPULA) and denies_class(object):
            return Special.NEGATED
        if senses is Special.COPULA and object.lower().startswith(("a ", "an ")):
            return Special.ISA
        return (
            senses if isinstance(senses, Special) else max(senses, key=lambda s: s.relation.value.fit(object))
        )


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
