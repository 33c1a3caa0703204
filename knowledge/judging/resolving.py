"""From candidates to facts: each relation's name is resolved, and each pair put in its relation's order."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import read_pairs
from tailsieve.knowledge.evidence.interface import Asked, Facts, Findings, Group, pick
from tailsieve.knowledge.evidence.isa.naming import ClassNames
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Catalogue, Naming, Sense, Special, name_words
from tailsieve.knowledge.tables.graph import read_graph_relations
from tailsieve.knowledge.tables.graph_names import MOST_SENSES, RelationNames, Senses
from tailsieve.knowledge.tables.known import KnownFacts
from tailsieve.knowledge.tables.learned import read_learned
from tailsieve.knowledge.tables.network import FIRST_RELATION, FIRST_ROLE, KIND_OF
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import word_key
from tailsieve.knowledge.text.negation import denies_class
from tailsieve.knowledge.text.placeholders import is_placeholder, is_unfilled
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS, PERSONAL_PRONOUNS
from tailsieve.schemas.events import MENTIONED_WITH, Candidate, text_of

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
    asked: Asked | None = None

    def turned(self, rows: Array) -> "Resolved":
        """Only these rows, which have no texts, the other way round."""
        sides = pick(self.objects, rows), pick(self.subjects, rows)
        own = self.relations[rows], self.keys[rows], ~self.inverse[rows]
        return Resolved(*sides, (), [None] * len(rows), *own)


class _Meaning(NamedTuple):
    """What a relation's name comes to. `roles` are the graph's, for the pair once it is turned."""

    place: int
    is_inverse: bool
    key: int
    is_exact: bool
    roles: tuple[int, ...]


_MEANING = np.dtype([*zip(_Meaning._fields, (int, bool, np.uint64, bool, (int, MOST_SENSES)), strict=True)])
_GRAPH_NAMES = 8  # Of a relation's, that are looked for in a text.
_TYPING = Senses((2 * KIND_OF,), is_exact=True)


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
        self._keys = [each.key for each in self.learned]
        self.classes = ClassNames(self.tables)
        relations = read_graph_relations(snapshot)
        self._graph = RelationNames(relations, self._catalogue) if relations else None
        # With nothing but a graph, a built-in relation has no knowledge to add to the graph's.
        is_bare = all(source.kind in ("graph", "relations", "reader") for source in snapshot.manifest.sources)
        self._is_idle = np.array(
            [is_bare and Catalogue.is_built_in(each.relation) for each in self.learned] + [False]
        )
        self._meaning = lru_cache(maxsize=16384)(self._find_meaning)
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

    def known_names(self) -> dict[str, str]:
        """Every name of a binary relation, with the usual one."""
        declared = ([each.name, *each.aliases, *each.inverse_aliases] for each in self._catalogue.relations)
        loaded = (
            [*each.names, *each.inverse_names]
            for each in (self._graph.relations if self._graph else ())[FIRST_RELATION:]
        )
        return {name: names[0] for names in (*declared, *loaded) for name in names}

    def _find_meaning(self, name: str, place: int, is_inverse: bool, negated: bool | None) -> _Meaning:
        """From what the catalogue makes of the name, and then the graph."""
        key = self._keys[place] if place >= 0 else 0 if place == ISA_ROW else _undeclared_key(name, negated)
        roles, is_exact = Senses()
        if self._graph and not negated:
            is_typing = place == ISA_ROW or self._catalogue.senses(name) is Special.ISA
            roles, is_exact = _TYPING if is_typing else self._graph.senses(name)
            if roles and place < 0 and not is_typing:
                own, is_inverse = self._graph.relations[roles[0] // 2].names[0], bool(roles[0] % 2)
                place = ISA_ROW if roles[0] < FIRST_ROLE else self._places.get(own, UNKNOWN_ROW)
                key = (
                    self._keys[place] if place >= 0 else 0 if place == ISA_ROW else _undeclared_key(own, None)
                )
        turned = (*(role ^ is_inverse for role in roles), *[-1] * MOST_SENSES)
        return _Meaning(place, is_inverse, key, is_exact, turned[:MOST_SENSES])

    def _meaning_of(self, candidate: Candidate) -> _Meaning:
        if isinstance(sense := self.sense(candidate), Special):
            return self._meaning(candidate.relation, _ROW_OF[sense], False, candidate.negated or None)
        return self._meaning(candidate.relation, self._places[sense.relation.name], sense.inverse, None)

    def _meanings(self, candidates: Sequence[Candidate], objects: set[str]) -> Array:
        """Most names mean the same in every row, and are resolved once."""
        names = [each.relation for each in candidates]
        numbers = dict(zip(dict.fromkeys(names), count()))
        senses = {name: self._catalogue.senses(name) for name in numbers}
        varying = {
            name
            for name, own in senses.items()
            if own is Special.COPULA or (isinstance(own, list) and own[1:])
        }
        usual = np.array([self._meaning_of(Candidate("-", name, "-")) for name in numbers], _MEANING)
        meanings: Array = (
            usual.take(np.fromiter(map(numbers.__getitem__, names), int, len(names)))
            if len(usual) > 1
            else usual.repeat(len(names))
        )
        denied = set(filter(denies_class, objects))
        rows = [
            row
            for row, each in enumerate(candidates)
            if each.negated or each.relation in varying or each.object in denied
        ]
        meanings[rows] = np.array([self._meaning_of(candidates[row]) for row in rows], _MEANING)
        return meanings

    def resolve(self, candidates: Sequence[Candidate]) -> Resolved:
        subjects, objects = [each.subject for each in candidates], [each.object for each in candidates]
        meanings, asked = self._meanings(candidates, distinct := set(objects)), None
        for row in np.flatnonzero(meanings["is_inverse"]).tolist():
            subjects[row], objects[row] = objects[row], subjects[row]
        if self._graph:
            rows = np.flatnonzero(meanings["roles"][:, 0] >= 0)
            ends = (list(pick(column, rows)) for column in (subjects, objects))
            asked = Asked(rows, next(ends), next(ends), meanings["roles"][rows], meanings["is_exact"][rows])
        texts = [(each.sentence or each.source_text) and text_of(each) for each in candidates]
        resolved = Resolved(
            subjects,
            objects,
            candidates,
            texts,
            meanings["place"],
            meanings["key"],
            meanings["is_inverse"],
            asked,
        )
        typed = np.flatnonzero(resolved.relations == ISA_ROW)
        is_whole = len(typed) == len(objects) and not resolved.inverse.any()
        if spelt := self.classes.respelt(distinct if is_whole else set(pick(objects, typed))):
            for row in compress(typed.tolist(), map(spelt.__contains__, pick(objects, typed))):
                objects[row] = spelt[objects[row]]
        return resolved

    def _find_naming(self, name: str, place: int, is_inverse: bool, role: int) -> Naming:
        """The candidate's own name for the relation comes first, so that declaring it only adds others."""
        if place == ISA_ROW:
            return Naming((("is a", False),))
        sides: list[tuple[Sequence[str], bool]] = []
        relation = self.learned[place].relation if place >= 0 else None
        if relation:
            sides += [((relation.name, *relation.aliases), False), (relation.inverse_aliases, True)]
        if self._graph and role >= 0:
            own = self._graph.relations[role // 2]
            sides += [
                (own.names[:_GRAPH_NAMES], role % 2 == 1),
                (own.inverse_names[:_GRAPH_NAMES], role % 2 == 0),
            ]
        worded = ((each, turn) for names, turn in sides for each in names if not re.search(r"\d|://", each))
        return Naming(
            tuple(dict.fromkeys([(name, is_inverse), *worded])), bool(relation and relation.symmetric)
        )

    def facts(self, resolved: Resolved) -> tuple[Facts, Findings]:
        """With what is plain before any stage has looked."""
        subjects, objects, candidates, texts, relations, keys, inverse, asked = resolved
        roles = np.full(len(subjects), -1)
        if asked:
            roles[asked.rows] = asked.roles[:, 0]
        is_idle = (roles >= 0) & self._is_idle[relations.clip(-1)]
        groups, found = [], Findings(len(subjects))
        for place in sorted(set(relations[(relations >= 0) & ~is_idle].tolist())):
            learned, rows = self.learned[place], np.flatnonzero((relations == place) & ~is_idle)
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
        found.negated, found.unknown_relation = relations == NEGATED_ROW, (relations == UNKNOWN_ROW) | is_idle
        found.is_typed = relations == ISA_ROW
        found.is_unnamed = keys == np.uint64(_undeclared_key(MENTIONED_WITH, None))
        with_text = np.flatnonzero(list(map(bool, texts)) & ~found.negated if any(texts) else ())
        found.chunked[with_text] = [texts[row] is not candidates[row].sentence for row in with_text.tolist()]
        is_checked = ~found.is_typed & ~found.negated
        is_checked[with_text] = True
        _find_empty_terms(resolved, np.flatnonzero(is_checked), found)
        names = (candidates[row].relation for row in with_text.tolist())
        namings = list(
            map(self._naming, names, *(each[with_text].tolist() for each in (relations, inverse, roles)))
        )
        return Facts(
            subjects, objects, texts, keys, np.flatnonzero(found.is_typed), groups, with_text, namings, asked
        ), found


def _find_empty_terms(resolved: Resolved, rows: Array, found: Findings) -> None:
    """Pronouns and placeholders, which no relation that is declared later can mend."""
    columns = (pick(column, rows) for column in (resolved.subjects, resolved.objects, resolved.texts))
    for row, subject, object, text in zip(rows.tolist(), *columns, strict=True):
        if is_placeholder(object, text) or (text and not found.is_typed[row] and is_unfilled(object, text)):
            found.no_object[row] = True
        if text and is_placeholder(subject, text):
            found.not_an_entity[row] = True
        elif _is_pronoun(subject):
            is_quoted = text and re.search(rf"\b{subject.strip()}\b", text, re.IGNORECASE)
            (found.by_pronoun if is_quoted else found.not_an_entity)[row] = True
