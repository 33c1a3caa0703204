"""A graph's evidence on one triple, in words."""

from collections.abc import Sequence

import numpy as np

from tailsieve.knowledge.evidence.graph.likeness import MOST_COMPARED, SIDE, measure_side
from tailsieve.knowledge.evidence.graph.paths import MOST_PATHS, PATH, PATHS, find_paths, rule_of
from tailsieve.knowledge.evidence.interface import MOST_EXPLAINED, Explained, Findings
from tailsieve.knowledge.tables.graph import GraphRelation, UserGraph
from tailsieve.knowledge.tables.graph_names import spell_path
from tailsieve.knowledge.tables.network import (
    FIRST_ROLE,
    MOST_ANCESTORS,
    find_classes,
    holders_of,
    length,
    values_of,
)

_SHOWN = 3
_CONFLICTS = {
    "graph_turned": "The graph has it the other way round",
    "graph_rival": "The relation takes one value, and the graph has another",
    "graph_disjoint": "The subject is of a class that is declared disjoint with this one",
    "graph_misfit_subject": "The subject is not of the kind that the relation takes",
    "graph_misfit_object": "The object is not of the kind that the relation takes",
    "graph_out_of_range": "The value is far outside those that the relation has",
    "alien_subject": "Nothing else of the subject's classes is a subject of this relation",
    "alien_object": "Nothing else of the object's classes is an object of this relation",
}


def _names(graph: UserGraph, *nodes: int) -> list[str]:
    return graph.nodes.names.pick(np.array(nodes, np.int64))


def partners_of(graph: UserGraph, node: int, role: int) -> list[str]:
    own = values_of(graph.network, node, role)
    return _names(graph, *holders_of(graph.network, np.array([own] * (own >= 0), int))[0][:MOST_EXPLAINED])


def _classes(graph: UserGraph, node: int) -> list[str]:
    out = np.empty(MOST_ANCESTORS, np.int64)
    return (
        _names(graph, *out[: min(find_classes(graph.network, node, out), MOST_EXPLAINED)])
        if node >= 0
        else []
    )


def _by(graph: UserGraph, node: int) -> str:
    return f" (by way of {_names(graph, node)[0]})" if node >= 0 else ""


def _rules(
    graph: UserGraph, relations: Sequence[GraphRelation], subject: int, role: int, object: int
) -> list[str]:
    paths = np.zeros(MOST_PATHS, PATH)
    count = find_paths(graph.network, subject, role, object, paths, np.zeros(1, PATHS)[0])
    scored = [(rule_of(graph.counts, role, path[0], path[1], 0)[0], path) for path in paths[:count].tolist()]
    return [
        f"{spell_path(relations, first, second)}{_by(graph, via)}: {confidence:.0%}"
        for confidence, (first, second, _, via) in sorted(scored, reverse=True)[:_SHOWN]
        if confidence
    ]


def _alike(
    graph: UserGraph, relations: Sequence[GraphRelation], subject: int, role: int, object: int
) -> list[str]:
    network, room = graph.network, np.zeros((2, MOST_COMPARED), np.int64)
    measure_side(network, graph.counts, subject, role, object, False, room, np.zeros(1, SIDE)[0])
    shared = [(both, length(network.holders, each) - 1, each) for each, both in room.T.tolist() if both]
    return [
        f"{both} of the {others} others with {spell_path(relations, network.role[each])}: "
        f"{_names(graph, network.end[each])[0]}"
        for both, others, each in sorted(shared, key=lambda row: -row[0] / (row[1] + 2))[:_SHOWN]
    ]


def describe(graph: UserGraph, relations: Sequence[GraphRelation], found: Findings) -> Explained:
    subject, role, object = found.nodes[0].tolist()
    ends = [name or "(not in the graph)" for name in _names(graph, subject, object)]
    shown = {
        "In the graph, read as": [f"{ends[0]} | {spell_path(relations, role)} | {ends[1]}"],
        "Conflict": [text for name, text in _CONFLICTS.items() if getattr(found, name)[0]],
        "The subject's classes in the graph": _classes(graph, subject),
    }
    if role >= FIRST_ROLE:
        shown["The object's classes in the graph"] = _classes(graph, object)
        shown["The subject's objects in the graph"] = partners_of(graph, subject, role)
        shown["The object's subjects in the graph"] = partners_of(graph, object, role ^ 1)
        shown["The relation's least and greatest"] = relations[role // 2].values
    if found.informed[0]:
        triple = (object, role ^ 1, subject) if role % 2 else (subject, role, object)
        shown["Rules"], shown["It holds for"] = (
            _rules(graph, relations, *triple),
            _alike(graph, relations, *triple),
        )
    return {heading: items for heading, items in shown.items() if items}
