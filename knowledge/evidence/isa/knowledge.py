"""All that a snapshot knows of types, behind one call."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.isa.embedding import describe_embeddings
from tailsieve.knowledge.evidence.isa.exclusion import describe_exclusions
from tailsieve.knowledge.evidence.isa.features import ISA, Measured, measure_packed
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.embeddings import EMBEDDINGS, Embeddings
from tailsieve.knowledge.tables.exclusions import EXCLUSIONS, Exclusions
from tailsieve.knowledge.tables.terms import GLOSSARY, Glossary, Tables, read_tables
from tailsieve.knowledge.text.spelling import pack


class TypeKnowledge(NamedTuple):
    """The features of a section that is absent stay 0."""

    tables: Tables
    exclusions: Exclusions | None = None
    embeddings: Embeddings | None = None
    glossary: Glossary | None = None

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls(
            read_tables(snapshot),
            EXCLUSIONS.open(snapshot),
            EMBEDDINGS.open(snapshot),
            GLOSSARY.open(snapshot),
        )

    def measure(self, entities: Sequence[str], classes: Sequence[str]) -> Measured:
        """The evidence that each entity belongs to the class beside it."""
        texts = pack(entities), pack(classes)
        measured = measure_packed(self.tables, *texts, len(entities))
        rows = as_blocks(measured.features, ISA)
        if self.exclusions:
            describe_exclusions(self.exclusions, measured.terms, measured.cases, rows)
        if self.embeddings and self.glossary:
            describe_embeddings(self.embeddings, self.tables, self.glossary, texts, measured.terms, rows)
        return measured
