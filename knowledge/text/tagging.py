"""Splits texts into sentences and tagged tokens, many texts at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tokens import Tokens, tokenise

_MARKS = {
    **dict.fromkeys(".!?\n", tags.END),
    **dict.fromkeys("([", tags.OPEN),
    **dict.fromkeys(")]", tags.CLOSE),
    **dict.fromkeys("\"\u201c\u201d'\u2018\u2019`", tags.QUOTE),
    **dict.fromkeys(("'s", "\u2019s"), tags.POSSESSIVE),
    ",": tags.COMMA,
    "&": tags.NAME,
    "e.g.": tags.INCLUDING,
}
_ASIDE = re.compile(r'\((?:[^()\n]|\([^()\n]*\))*\)|"')


@dataclass(frozen=True)
class Tagged:
    """Tokens, as places in a vocabulary, with one tag each. Every text ends with an `END`."""

    vocabulary: list[str]
    tokens: Array
    tags: str
    starts: Array  # Each text's first token.

    def words(self, start: int, end: int) -> list[str]:
        return [self.vocabulary[token] for token in self.tokens[start:end].tolist()]

    def text(self, start: int, end: int) -> str:
        return " ".join(self.words(start, end)).replace(" 's", "'s")

    def without_asides(self) -> tuple["Tagged", Array]:
        """The same without brackets, what they hold, and quotation marks; and each token's former place."""
        keep = np.ones(len(self.tokens), bool)
        for aside in _ASIDE.finditer(self.tags):
            keep[aside.start() : aside.end()] = False
        kept = np.flatnonzero(keep)
        letters = np.frombuffer(self.tags.encode(), np.uint8)[kept].tobytes().decode()
        return Tagged(self.vocabulary, self.tokens[kept], letters, np.searchsorted(kept, self.starts)), kept


def _token_tags(token: str, lexicon: Lexicon) -> str:
    """Two tags: within a sentence, and at its start, where a capital says nothing."""
    lower = token.lower()
    if token in _MARKS or not token[0].isalnum():
        return _MARKS.get(token, tags.MARK) * 2
    if token[0].isdigit():
        return tags.NUMBER * 2
    if token == lower:
        return lexicon.tag(lower) * 2
    if token[1:] != lower[1:]:
        return tags.NAME * 2
    return tags.NAME + (lexicon.known_tag(lower) or tags.NAME)


def tag_texts(texts: Sequence[str], lexicon: Lexicon) -> Tagged:
    return tag_tokens(tokenise(texts), lexicon)


def tag_tokens(split: Tokens, lexicon: Lexicon) -> Tagged:
    """Tag each token with its word's usual class. A capitalised word is a name unless it opens a sentence."""
    vocabulary, tokens = split.vocabulary, split.ids
    both = "".join([_token_tags(token, lexicon) for token in vocabulary])
    table = np.frombuffer(both.encode(), np.uint8).reshape(-1, 2)
    letters, opening = table[tokens, 0], table[tokens, 1]
    opens = np.roll(letters, 1) == ord(tags.END)
    opens_name = (np.roll(letters, -1) == ord(tags.NAME)) & np.isin(opening, list(b"NJVGR"))
    letters = np.where(opens & ~opens_name, opening, letters)
    # "Statins such as": a word that the lexicon lacks is no name here.
    heads_list = (np.roll(letters, -1) == ord(tags.SUCH)) & (np.roll(letters, -2) == ord(tags.AS))
    letters[opens & heads_list & (letters == ord(tags.NAME))] = ord(tags.NOUN)
    return Tagged(vocabulary, tokens, letters.tobytes().decode(), split.starts[:-1])
