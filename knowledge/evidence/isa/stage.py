"""The stage for isA facts."""

from dataclasses import dataclass
from typing import ClassVar, Self

from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.interface import (
    MOST_EXPLAINED,
    SHOWN,
    Explained,
    Facts,
    Features,
    Findings,
    Layouts,
    pick,
)
from tailsieve.knowledge.evidence.isa.features import CLASS, ENTITY, ISA, WHOLE_CLASS, WHOLE_ENTITY, Measured
from tailsieve.knowledge.evidence.isa.findings import find_in
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.evidence.isa.match import CONTEXTS
from tailsieve.knowledge.evidence.isa.naming import as_written
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.vectors import entries


def _strongest(weights: dict[int, float]) -> list[int]:
    return sorted(weights, key=lambda term: -weights[term])[:MOST_EXPLAINED]


def _shared(own: dict[int, float], seeds: dict[int, float]) -> list[int]:
    return _strongest({term: weight * seeds[term] for term, weight in own.items() if term in seeds})


@dataclass(frozen=True)
class IsaStage:
    classifiers: ClassVar[Layouts] = {"isa": ISA}
    text_cost: ClassVar[int] = 0
    types: TypeKnowledge

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls(TypeKnowledge.open(snapshot))

    def _measure(self, facts: Facts) -> Measured:
        entities, classes, texts = (
            pick(each, facts.typed) for each in (facts.subjects, facts.objects, facts.texts)
        )
        return self.types.measure(list(map(as_written, entities, texts)) if any(texts) else entities, classes)

    def assess(self, facts: Facts, found: Findings) -> None:
        if not len(rows := facts.typed):
            return
        measured = self._measure(facts)
        found.features["isa"] = Features(rows, measured.class_keys, measured.features)
        found.terms[rows] = measured.terms[:, [WHOLE_ENTITY, WHOLE_CLASS]]
        for name, column in find_in(measured).items():
            getattr(found, name)[rows] = column
        for context in ("isa", "attribute", "concept"):
            as_blocks(found.shown, SHOWN)[context][rows] = as_blocks(measured.cosines, CONTEXTS)[context]

    def explain(self, facts: Facts, found: Findings) -> Explained:
        tables, glossary = self.types.tables, self.types.glossary
        if not (len(facts.typed) and glossary):
            return {}
        entity, class_id = self._measure(facts).terms[0, [ENTITY, CLASS]].tolist()
        isa, attribute, concept, words = (
            _shared(entries(own, entity), entries(seeds, class_id))
            for own, seeds in zip(tables.entity, tables.seeds, strict=True)
        )
        terms = {
            "Entity read as": [entity] if entity >= 0 else [],
            "Class read as": [class_id] if class_id >= 0 else [],
            "Seeds": _strongest(entries(glossary.seeds, class_id)),
            "The entity's classes": _strongest(entries(tables.entity.isa, entity)),
            "Shared classes": isa,
            "Shared attributes": attribute,
            "Shared concepts": glossary.medoids[concept].tolist(),
            "Shared words": words,
        }
        return {heading: list(map(glossary.name, own)) for heading, own in terms.items()}
