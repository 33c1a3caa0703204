"""Looks a triple up among all the things of its names, and lists the readings that are left to weigh."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.tables.graph import (
    TAKES_THINGS,
    TAKES_VALUES,
    Nodes,
    UserGraph,
    name_keys,
    without_legal_form,
)
from tailsieve.knowledge.tables.graph_names import MOST_SENSES
from tailsieve.knowledge.tables.network import (
    FIRST_ROLE,
    MOST_ANCESTORS,
    Lists,
    Network,
    find_classes,
    length,
    place_in,
    values_of,
)
from tailsieve.knowledge.text.keys import Stems, find_all
from tailsieve.knowledge.text.quantities import QUANTITY, SAME, compare_quantities, read_value

# `subject` and `object` are rows of `Nodes.named`, or -1.
QUESTION = np.dtype(
    [
        ("subject", int),
        ("object", int),
        ("roles", int, MOST_SENSES),
        ("is_exact", bool),
        ("is_value", bool),
        ("value", QUANTITY),
    ],
    align=True,
)
# `is_crowded`: a name has more things than are weighed.
READING = np.dtype([("item", int), ("triple", int, 3), ("is_known", bool), ("is_crowded", bool)], align=True)
_NAMESAKES = 3


class _Graph(NamedTuple):
    network: Network
    named: Lists
    value_of: Array
    values: Array
    traits: Array


def _named(nodes: Nodes, names: list[str], stems: Stems) -> Array:
    places = find_all(nodes.keys, name_keys(names, stems))
    missed = np.flatnonzero(places < 0)
    places[missed] = find_all(
        nodes.keys, name_keys([without_legal_form(names[at]) for at in missed.tolist()], stems)
    )
    return places


def sole_nodes(nodes: Nodes, names: list[str], stems: Stems) -> Array:
    """The one thing that each name stands for. -1 if there is none, or several."""
    places, start = _named(nodes, names, stems), nodes.named.start
    is_sole = (places >= 0) & (start[places + 1] - start[places] == 1)
    places[is_sole] = nodes.named.ids[start[places[is_sole]]]
    return np.where(is_sole, places, -1)


def ask(
    graph: UserGraph, stems: Stems, subjects: list[str], roles: Array, objects: list[str], is_exact: Array
) -> Array:
    questions = np.zeros(len(subjects), QUESTION)
    questions["subject"], questions["object"] = np.split(_named(graph.nodes, subjects + objects, stems), 2)
    questions["roles"], questions["is_exact"] = roles, is_exact
    takes_values = ((graph.schema.traits[roles] & TAKES_VALUES > 0) & (roles >= 0)).any(axis=1)
    may_be_value = (questions["object"] < 0) | np.array([each[:1].isdigit() for each in objects])
    for item in np.flatnonzero(takes_values | (may_be_value & (roles[:, 0] >= FIRST_ROLE))).tolist():
        if value := read_value(objects[item].strip()):
            questions["is_value"][item], questions["value"][item] = True, value
    return questions


@large_kernel
def _known_object(graph: _Graph, question: Block, subject: int, role: int, classes: Array) -> int:
    network, named, objects = graph.network, graph.named, question["object"]
    if role < FIRST_ROLE:
        for at in range(find_classes(network, subject, classes) if objects >= 0 else 0):
            if place_in(named, objects, classes[at]) >= 0:
                return int(classes[at])
        return -1
    own, holders = values_of(network, subject, role), network.holders
    for at in range(named.start[objects], named.start[objects] + length(named, objects)):
        if place_in(holders, own, named.ids[at]) >= 0:
            return int(named.ids[at])
    for at in range(holders.start[own], holders.start[own] + length(holders, own) * question["is_value"]):
        place = graph.value_of[holders.ids[at]]
        if place >= 0 and compare_quantities(question["value"], graph.values[place]) == SAME:
            return int(holders.ids[at])
    return -1


@kernel
def _merit(network: Network, node: int, role: int) -> int:
    return (values_of(network, node, role) >= 0) * len(network.held.ids) + length(network.held, node)


@large_kernel
def _choose(graph: _Graph, name: int, role: int, out: Array) -> int:
    """The things of a name that are in the role, and then the best connected. With none, it gives -1."""
    count, out[0] = 0, -1
    for at in range(graph.named.start[name], graph.named.start[name] + length(graph.named, name)):
        node, place = graph.named.ids[at], count
        while place and _merit(graph.network, node, role) > _merit(graph.network, out[place - 1], role):
            out[place], place = out[place - 1], place - 1
        out[place], count = node, min(count + 1, _NAMESAKES)
    return max(count, 1)


@kernel
def fits_kind(traits: Array, question: Block, role: int) -> bool:
    """Whether the relation takes what the object is: a value or a thing."""
    is_thing = question["object"] >= 0 or not question["is_value"]
    return bool(traits[role] & (TAKES_VALUES * question["is_value"] | TAKES_THINGS * is_thing))


@kernel
def _put(
    reading: Block, item: int, subject: int, role: int, object: int, is_known: bool, is_crowded: bool
) -> None:
    reading["item"], reading["is_known"], reading["is_crowded"] = item, is_known, is_crowded
    reading["triple"][0], reading["triple"][1], reading["triple"][2] = subject, role, object


@large_kernel
def _look_up(graph: _Graph, question: Block, item: int, classes: Array, reading: Block) -> bool:
    named, subjects = graph.named, question["subject"]
    for role in question["roles"]:
        for at in range(named.start[subjects], named.start[subjects] + length(named, subjects) * (role >= 0)):
            object = _known_object(graph, question, int(named.ids[at]), role, classes)
            if object >= 0:
                _put(reading, item, named.ids[at], role, object, True, False)
                return True
    return False


@kernel
def _read(graph: _Graph, questions: Array, classes: Array, chosen: Array, out: Array) -> int:
    count = 0
    for item in range(len(questions)):
        question, fitting = questions[item], 0
        if _look_up(graph, question, item, classes, out[count]):
            count += 1
            continue
        for role in question["roles"]:
            fitting += role >= 0 and fits_kind(graph.traits, question, role)
        is_crowded = (
            max(length(graph.named, question["subject"]), length(graph.named, question["object"]))
            > _NAMESAKES
        )
        for role in question["roles"]:
            if role >= 0 and (not fitting or fits_kind(graph.traits, question, role)):
                objects = _choose(graph, question["object"], role ^ 1, chosen[1])
                for one in range(_choose(graph, question["subject"], role, chosen[0])):
                    for other in range(objects):
                        _put(out[count], item, chosen[0, one], role, chosen[1, other], False, is_crowded)
                        count += 1
    return count


def read_questions(graph: UserGraph, questions: Array) -> Array:
    """At least one `READING` for each, in order. A known fact has just the one. An unknown end is -1."""
    nodes = graph.nodes
    sizes = (
        nodes.named.start[questions[side] + 1] - nodes.named.start[questions[side]]
        for side in ("subject", "object")
    )
    most = np.prod(
        [(questions["roles"] >= 0).sum(axis=1), *(each.clip(1, _NAMESAKES) for each in sizes)], axis=0
    )
    own = _Graph(graph.network, nodes.named, nodes.value_of, nodes.values.view(QUANTITY), graph.schema.traits)
    room, out = np.empty((2, _NAMESAKES + 1), np.int64), np.empty(most.sum(), READING)
    return out[: _read(own, questions, np.empty(MOST_ANCESTORS, np.int64), room, out)]
