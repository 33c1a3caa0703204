"""From candidates to facts: each relation's name is resolved, and each pair put in its relation's order."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import read_pairs
from tailsieve.knowledge.evidence.interface import Facts, Findings, Group, pick
from tailsieve.knowledge.evidence.isa.naming import ClassNames
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Catalogue, Naming, Sense, Special, name_words
from tailsieve.knowledge.tables.known import KnownFacts
from tailsieve.knowledge.tables.learned import read_learned
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.negation import denies_class
from tailsieve.knowledge.text.placeholders import is_placeholder
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS, PERSONAL_PRONOUNS
from tailsieve.schemas.events import Candidate, text_of

ISA_ROW, NEGATED_ROW, UNKNOWN_ROW = -1, -2, -3
_ROW_OF = {Special.ISA: ISA_ROW, Special.NEGATED: NEGATED_ROW, Special.UNKNOWN: UNKNOWN_ROW}


class Resolved(NamedTuple):
    """A relation is a place among the snapshot's, or one of the codes above. `inverse` rows were turned."""

    subjects: list[str]
    objects: list[str]
    candidates: Sequence[Candidate]
    texts: list[str | None]
    relations: Array
    keys: Array
    inverse: Array

    def turned(self, rows: Array) -> "Resolved":
        """Only these rows, which have no texts, the other way round."""
        sides = pick(self.objects, rows), pick(self.subjects, rows)
        own = self.relations[rows], self.keys[rows], ~self.inverse[rows]
        return Resolved(*sides, (), [None] * len(rows), *own)


@lru_cache(maxsize=16384)
def _undeclared_key(name: str, negated: bool | None) -> int:
    return word_key(f"{negated} {''.join(name_words(name))}")


def _is_pronoun(subject: str) -> bool:
    return (bare := subject.strip()).lower() in PERSONAL_PRONOUNS or bare in ("it", "It")


class Resolver:
    def __init__(self, snapshot: Snapshot) -> None:
        self.tables, self.learned = read_tables(snapshot), read_learned(snapshot)
        self._catalogue = Catalogue(each.relation for each in self.learned)
        self._places = {each.relation.name: place for place, each in enumerate(self.learned)}
        self._around = KnownFacts.open(snapshot).around
        self._keys = {each.relation.name: each.key for each in self.learned}
        self.classes = ClassNames(self.tables)
        self._naming = lru_cache(maxsize=16384)(self._find_naming)

    def sense(self, candidate: Candidate) -> Sense | Special:
        if candidate.negated:
            return Special.NEGATED
        sense = self._catalogue.resolve(candidate.relation, candidate.object)
        if sense is Special.COPULA:
            # In "the capital of Peru is Lima", a text can tell what a taxonomy cannot.
            is_phrase = text_of(candidate) and not CLOSED_WORDS.keys().isdisjoint(
                candidate.subject.lower().split()[1:]
            )
            return (
                Special.ISA
                if self.classes.names_class(candidate.object) and not is_phrase
                else Special.UNKNOWN
            )
        return sense

    def resolve(self, candidates: Sequence[Candidate]) -> Resolved:
        count = len(candidates)
        columns = [each.subject for each in candidates], [each.object for each in candidates]
        resolved = Resolved(
            *columns,
            candidates,
            [(each.sentence or each.source_text) and text_of(each) for each in candidates],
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
                    resolved.keys[row] = _undeclared_key(each.relation, each.negated)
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

    def _find_naming(self, name: str, place: int, is_inverse: bool) -> Naming:
        """The candidate's own name for the relation comes first, so that declaring it only adds others."""
        if place < 0:
            return Naming((("is a" if place == ISA_ROW else name, False),))
        relation = self.learned[place].relation
        others = (
            *((alias, False) for alias in (relation.name, *relation.aliases)),
            *((alias, True) for alias in relation.inverse_aliases),
        )
        worded = (each for each in others if not any(map(str.isdigit, each[0])))
        return Naming(tuple(dict.fromkeys([(name, is_inverse), *worded])), relation.symmetric)

    def facts(self, resolved: Resolved) -> tuple[Facts, Findings]:
        """With what is plain before any stage has looked."""
        subjects, objects, candidates, texts, relations, keys, inverse = resolved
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
        found.is_typed = relations == ISA_ROW
        with_text = np.flatnonzero(list(map(bool, texts)) & ~found.negated if any(texts) else ())
        found.chunked[with_text] = [texts[row] is not candidates[row].sentence for row in with_text.tolist()]
        is_checked = ~found.is_typed & ~found.negated
        is_checked[with_text] = True
        _find_empty_terms(resolved, np.flatnonzero(is_checked), found)
        names = (candidates[row].relation for row in with_text.tolist())
        namings = list(map(self._naming, names, relations[with_text].tolist(), inverse[with_text].tolist()))
        return Facts(
            subjects, objects, texts, keys, np.flatnonzero(found.is_typed), groups, with_text, namings
        ), found


def _find_empty_terms(resolved: Resolved, rows: Array, found: Findings) -> None:
    """Pronouns and placeholders, which no relation that is declared later can mend."""
    columns = (pick(column, rows) for column in (resolved.subjects, resolved.objects, resolved.texts))
    for row, subject, object, text in zip(rows.tolist(), *columns, strict=True):
        if is_placeholder(object, text):
            found.no_object[row] = True
        if text and is_placeholder(subject, text):
            found.not_an_entity[row] = True
        elif _is_pronoun(subject):
            is_quoted = text and re.search(rf"\b{subject.strip()}\b", text, re.IGNORECASE)
            (found.by_pronoun if is_quoted else found.not_an_entity)[row] = True
