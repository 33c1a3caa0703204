"""What is known of single words before any text is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import Stems, regular_singular


@dataclass(frozen=True)
class Lexicon:
    """Irregular plurals, and the usual tag of each common word in lower case."""

    singulars: Mapping[str, str] = field(default_factory=lambda: tags.IRREGULAR_PLURALS)
    usual_tags: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def stems(self) -> Stems:
        return Stems.of(self.singulars)

    @cached_property
    def _tags(self) -> dict[str, str]:
        return {**self.usual_tags, **tags.OPEN_WORDS, **tags.CLOSED_WORDS}

    def singular(self, word: str) -> str:
        return self.singulars.get(word) or regular_singular(word)

    def known_tag(self, word: str) -> str | None:
        """The tag of a lower-case word that the lexicon holds."""
        own = self._tags.get(word)
        return own if own or not self.usual_tags else self.usual_tags.get(self.singular(word))

    def tag(self, word: str) -> str:
        """The tag of any lower-case word, guessed from its ending if need be."""
        if known := self.known_tag(word):
            return known
        if len(word) > 4 and word.endswith(("ed", "ing")):
            return tags.PARTICIPLE
        if len(word) > 5 and word.endswith(("ous", "ful", "less", "est")):
            return tags.ADJECTIVE
        return tags.ADVERB if len(word) > 6 and word.endswith("ly") else tags.NOUN
