"""The stage for what a candidate's own sentence says of an isA fact."""

from typing import ClassVar, Self

import numpy as np

from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.interface import Explained, Facts, Findings, Layouts, pick
from tailsieve.knowledge.evidence.isa.features import ISA
from tailsieve.knowledge.evidence.isa.stage import class_names
from tailsieve.knowledge.evidence.sentence.locating import Search, locate
from tailsieve.knowledge.evidence.sentence.wording import denies
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.values import Names

_ENTITY_FIRST = frozenset(map(word_key, ("is", "are", "was", "were", "other")))
_CLASS_FIRST = frozenset(map(word_key, ("such", "including", "like", "especially", "called")))
_APPOSITION = frozenset((ord(","), word_key(article)) for article in ("a", "an", "the"))
_REACH = 10


class StatementStage:
    """Finds whether the sentence states the fact in a usual form, and whether it denies it."""

    classifiers: ClassVar[Layouts] = {}

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls()

    def assess(self, facts: Facts, found: Findings) -> None:
        texts = pick(facts.texts, facts.typed)
        if not any(texts):
            return
        places = np.flatnonzero(list(map(bool, texts)))
        rows = facts.typed[places]
        names = (
            map(Argument, pick(facts.subjects, rows)),
            map(Argument, class_names(pick(facts.objects, rows))),
        )
        units, _, *mentions = locate(list(map(Search, *names, pick(texts, places))), facts.passages, Names())
        symbols, said = units.symbols.tolist(), as_blocks(found.features["isa"].values, ISA)["sentence"]
        for entity, name, owner in zip(*(column.tolist() for column in mentions), strict=True):
            between = symbols[min(entity, name) + 1 : max(entity, name)]
            if entity < name:
                links = not _ENTITY_FIRST.isdisjoint(between) or tuple(between[:2]) in _APPOSITION
            else:
                links = not between or not _CLASS_FIRST.isdisjoint(between)
            if links and len(between) <= _REACH:
                said["denies" if denies(symbols, entity, name) else "states"][places[owner]] = 1
        said["states"] *= found.supported[facts.typed]  # Gibberish has sentences too.

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return {}
