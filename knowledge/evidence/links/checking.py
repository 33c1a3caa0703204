"""Reads the texts, names and relations of a batch, and weighs each triple against its text."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple, Self, TypeVar

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.links.cues import PHRASE, Cues, read_phrases
from tailsieve.knowledge.evidence.links.linking import OUTSIDE
from tailsieve.knowledge.evidence.links.weighing import QUESTION, Weighed, weigh
from tailsieve.knowledge.evidence.passages import (
    GAP,
    Dictionary,
    Passages,
    has_numbers,
    read_passages,
    with_quantities,
)
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Naming, spoken
from tailsieve.knowledge.tables.fitted import associations_of, shipped
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.tables.thesaurus import THESAURUS, built_in_thesaurus
from tailsieve.knowledge.tables.vectors import Vectors, weight_of
from tailsieve.knowledge.text.keys import find_all, term_keys

Item = TypeVar("Item")
_TYPED = 0.1  # Of the unit vector of an entity's classes.


class Checked(NamedTuple):
    passages: Passages
    pieces: Array  # Each triple's text, as a piece of the passages.
    questions: Array
    phrases: Array
    weighed: Weighed


def _numbered(items: Sequence[Item], start: int = 0) -> tuple[list[Item], Array]:
    places = dict(zip(dict.fromkeys(items), count(start)))
    return list(places), np.fromiter(map(places.__getitem__, items), int, len(items))


@kernel
def _find_typed(isa: Vectors, objects: Array, classes: Array, out: Array) -> None:
    for row in range(len(out)):
        out[row] = weight_of(isa, objects[row], classes[row]) >= _TYPED


@dataclass(frozen=True)
class TextCheck:
    known: Dictionary
    cues: Cues

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        thesaurus = THESAURUS.open(snapshot) or built_in_thesaurus()
        has_grammar = any(source.kind in ("starter", "wordnet") for source in snapshot.manifest.sources)
        return cls(
            Dictionary(read_tables(snapshot), thesaurus.names, has_grammar),
            Cues(thesaurus.synonyms, associations_of(shipped().associations)),
        )

    def check(
        self, subjects: list[str], namings: list[Naming], objects: list[str], texts: list[str]
    ) -> Checked:
        # An empty piece at each end lets the kernels look past any token.
        own_texts, pieces = _numbered(["", *texts])
        names, sides = _numbered([*subjects, *objects], len(own_texts))
        relations, chosen = _numbered(namings)
        wordings = [
            (spoken(name), is_inverse, each.is_mutual)
            for each in relations
            for name, is_inverse in each.names
        ]
        words, inverses, mutuals = zip(*wordings, strict=True)
        spaced = [name.replace("_", " ") for name in names]
        passages = read_passages(own_texts, [*spaced, *words, "\n" * OUTSIDE], self.known)

        pieces, sides, starts = pieces[1:], sides.reshape(2, -1), passages.split.starts
        is_numeric = has_numbers(passages)[sides]
        passages = with_quantities(
            passages, np.unique(np.append(sides[is_numeric], pieces[is_numeric.any(axis=0)]))
        )
        phrases, first = np.zeros(len(words), PHRASE), len(own_texts) + len(names)
        phrases["first"], phrases["end"] = starts[first:-2], starts[first + 1 : -1] - GAP
        phrases["is_inverse"], phrases["is_mutual"] = inverses, mutuals
        questions, bounds = (
            np.empty(len(texts), QUESTION),
            np.cumsum([0, *(len(each.names) for each in relations)]),
        )
        for name, edges, places in (
            ("subject", starts, sides[0]),
            ("object", starts, sides[1]),
            ("text", starts, pieces),
            ("phrases", bounds, chosen),
        ):
            questions[name][:, 0], questions[name][:, 1] = edges[places], edges[places + 1]
        read_phrases(passages.table.tokens, phrases)
        heads = passages.table.tokens["key"][phrases["head"][bounds[chosen]]]
        questions["is_typed"] = self._is_typed(
            term_keys(spaced, self.known.tables.stems)[sides[1] - len(own_texts)], heads
        )
        return Checked(
            passages, pieces, questions, phrases, weigh(passages.table, self.cues, questions, phrases)
        )

    def _is_typed(self, objects: Array, classes: Array) -> Array:
        typed = np.empty(len(objects), bool)
        terms = self.known.tables.terms
        _find_typed(self.known.tables.entity.isa, find_all(terms, objects), find_all(terms, classes), typed)
        return typed
