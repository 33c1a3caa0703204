"""The names under which reports count facts, whatever their spelling."""

from tailsieve.knowledge.tables.catalogue import Sense, Special, name_words
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import regular_singular
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.events import Candidate

_ARTICLES = ("a", "an", "the")


def plain_name(name: str) -> str:
    """A class's or a relation's words, in lower case and the singular."""
    words = name_words(name)
    return (
        " ".join(map(regular_singular, words[1:] if words[1:] and words[0] in _ARTICLES else words)) or name
    )


def group_of(sense: Sense | Special, candidate: Candidate, *, by_head: bool = False) -> str:
    """The relation, or for isA the class or its head noun: "city" in "large cities in France"."""
    if sense is not Special.ISA:
        return sense.relation.name if isinstance(sense, Sense) else candidate.relation
    words = plain_name(candidate.object).split() or [""]
    words = words[2:] if words[2:] and words[1] == "of" and words[0] in tags.KIND_WORDS else words
    breaks = (
        at for at, word in enumerate(words) if at and CLOSED_WORDS.get(word, tags.NOUN) in tags.AFTER_HEAD
    )
    return f"isA {words[next(breaks, len(words)) - 1] if by_head else ' '.join(words)}"
