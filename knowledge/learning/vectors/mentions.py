"""The mentions of known terms in a corpus, a shard at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.conceptualise import spot_terms
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import KeyIndex

WINDOW = 10  # Tokens on each side of a mention.
_SAMPLE = 150  # The mentions that stand for a frequent term.


class Mentions(NamedTuple):
    """One item for each mention, in the order of the text."""

    terms: Array
    places: Array
    sentences: Array
    sampled: Array


class Corpus:
    """The tokens that mining left on disk, read against the merged terms."""

    def __init__(self, shards: Sequence[Path], index: KeyIndex) -> None:
        self._shards, self._index = shards, index
        self.uses = np.zeros(len(index.keys), np.int32)
        for shard in shards:
            np.add.at(self.uses, self._spot(shard)[0], 1)

    def _spot(self, shard: Path) -> tuple[Array, Array, Array]:
        with np.load(shard) as stored:
            keys, letters = stored["keys"][stored["tokens"]], stored["tags"]
        terms, places = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        count = spot_terms(self._index, keys, np.isin(letters, list(tags.CONTENT.encode())), terms, places)
        return terms[:count], places[:count], letters

    def mentions(self) -> Iterator[Mentions]:
        """A frequent term's mentions are sampled evenly through the corpus."""
        for number, shard in enumerate(self._shards):
            terms, places, letters = self._spot(shard)
            sentences = np.cumsum(letters == ord(tags.END), dtype=np.int32)[places]
            draws = np.random.default_rng(number).random(len(terms))
            yield Mentions(terms, places, sentences, draws * self.uses[terms] < _SAMPLE)
