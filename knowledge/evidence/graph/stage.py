"""The stage that sets a triple against the user's graph."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.graph.conflicts import CONFLICT, CONFLICTS, find_conflicts
from tailsieve.knowledge.evidence.graph.features import TREES_UNIT, TRIPLE, is_informed, measure_triples
from tailsieve.knowledge.evidence.graph.likeness import NO_SHARE
from tailsieve.knowledge.evidence.graph.readings import ask, read_questions
from tailsieve.knowledge.evidence.graph.reasons import describe
from tailsieve.knowledge.evidence.interface import SHOWN, Explained, Facts, Features, Findings, Layouts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.graph import GRAPH, GraphRelation, UserGraph, read_graph_relations
from tailsieve.knowledge.tables.network import FIRST_ROLE
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import Stems, chain_all

_NEVER_BELOW = 1e3  # Log-odds. A reading with a conflict comes after all that have none.


def relation_keys(roles: Array) -> Array:
    """Those that choose a classifier's weights."""
    numbers = (roles // 2).astype(np.uint64)
    return np.repeat(chain_all(numbers, numbers)[:, None], 2, axis=1)


def is_alien(side: Array) -> Array:
    """Whether a node has classes, of which no member is in this role."""
    return np.asarray((side["typed"] > 0) & (side["class_fit"] <= NO_SHARE))


@dataclass(frozen=True)
class GraphStage:
    classifiers: ClassVar[Layouts] = {"graph": TRIPLE}
    text_cost: ClassVar[int] = 0
    graph: UserGraph
    relations: list[GraphRelation]
    stems: Stems

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        graph = GRAPH.open(snapshot)
        return graph and cls(graph, read_graph_relations(snapshot), read_tables(snapshot).stems)

    def assess(self, facts: Facts, found: Findings) -> None:
        """A candidate holds if it holds for any of the things of its names, so its best reading stands."""
        if not (asked := facts.asked) or not len(rows := asked.rows):
            return
        questions = ask(self.graph, self.stems, asked.subjects, asked.roles, asked.objects, asked.is_exact)
        readings = read_questions(self.graph, questions)
        conflicts, triples = find_conflicts(self.graph, questions, readings), readings["triple"]
        is_measured = (triples[:, 1] >= FIRST_ROLE) & ~readings["is_known"]
        is_measured &= (triples[:, 2] >= 0) | (
            (triples[:, 0] >= 0) & ~questions["is_value"][readings["item"]]
        )
        own = triples[is_measured]
        own[own < 0] = len(self.graph.nodes.value_of)
        features = measure_triples(self.graph, np.where(own[:, 1:2] % 2, own[:, ::-1] ^ [0, 1, 0], own))
        odds, places = np.zeros(len(readings)), is_measured.cumsum() - 1
        odds[is_measured] = as_blocks(features, TRIPLE)["trees"] * TREES_UNIT
        best = np.arange(len(rows))
        if len(readings) > len(rows):
            has_conflict = np.any([conflicts[name] for name in CONFLICTS], axis=0)
            order = np.lexsort((has_conflict * _NEVER_BELOW - odds, readings["item"]))
            best = order[np.diff(readings["item"][order], prepend=-1) > 0]
        found.nodes[rows], found.in_graph[rows] = triples[best], readings["is_known"][best]
        found.is_crowded[rows], found.by_graph[rows] = (
            readings["is_crowded"][best],
            triples[best, 1] >= FIRST_ROLE,
        )
        found.known |= found.in_graph
        for name in CONFLICT.names or ():
            getattr(found, f"graph_{name}")[rows] = conflicts[name][best]
        kept = is_measured[best]
        rows, best = rows[kept], best[kept]
        features, is_turned = features[places[best]], triples[best, 1] % 2 == 1
        sides = [is_alien(as_blocks(features, TRIPLE)[side]) for side in ("subject", "object")]
        found.measured[rows], found.informed[rows] = True, is_informed(features)
        found.alien_subject[rows], found.alien_object[rows] = np.where(is_turned, sides[::-1], sides)
        as_blocks(found.shown, SHOWN)["graph"][rows] = 1 / (1 + np.exp(-odds[best]))
        found.features["graph"] = Features(rows, relation_keys(triples[best, 1]), features)

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return describe(self.graph, self.relations, found) if found.nodes[0, 1] >= 0 else {}
