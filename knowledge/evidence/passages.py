"""A batch's texts, each tokenised and tagged once, however many candidates share it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import Stems, term_keys
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.negation import without_contractions
from tailsieve.knowledge.text.spelling import without_invisibles
from tailsieve.knowledge.text.tagging import tag_texts

_LEXICON = Lexicon()


@dataclass(frozen=True)
class Passage:
    """A key and a tag for each token. A mark's key is 0."""

    keys: list[int]
    tags: str
    questions: list[int]  # The places of its question marks.

    def asks(self, end: int) -> bool:
        return end in self.questions

    @cached_property
    def places(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for place, key in enumerate(self.keys):
            found.setdefault(key, []).append(place)
        return found

    @cached_property
    def names(self) -> list[tuple[int, int]]:
        """Where each run of capitalised words starts and ends."""
        return [run.span() for run in re.finditer(f"{tags.NAME}+", self.tags)]


class Passages:
    def __init__(self, stems: Stems) -> None:
        self._stems, self._read = stems, dict[str, Passage]()

    def read(self, texts: Sequence[str]) -> list[Passage]:
        if new := [text for text in dict.fromkeys(texts) if text not in self._read]:
            tagged = tag_texts([without_contractions(without_invisibles(text)) for text in new], _LEXICON)
            keys = term_keys([word.lower() for word in tagged.vocabulary], self._stems)[
                tagged.tokens
            ].tolist()
            starts, asking = (
                tagged.starts.tolist(),
                np.array([word == "?" for word in tagged.vocabulary])[tagged.tokens],
            )
            for text, start, end in zip(new, starts, [*starts[1:], len(keys)], strict=True):
                self._read[text] = Passage(
                    keys[start:end],
                    tagged.tags[start:end],
                    np.flatnonzero(asking[start:end]).tolist() if "?" in text else [],
                )
        return [self._read[text] for text in texts]
