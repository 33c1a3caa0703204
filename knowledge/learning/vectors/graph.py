"""The merged knowledge from which every vector is derived."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.isa.phrases import Scanned, read_phrase
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.tables.vectors import Vectors
from tailsieve.knowledge.text.keys import KeyIndex, Stems, find, phrase_key

FIRST, HEAD, ENDING = range(3)


@dataclass(frozen=True)
class Terms:
    """Every term, with a spelling."""

    stems: Stems
    index: KeyIndex
    name_start: Array
    name_bytes: Array
    traits: Array  # Those that do not depend on the edges.
    parts: Array  # For a phrase, its `FIRST` word, `HEAD` noun and longest `ENDING` that is a term, or -1.

    def __len__(self) -> int:
        return len(self.index.keys)

    def name(self, term: int) -> str:
        return self.name_bytes[self.name_start[term] : self.name_start[term + 1]].tobytes().decode()

    @cached_property
    def heads(self) -> Array:
        """Each term's head noun, which for a word is itself."""
        return np.where(self.parts[:, HEAD] >= 0, self.parts[:, HEAD], np.arange(len(self), dtype=np.int32))


@dataclass(frozen=True)
class Graph:
    """Edges and descriptions keep their origins, so that training can hide one of them."""

    terms: Terms
    edges: Vectors
    words: Vectors  # Each weight has a bit for each `Origin`.
    links: Matrix
    attributes: Matrix  # N(e, a).


@kernel
def find_parts(index: KeyIndex, traits: Array, names: Scanned, out: Array) -> None:
    """Fill `Terms.parts`."""
    for term in range(len(out)):
        if names.phrases[term].count > 1:
            keys, ids, count, end, _, _, _ = read_phrase(index, traits, names, term)
            out[term, FIRST], out[term, HEAD] = ids[0], ids[end - 1]
            for first in range(1 if end == count else 0, end - 1):
                if out[term, ENDING] < 0:
                    out[term, ENDING] = find(index, phrase_key(keys, first, end))
