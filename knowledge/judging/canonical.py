"""A fact under the snapshot's own names, so that its spellings reach the user's store as one."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.arguments import Argument
from tailsieve.knowledge.evidence.graph.readings import sole_nodes
from tailsieve.knowledge.evidence.interface import Facts, Findings, Group, pick
from tailsieve.knowledge.judging.verdicts import Verdicts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import stored_name
from tailsieve.knowledge.tables.graph import GRAPH, SYMMETRIC, read_graph_relations
from tailsieve.knowledge.tables.known import KnownFacts
from tailsieve.knowledge.tables.network import FIRST_RELATION, FIRST_ROLE
from tailsieve.knowledge.tables.terms import GLOSSARY, Trait, read_tables
from tailsieve.knowledge.tables.texts import Texts
from tailsieve.knowledge.tables.vectors import HALF
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.values import Names
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.events import Candidate, Canonical

_WORD = re.compile(r"[\w']+")
_NUMERALS = {
    "x" * tens + units
    for tens in range(3)
    for units in ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
}
_UNTITLED = frozenset((*_NUMERALS, *CLOSED_WORDS))
_NEARLY_ALWAYS = 204  # A stored share: four fifths, which is what a word has if nothing is known of it.


def _put(verdicts: Verdicts, rows: Array, facts: Iterable[Canonical]) -> None:
    verdicts.canonical[rows] = np.fromiter(facts, object, len(rows))


def _capitalised(word: re.Match[str]) -> str:
    if word.start() and word[0] in _UNTITLED:
        return word[0].upper() if word[0] in _NUMERALS else word[0]
    return word[0].capitalize()


@lru_cache(maxsize=65536)
def _titled(name: str) -> str:
    return _WORD.sub(_capitalised, name)


def _or_given(names: list[str], given: Sequence[str], rows: Array) -> list[str]:
    if "" not in names:
        return names
    return [name or given[row].strip() for name, row in zip(names, rows.tolist(), strict=True)]


class CanonicalNames:
    """A name that the snapshot lacks stays as it was given."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._tables, self._graph, relations = (
            read_tables(snapshot),
            GRAPH.open(snapshot),
            read_graph_relations(snapshot),
        )
        self._known = KnownFacts.open(snapshot)
        glossary = GLOSSARY.open(snapshot)
        self._spellings = glossary and Texts(glossary.name_start, glossary.name_bytes)
        self._relations = np.array(
            [("isA", None)] * FIRST_RELATION
            + [(each.names[0], each.iri) for each in relations[FIRST_RELATION:]],
            object,
        )

    def fill(
        self, candidates: Sequence[Candidate], facts: Facts, found: Findings, verdicts: Verdicts
    ) -> None:
        """For every fact of a graph's relation, and for accepted facts of which it knows a part."""
        is_left = verdicts.decided("accept") & ~found.by_graph & ~found.in_graph
        if len(rows := np.flatnonzero(found.is_typed & is_left)):
            self._fill_typed(facts, found, rows, verdicts)
        for group in facts.groups:
            if is_left[group.rows].any():
                self._fill_pairs(group, np.flatnonzero(is_left[group.rows]), verdicts)
        if self._graph and len(rows := np.flatnonzero(found.unknown_relation & is_left)):
            self._fill_ends(pick(list(candidates), rows), rows, verdicts)
        if facts.asked:
            is_met = (found.nodes[:, 0] >= 0) & (found.nodes[:, 1] < FIRST_ROLE) & is_left
            self._fill_from_graph(
                facts, found, np.flatnonzero(found.by_graph | found.in_graph | is_met), verdicts
            )

    def _spelt(self, terms: Array, given: Sequence[str], rows: Array, are_names: Array | bool) -> list[str]:
        """The snapshot has one spelling for "turkey" and "Turkey", so a name gets its capitals back."""
        names = self._spellings.pick(terms) if self._spellings else [""] * len(terms)
        are_names = are_names | (self._tables.traits[terms, Trait.NAME] > _NEARLY_ALWAYS)
        for at in np.flatnonzero(are_names & (terms >= 0)).tolist():
            if (name := names[at]).islower():
                names[at] = name.title() if name.isalpha() else _titled(name)
        return _or_given(names, given, rows)

    def _terms(self, names: Sequence[str]) -> Array:
        return find_all(self._tables.terms, term_keys(names, self._tables.stems))

    def _fill_typed(self, facts: Facts, found: Findings, rows: Array, verdicts: Verdicts) -> None:
        entities, classes = found.terms[rows].T
        are_names = (classes >= 0) & (self._tables.traits[classes, Trait.MEMBER_NAMES] >= HALF)
        names = (
            self._spelt(entities, facts.subjects, rows, are_names),
            ["isA"] * len(rows),
            self._spelt(classes, facts.objects, rows, False),
        )
        _put(verdicts, rows, map(Canonical, *names))

    def _known_as(self, relation: int, own: Argument, other: Argument, is_object: bool) -> str | None:
        """A known fact has the usual name for all of a thing's others."""
        partners = self._known.partners(relation, other.keys, is_subject=is_object)
        return next((fact.names[0] for fact in partners if not set(own.keys).isdisjoint(fact.keys)), None)

    def _fill_pairs(self, group: Group, items: Array, verdicts: Verdicts) -> None:
        learned, relation, ends = group.learned, group.learned.relation, []
        for arguments, is_common in (
            (group.subjects, learned.common_subjects),
            (group.objects, learned.common_objects),
        ):
            given = [each.text for each in pick(arguments, items)]
            ends.append(
                self._spelt(
                    self._terms(given),
                    given,
                    np.arange(len(given)),
                    not is_common and bool(learned.seeds.get("given")),
                )
            )
        sides = [0, 1] if relation.inverse_single_valued else [1] if isinstance(relation.value, Names) else []
        for at, pair in enumerate(zip(pick(group.subjects, items), pick(group.objects, items), strict=True)):
            for side in sides:
                ends[side][at] = (
                    self._known_as(learned.key, pair[side], pair[1 - side], bool(side)) or ends[side][at]
                )
        if not isinstance(relation.value, Names):
            ends[1] = [
                (each.readable and len(each.keys) == 1 and relation.value.spell(each.keys[0])) or each.text
                for each in pick(group.objects, items)
            ]
        pairs = (sorted(pair) if relation.symmetric else pair for pair in zip(*ends, strict=True))
        _put(verdicts, group.rows[items], (Canonical(one, relation.name, other) for one, other in pairs))

    def _nodes(self, own: Array, given: Sequence[str], rows: Array) -> tuple[list[str], list[str | None]]:
        """Their names and IRIs."""
        assert self._graph
        nodes = self._graph.nodes
        iris = nodes.iris.pick(own) if len(nodes.iris.data) else [""] * len(own)
        return _or_given(nodes.names.pick(own), given, rows), [each or None for each in iris]

    def _fill_ends(self, candidates: list[Candidate], rows: Array, verdicts: Verdicts) -> None:
        """A relation that the graph lacks may still link its things."""
        assert self._graph
        given = [each.subject for each in candidates] + [each.object for each in candidates]
        own, size = sole_nodes(self._graph.nodes, given, self._tables.stems), len(rows)
        names, iris = self._nodes(own, given, np.arange(len(own)))
        for at in np.flatnonzero(np.maximum(own[:size], own[size:]) >= 0).tolist():
            relation, other = stored_name(candidates[at].relation), size + at
            verdicts.canonical[rows[at]] = Canonical(
                names[at], relation, names[other], iris[at], None, iris[other]
            )

    def _fill_from_graph(self, facts: Facts, found: Findings, rows: Array, verdicts: Verdicts) -> None:
        assert self._graph and facts.asked
        subjects, roles, objects = found.nodes[rows].T
        items, names, iris = (
            np.searchsorted(facts.asked.rows, rows),
            np.empty((2, len(rows)), object),
            np.empty((2, len(rows)), object),
        )
        for side, (own, given) in enumerate(
            ((subjects, facts.asked.subjects), (objects, facts.asked.objects))
        ):
            names[side], iris[side] = self._nodes(own, given, items)
        is_turned, is_either = roles % 2 == 1, self._graph.schema.traits[roles] & SYMMETRIC > 0
        is_turned[is_either] = names[0, is_either] > names[1, is_either]
        names, iris = (np.where(is_turned, each[::-1], each).tolist() for each in (names, iris))
        relations, relation_iris = self._relations[roles // 2].T.tolist()
        _put(verdicts, rows, map(Canonical, names[0], relations, names[1], iris[0], relation_iris, iris[1]))
