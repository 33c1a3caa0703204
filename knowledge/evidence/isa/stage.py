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
from tailsieve.knowledge.evidence.isa.features import ISA, Case, measure
from tailsieve.knowledge.evidence.isa.match import CONTEXTS
from tailsieve.knowledge.evidence.isa.phrases import UNKNOWN_IS_NAME
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.terms import GLOSSARY, Glossary, Tables, Trait, read_tables
from tailsieve.knowledge.tables.vectors import FULL, HALF, entries
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

# The tags of entity recognisers, and of GraphRAG, that are not English words.
_TAGS = {"geo": "location", "gpe": "location", "loc": "location", "org": "organization", "per": "person"}
_CLASS_OF_TAG = {case(tag): name for tag, name in _TAGS.items() for case in (str.lower, str.title, str.upper)}


def class_names(given: list[str]) -> list[str]:
    return (
        given if _CLASS_OF_TAG.keys().isdisjoint(given) else [_CLASS_OF_TAG.get(name, name) for name in given]
    )


def names_class(tables: Tables, phrase: str) -> bool:
    """Whether a phrase is a bare common noun with members: "small country", but not "small" or "Chad"."""
    words = phrase.lower().split()
    if not words or any(word in CLOSED_WORDS for word in words):
        return False
    (head,) = find_all(tables.terms, term_keys(words[-1:], tables.stems))
    traits = tables.traits[head]
    is_noun = head >= 0 and max(traits[Trait.ADJECTIVE], traits[Trait.VERB]) < HALF
    return bool(is_noun and traits[Trait.MEMBERS] > 0 and traits[Trait.NAME] / FULL <= UNKNOWN_IS_NAME)


def _strongest(weights: dict[int, float]) -> list[int]:
    return sorted(weights, key=lambda term: -weights[term])[:MOST_EXPLAINED]


def _shared(own: dict[int, float], seeds: dict[int, float]) -> list[int]:
    return _strongest({term: weight * seeds[term] for term, weight in own.items() if term in seeds})


@dataclass(frozen=True)
class IsaStage:
    classifiers: ClassVar[Layouts] = {"isa": ISA}
    tables: Tables
    glossary: Glossary | None

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls(read_tables(snapshot), GLOSSARY.open(snapshot))

    def assess(self, facts: Facts, found: Findings) -> None:
        if not len(rows := facts.typed):
            return
        measured = measure(self.tables, pick(facts.subjects, rows), class_names(pick(facts.objects, rows)))
        cases = measured.cases
        found.features["isa"] = Features(rows, measured.class_keys, measured.features)
        found.known[rows], found.reversed[rows] = cases == Case.KNOWN_FACT, cases == Case.REVERSED
        found.not_an_entity[rows] = cases == Case.NOT_AN_ENTITY
        found.unknown_class[rows] = cases == Case.UNKNOWN_CLASS
        found.supported[rows] = cases != Case.NO_EVIDENCE
        found.opposed[rows] = (cases != Case.NO_EVIDENCE) & (cases != Case.PARTLY_KNOWN)
        for context in ("isa", "attribute", "concept"):
            as_blocks(found.shown, SHOWN)[context][rows] = as_blocks(measured.cosines, CONTEXTS)[context]

    def explain(self, facts: Facts, found: Findings) -> Explained:
        tables, glossary = self.tables, self.glossary
        if not (len(facts.typed) and glossary):
            return {}
        entity, class_id = measure(tables, facts.subjects, class_names(facts.objects)).terms[0].tolist()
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
