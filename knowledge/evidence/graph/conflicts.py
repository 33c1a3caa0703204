"""What in a graph speaks against one reading of a triple."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.graph.likeness import count_at
from tailsieve.knowledge.evidence.graph.paths import MOST_PATHS, PATH, PATHS, find_paths
from tailsieve.knowledge.evidence.graph.readings import fits_kind
from tailsieve.knowledge.tables.graph import DECLARED_SINGLE, ONE_WAY, SINGLE, Schema, UserGraph, edge_key
from tailsieve.knowledge.tables.network import (
    FIRST_ROLE,
    MOST_ANCESTORS,
    Network,
    attribute_of,
    find_classes,
    has_edge,
    is_among,
    length,
    place_in,
    values_of,
)
from tailsieve.knowledge.tables.thesaurus import Keyed
from tailsieve.knowledge.text.dates import YEAR
from tailsieve.knowledge.text.keys import find
from tailsieve.knowledge.text.quantities import DATE, PLAIN, QUANTITY, compare_quantities

# `mirrored` is no conflict: the graph has the other order, of a relation that may hold both ways.
CONFLICTS = (
    "turned",
    "rival",
    "declared_rival",
    "disjoint",
    "misfit_subject",
    "misfit_object",
    "out_of_range",
)
CONFLICT = np.dtype([(name, bool) for name in (*CONFLICTS, "mirrored")])
_MOST_RIVALS = 8


class _Graph(NamedTuple):
    network: Network
    schema: Schema
    usage: Keyed
    value_of: Array
    values: Array


class _Room(NamedTuple):
    own: Array
    others: Array
    paths: Array
    spare: Array


@large_kernel
def _excludes(graph: _Graph, count: int, wanted: int, room: _Room) -> bool:
    """Whether one of the first of `room.own` is declared disjoint with the class, or with one above it."""
    for above in range(
        -1, find_classes(graph.network, wanted, room.others) if len(graph.schema.disjoint.ids) else -1
    ):
        for at in range(count):
            if (
                place_in(graph.schema.disjoint, wanted if above < 0 else room.others[above], room.own[at])
                >= 0
            ):
                return True
    return False


@large_kernel
def _is_misfit(graph: _Graph, node: int, role: int, room: _Room) -> bool:
    """Whether its classes are none of the declared, nor above one, and are disjoint or never so used."""
    network, declared = graph.network, graph.schema.classes
    count = find_classes(network, node, room.own) if node >= 0 and length(declared, role) else 0
    is_used, is_excluded = False, True
    for at in range(declared.start[role], declared.start[role + 1] if count else 0):
        wanted = int(declared.ids[at])
        if is_among(room.own, count, wanted):
            return False
        is_used |= is_among(room.others, find_classes(network, wanted, room.others), room.own[0])
        is_excluded &= _excludes(graph, count, wanted, room)
    for typing in range(0, FIRST_ROLE if count else 0, 2):
        own = values_of(network, node, typing)
        for at in range(
            network.holders.start[own], network.holders.start[own] + length(network.holders, own)
        ):
            kind = attribute_of(network, typing, network.holders.ids[at])
            is_used |= count_at(graph.usage, edge_key(role, kind, 0)) > 0
    return count > 0 and (is_excluded or not is_used)


@large_kernel
def _lies_along(network: Network, one: int, other: int, room: _Room) -> bool:
    """Whether a step or two, all one way, lead from one to the other: Ulm is no rival to Germany."""
    for at in range(find_paths(network, one, -1, other, room.paths, room.spare[0])):
        path = room.paths[at]
        if path["second"] < 0 or (path["first"] % 2 == path["second"] % 2 and path["first"] >= FIRST_ROLE):
            return True
    return False


@kernel
def _is_other_value(given: Block, found: Block) -> bool:
    """With a unit on one side alone, the two may be the same."""
    are_alike = (
        given["dimension"] == found["dimension"] or max(given["dimension"], found["dimension"]) == DATE
    )
    return bool(are_alike and compare_quantities(given, found) == 0)


@large_kernel
def _has_rival(graph: _Graph, question: Block, node: int, role: int, partner: int, room: _Room) -> bool:
    """Whether a role that takes one value has another now."""
    holders, own, found = graph.network.holders, values_of(graph.network, node, role), False
    count = min(length(holders, own), _MOST_RIVALS) if graph.schema.traits[role] & SINGLE else 0
    for at in range(holders.start[own], holders.start[own] + count):
        other = int(holders.ids[at])
        if find(graph.schema.ended, edge_key(node, role, other)) >= 0:
            continue
        if graph.value_of[other] >= 0:
            is_other = question["is_value"] and _is_other_value(
                question["value"], graph.values[graph.value_of[other]]
            )
        else:
            is_declared = graph.schema.traits[role] & DECLARED_SINGLE != 0
            is_other = partner >= 0 and (is_declared or not _lies_along(graph.network, other, partner, room))
        if not is_other:
            return False
        found = True
    return found


@kernel
def _is_beyond(bounds: Array, value: Block) -> bool:
    dimension, outside = value["dimension"], True
    for reading in (value["value"], value["other"]):
        size = reading // YEAR if dimension == DATE else reading * value["factor"]
        outside &= not bounds[0] <= size <= bounds[1] and (dimension != DATE or size > 0)
    return bool(outside and (dimension == bounds[2] or (dimension == PLAIN and bounds[2] == DATE)))


@kernel
def _find(graph: _Graph, questions: Array, readings: Array, room: _Room, out: Array) -> None:
    network, traits = graph.network, graph.schema.traits
    for at in range(len(readings)):
        question, triple, found = questions[readings[at]["item"]], readings[at]["triple"], out[at]
        subject, role, object = triple[0], triple[1], triple[2]
        if readings[at]["is_known"] or readings[at]["is_crowded"]:
            continue
        if role < FIRST_ROLE:
            if min(subject, object) >= 0 and subject != object:
                found.turned = is_among(room.own, find_classes(network, object, room.own), subject)
                count = find_classes(network, subject, room.own[:-1])
                room.own[count] = subject
                found.disjoint = _excludes(graph, count + 1, object, room)
            continue
        found.mirrored = has_edge(network, object, role, subject)
        found.turned = found.mirrored and traits[role] & ONE_WAY != 0
        for node, side, partner in ((subject, role, object), (object, role ^ 1, subject)):
            if _has_rival(graph, question, node, side, partner, room):
                found.rival = True
                found.declared_rival |= traits[side] & DECLARED_SINGLE != 0
        found.misfit_subject = _is_misfit(graph, subject, role, room)
        is_other_kind = question["is_exact"] and object >= 0 and not fits_kind(traits, question, role)
        found.misfit_object = is_other_kind or _is_misfit(graph, object, role ^ 1, room)
        found.out_of_range = (
            question["is_value"]
            and object < 0
            and _is_beyond(graph.schema.bounds[role // 2], question["value"])
        )


def find_conflicts(graph: UserGraph, questions: Array, readings: Array) -> Array:
    nodes, out = graph.nodes, np.zeros(len(readings), CONFLICT)
    own = _Graph(graph.network, graph.schema, graph.counts.usage, nodes.value_of, nodes.values.view(QUANTITY))
    classes = np.empty((2, MOST_ANCESTORS), np.int64)
    _find(
        own,
        questions,
        readings,
        _Room(classes[0], classes[1], np.zeros(MOST_PATHS, PATH), np.zeros(1, PATHS)),
        out,
    )
    return out
