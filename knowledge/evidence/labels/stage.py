"""The stage that gives a labelled fact its label."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Explained, Facts, Findings, Layouts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.classifier import Models
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import KeyIndex, Stems, chain_all, find_all, term_keys


def label_keys(facts: Facts, stems: Stems) -> tuple[Array, Array]:
    """Each fact's key, whatever its spelling; and its key with its text, which is the same if it has none."""
    subjects, objects = term_keys(facts.subjects, stems), term_keys(facts.objects, stems)
    for learned, rows, _, values in facts.groups:
        objects[rows] = [each.keys[0] if each.keys else 0 for each in values]
        if learned.relation.symmetric:
            subjects[rows], objects[rows] = np.sort([subjects[rows], objects[rows]], axis=0)
    bare = chain_all(chain_all(facts.relations, subjects), objects)
    if not any(facts.texts):
        return bare, bare
    texts, places = np.unique(np.array([text or "" for text in facts.texts], object), return_inverse=True)
    said = term_keys(texts.tolist(), stems)[places]
    return bare, np.where(said > 0, chain_all(bare, said), bare)


@dataclass(frozen=True)
class LabelStage:
    classifiers: ClassVar[Layouts] = {}
    text_cost: ClassVar[int] = 0
    index: KeyIndex
    good: Array
    stems: Stems

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        if not (labels := sorted(Models.of(snapshot).labels.items())):
            return None
        keys, good = zip(*labels, strict=True)
        return cls(KeyIndex.of(np.array(keys, np.uint64)), np.array(good), read_tables(snapshot).stems)

    def assess(self, facts: Facts, found: Findings) -> None:
        bare, with_text = (find_all(self.index, keys) for keys in label_keys(facts, self.stems))
        places = np.where(with_text >= 0, with_text, bare)
        found.labelled_good = (places >= 0) & self.good[places]
        found.labelled_bad = (places >= 0) & ~self.good[places]

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return {}
