"""The stage in which an entailment model reads the texts that are still open."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tailsieve.knowledge.evidence.blocks import as_blocks, block, feature_names
from tailsieve.knowledge.evidence.interface import SHOWN, Explained, Facts, Features, Findings, Layouts
from tailsieve.knowledge.evidence.reader.features import READING, Reading, read_triple
from tailsieve.knowledge.evidence.reader.model import EntailmentModel
from tailsieve.knowledge.evidence.sentence.stage import TEXT
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.reader import READER

READ = block(reader=READING, text=TEXT)
READ_FEATURES = feature_names(READ)


@dataclass(frozen=True)
class ReaderStage:
    classifiers: ClassVar[Layouts] = {"reader": READ}
    text_cost: ClassVar[int] = 1000  # Far below its time, but enough to keep a slice to eight texts.
    model: EntailmentModel

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        return cls(EntailmentModel.of(snapshot)) if READER.is_in(snapshot) else None

    def _read(self, facts: Facts, found: Findings, item: int) -> Reading:
        assert found.checked is not None
        row, (relation, _) = facts.with_text[item], facts.namings[item].names[0]
        triple = facts.subjects[row], relation, facts.objects[row]
        return read_triple(self.model, found.checked, item, *triple, is_typed=found.is_typed[row])

    def assess(self, facts: Facts, found: Findings) -> None:
        items = np.flatnonzero(found.is_open[facts.with_text])
        rows, quick = facts.with_text[items], found.features["text"]
        readings = [self._read(facts, found, item) for item in items.tolist()]
        odds = np.array([each.features for each in readings], np.float32)
        found.read[rows], found.turned[rows] = True, [each.is_turned for each in readings]
        found.refuted[rows] = odds[:, 0] < self.model.card.refuted_below
        found.spans[rows] = [each.premise.span for each in readings]
        as_blocks(found.shown, SHOWN)["entailment"][rows] = 1 / (1 + np.exp(-odds[:, 0]))
        found.features["reader"] = Features(rows, quick.keys[items], np.hstack([odds, quick.values[items]]))

    def explain(self, facts: Facts, found: Findings) -> Explained:
        if not found.read[0]:
            return {}
        reading = self._read(facts, found, 0)
        return {"The reader read": [reading.premise.text], "It was asked": [reading.hypothesis]}
