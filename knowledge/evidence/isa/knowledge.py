"""All that a snapshot knows of types, behind one call."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.isa.embedding import describe_embeddings
from tailsieve.knowledge.evidence.isa.exclusion import describe_exclusions
from tailsieve.knowledge.evidence.isa.features import ISA, Measured
from tailsieve.knowledge.evidence.isa.measuring import measure_scanned
from tailsieve.knowledge.evidence.isa.phrases import scan_phrases
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.embeddings import EMBEDDINGS, Embeddings
from tailsieve.knowledge.tables.exclusions import EXCLUSIONS, Exclusions
from tailsieve.knowledge.tables.terms import GLOSSARY, Glossary, Tables, read_tables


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
        scan = partial(scan_phrases, self.tables.terms, self.tables.stems)
        sides = scan(entities), scan(classes)
        measured = measure_scanned(self.tables, *sides)
        rows = as_blocks(measured.features, ISA)
        if self.exclusions:
            describe_exclusions(self.exclusions, measured.terms, measured.cases, rows)
        if self.embeddings and self.glossary:
            room = np.empty((2, self.embeddings.pieces.values.shape[1]), np.float32)
            describe_embeddings(
                self.embeddings,
                self.tables.terms.keys,
                self.glossary,
                *sides,
                measured.terms,
                rows,
                room,
            )
        return measured
