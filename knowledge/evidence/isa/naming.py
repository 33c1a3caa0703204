"""Reads the names in an isA fact as their writer meant them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import compress

from tailsieve.knowledge.evidence.isa.phrases import UNKNOWN_IS_NAME
from tailsieve.knowledge.tables.catalogue import name_words
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.vectors import FULL, HALF
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

# The tags of entity recognisers, and of GraphRAG, that are not English words. GraphRAG may quote them.
_TAGS = {"geo": "location", "gpe": "location", "loc": "location", "org": "organization", "per": "person"}
_CLASS_OF_TAG = {
    f"{quote}{case(tag)}{quote}": name
    for tag, name in _TAGS.items()
    for case in (str.lower, str.title, str.upper)
    for quote in ("", '"')
}
_SHORTEST_WORD, _LONGEST_RUN = 3, 40


def spelt_out(tags: list[str]) -> list[str]:
    return list(map(_CLASS_OF_TAG.get, tags, tags))


def _splits(word: str) -> Iterator[str]:
    for at in range(_SHORTEST_WORD, len(word) - _SHORTEST_WORD + 1):
        yield f"{word[:at]} {word[at:]}"


class ClassNames:
    """Spells out tags, and words that were run together: `ProgrammingLanguage` or `Programminglanguage`."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self.names_class = lru_cache(maxsize=4096)(self._names_class)
        self._spaced = lru_cache(maxsize=4096)(self._find_spaces)

    def respelt(self, given: set[str]) -> dict[str, str]:
        """Those that are to be read as another name."""
        terms = find_all(self._tables.terms, term_keys(distinct := list(given), self._tables.stems))
        unknown = (terms < 0) | (self._tables.traits[terms, Trait.MEMBERS] == 0)
        spelt = {name: self._spaced(name) for name in compress(distinct, unknown.tolist()) if name.isalpha()}
        spelt = {name: other for name, other in spelt.items() if other != name}
        return spelt | {tag: _CLASS_OF_TAG[tag] for tag in _CLASS_OF_TAG.keys() & given}

    def _find_spaces(self, name: str) -> str:
        if len(words := name_words(name)) > 1:
            return " ".join(words)
        tried = list(_splits(name)) if len(name) <= _LONGEST_RUN else []
        terms = find_all(self._tables.terms, term_keys([name, *tried], self._tables.stems))
        members = self._tables.traits[terms, Trait.MEMBERS] * (terms >= 0)
        return [name, *tried][int(members.argmax())]

    def _names_class(self, phrase: str) -> bool:
        """Whether a phrase is a bare common noun with members: "small country", but not "small" or "Chad"."""
        words, tables = phrase.lower().split(), self._tables
        if not words or any(word in CLOSED_WORDS for word in words):
            return False
        (head,) = find_all(tables.terms, term_keys(words[-1:], tables.stems))
        traits = tables.traits[head]
        is_noun = head >= 0 and max(traits[Trait.ADJECTIVE], traits[Trait.VERB]) < HALF
        return bool(is_noun and traits[Trait.MEMBERS] > 0 and traits[Trait.NAME] / FULL <= UNKNOWN_IS_NAME)


def as_written(name: str, text: str | None) -> str:
    """A name in one case throughout takes the capitals that its text gives it."""
    if text and (name.islower() or name.isupper()) and not text.isupper():
        found = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE)
        return found[0] if found else name
    return name
