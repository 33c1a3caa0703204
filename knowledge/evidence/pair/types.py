"""The first step of Algorithm 2: whether each argument has a type that the relation takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.blocks import as_blocks, block
from tailsieve.knowledge.evidence.isa.features import ISA, Case
from tailsieve.knowledge.evidence.isa.findings import find_in
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.evidence.isa.naming import spelt_out
from tailsieve.knowledge.tables.classifier import KNOWN_SCORE, VETOED_SHARE, Classifier
from tailsieve.knowledge.tables.terms import Tables, Trait
from tailsieve.knowledge.tables.vectors import HALF
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.values import Names, ValueType

TYPE = block("type", "unknown", "flaws", "name", "is_class", "common")
_FLAWS = ("list", "preposition", "clause", "ends_closed")
_WRONG, _RIGHT = 0.15, 0.5  # Type scores.


class Typed(NamedTuple):
    """One item for each phrase."""

    features: Array
    wrong: Array  # It is known, and as something else. An unknown name is never wrong.
    right: Array
    not_entity: Array


@dataclass(frozen=True)
class TypeCheck:
    """Arguments are typed by the label-free classifier, trained or not."""

    knowledge: TypeKnowledge
    classifier: Classifier

    @property
    def tables(self) -> Tables:
        return self.knowledge.tables

    def values(self, value: ValueType, objects: Sequence[Argument]) -> Typed:
        if isinstance(value, Names):
            return self.names(value.classes, objects)
        features, readable = np.zeros(len(objects), TYPE), np.array([each.readable for each in objects], bool)
        features["type"] = readable
        # With digits, or in words that the snapshot lacks, it may be a date that we cannot read.
        is_word = np.array([each.met and not any(map(str.isdigit, each.text)) for each in objects], bool)
        features["unknown"] = ~readable & ~is_word
        return Typed(features, ~readable & is_word, readable, ~readable & is_word)

    def names(self, classes: Sequence[str], arguments: Sequence[Argument]) -> Typed:
        """The best score over the classes. With no classes, anything is of the right type."""
        texts = [each.text for each in arguments]
        places = dict(zip(dict.fromkeys(texts), count()))
        rows = np.fromiter(map(places.__getitem__, texts), int, len(texts))
        return Typed._make(column[rows] for column in self._phrases(classes, list(places)))

    def _phrases(self, classes: Sequence[str], phrases: list[str]) -> Typed:
        tried, tables = classes or ["thing"], self.tables
        measured = self.knowledge.measure(
            phrases * len(tried), [name for name in spelt_out(list(tried)) for _ in phrases]
        )
        scores = self.classifier.probabilities(measured.features, self.classifier.rows(measured.class_keys))
        scores = np.where(measured.cases == Case.KNOWN_FACT, np.maximum(scores, KNOWN_SCORE), scores)
        is_vetoed = (measured.cases == Case.REVERSED) | (measured.cases == Case.NOT_AN_ENTITY)
        scores = np.where(is_vetoed, VETOED_SHARE * scores, scores).round(4)
        by_class = (
            column.reshape(len(tried), -1)
            for column in (scores, measured.cases, as_blocks(measured.features, ISA))
        )
        scores, cases, rows = by_class
        judged = ~np.isin(cases, [Case.NO_EVIDENCE, Case.OTHER_NAME, Case.UNKNOWN_CLASS]) & bool(classes)
        score, unknown = (scores * judged).max(axis=0), ~judged.any(axis=0)
        terms = find_all(tables.terms, term_keys(phrases, tables.stems))
        traits = tables.traits[terms] * (terms >= 0)[:, None] / HALF
        is_exact = (rows["entity"]["backed_off"].max(axis=0) == 0) & (cases != Case.PARTLY_KNOWN).all(axis=0)
        is_name = np.where(unknown, 1, rows["entity_shape"]["head_name"].max(axis=0))
        # "Round Rock" is a name although its last word is not: it has the type, and no members of its own.
        is_name = np.maximum(is_name, score * is_exact * (traits[:, Trait.MEMBERS] == 0))
        features = np.zeros(len(phrases), TYPE)
        features["type"], features["unknown"], features["name"] = score, unknown, is_name
        features["flaws"] = sum(rows[0]["entity_shape"][flaw] for flaw in _FLAWS)
        features["is_class"], features["common"] = traits[:, [Trait.CITED, Trait.USES]].T * (1 - is_name)
        found = find_in(measured)
        excluded = (found["disjoint"] | found["unlisted"] | found["not_an_entity"]).reshape(len(tried), -1)
        wrong = ~unknown & is_exact & (score < _WRONG) & (excluded | ~judged).all(axis=0)
        return Typed(features, wrong, score >= _RIGHT, (cases == Case.NOT_AN_ENTITY).all(axis=0))
