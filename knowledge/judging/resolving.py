"""From candidates to facts: each relation's name is resolved, and each pair put in its relation's order."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import read_pairs
from tailsieve.knowledge.evidence.interface import Facts, Findings, Group, pick
from tailsieve.knowledge.evidence.isa.naming import ClassNames
from tailsieve.knowledge.evidence.passages import Passages
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Catalogue, Sense, Special, name_words
from tailsieve.knowledge.tables.known import KnownFacts
from tailsieve.knowledge.tables.learned import read_learned
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.negation import denies_class
from tailsieve.knowledge.text.wordclasses import PERSONAL_PRONOUNS
from tailsieve.schemas.events import Candidate

ISA_ROW, NEGATED_ROW, UNKNOWN_ROW = -1, -2, -3
_ROW_OF = {Special.ISA: ISA_ROW, Special.NEGATED: NEGATED_ROW, Special.UNKNOWN: UNKNOWN_ROW}


class Resolved(NamedTuple):
    """A relation is a place among the snapshot's, or one of the codes above. `inverse` rows were turned."""

    subjects: list[str]
    objects: list[str]
    texts: list[str | None]
    relations: Array
    keys: Array
    inverse: Array

    def turned(self, rows: Array) -> "Resolved":
        """Only these rows, the other way round."""
        sides = pick(self.objects, rows), pick(self.subjects, rows)
        return Resolved(
            *sides, pick(self.texts, rows), self.relations[rows], self.keys[rows], ~self.inverse[rows]
        )


class Resolver:
    def __init__(self, snapshot: Snapshot) -> None:
        self.tables, self.learned = read_tables(snapshot), read_learned(snapshot)
        self._catalogue = Catalogue(each.relation for each in self.learned)
        self._places = {each.relation.name: place for place, each in enumerate(self.learned)}
        self._around = KnownFacts.open(snapshot).around
        self._keys = {each.relation.name: each.key for each in self.learned}
        self.classes = ClassNames(self.tables)

    def sense(self, candidate: Candidate) -> Sense | Special:
        if candidate.negated:
            return Special.NEGATED
        sense = self._catalogue.resolve(candidate.relation, candidate.object)
        if sense is Special.COPULA:
            return Special.ISA if self.classes.names_class(candidate.object) else Special.UNKNOWN
        return sense

    def resolve(self, candidates: Sequence[Candidate]) -> Resolved:
        count = len(candidates)
        columns = [each.subject for each in candidates], [each.object for each in candidates]
        resolved = Resolved(
            *columns,
            [each.sentence for each in candidates],
            np.full(count, ISA_ROW),
            np.zeros(count, np.uint64),
            np.zeros(count, bool),
        )
        typing = {
            name
            for name in {each.relation for each in candidates}
            if self._catalogue.senses(name) is Special.ISA
        }
        denied = set(filter(denies_class, set(resolved.objects)))
        for row, each in enumerate(candidates):
            if each.relation in typing and not each.negated and each.object not in denied:
                continue
            if isinstance(sense := self.sense(each), Special):
                resolved.relations[row] = _ROW_OF[sense]
                if sense is not Special.ISA:
                    resolved.keys[row] = word_key(f"{each.negated} {''.join(name_words(each.relation))}")
            else:
                resolved.relations[row], resolved.inverse[row] = (
                    self._places[sense.relation.name],
                    sense.inverse,
                )
                resolved.keys[row] = self._keys[sense.relation.name]
                if sense.inverse:
                    resolved.subjects[row], resolved.objects[row] = each.object, each.subject
        typed = np.flatnonzero(resolved.relations == ISA_ROW)
        given = pick(resolved.objects, typed)
        if (classes := self.classes.read(given)) is not given:
            for row, name in zip(typed.tolist(), classes, strict=True):
                resolved.objects[row] = name
        return resolved

    def facts(self, resolved: Resolved, passages: Passages) -> tuple[Facts, Findings]:
        """With what is plain before any stage has looked."""
        subjects, objects, texts, relations, keys, _ = resolved
        groups, found = [], Findings(len(subjects))
        for place in np.unique(relations[relations >= 0]).tolist():
            learned, rows = self.learned[place], np.flatnonzero(relations == place)
            groups.append(
                Group(
                    learned,
                    rows,
                    *read_pairs(
                        self.tables, self._around, learned, pick(subjects, rows), pick(objects, rows)
                    ),
                )
            )
            found.not_an_entity[rows] = [not each.keys for each in groups[-1].subjects]
            found.no_object[rows] = [not each.keys for each in groups[-1].objects]
        found.negated, found.unknown_relation = relations == NEGATED_ROW, relations == UNKNOWN_ROW
        for row in np.flatnonzero(
            found.unknown_relation
        ).tolist():  # No relation that is added later can mend these.
            subject = subjects[row].strip()
            found.not_an_entity[row] = subject.lower() in PERSONAL_PRONOUNS or subject in ("it", "It")
        return Facts(
            subjects, objects, texts, keys, np.flatnonzero(relations == ISA_ROW), groups, passages
        ), found
