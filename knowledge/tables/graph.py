"""What a snapshot holds of a user's graph: its nodes and edges, and what the build learnt of them."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.store import Arrays, Draft, RecordTable, Snapshot
from tailsieve.knowledge.tables.network import Lists, Network
from tailsieve.knowledge.tables.texts import Texts
from tailsieve.knowledge.tables.thesaurus import Keyed
from tailsieve.knowledge.tables.trees import Trees
from tailsieve.knowledge.text.keys import KeyIndex, Stems, chain, term_keys, word_key
from tailsieve.knowledge.text.wordclasses import LEGAL_FORMS

# What is known of a role, as bits.
# A `MUTUAL` relation is stored both ways round, and a `SYMMETRIC` one nearly always is.
SINGLE, DECLARED_SINGLE, ONE_WAY, MUTUAL, SYMMETRIC, TAKES_VALUES, TAKES_THINGS = (
    1 << bit for bit in range(7)
)
_POINT = re.compile(r"(?<=\d)\.(?=\d)")


class Nodes(NamedTuple):
    names: Texts
    iris: Texts  # Empty for a node that has none.
    keys: KeyIndex  # Of every name, alias and IRI.
    named: Lists  # For each of those, its nodes.
    value_of: Array  # A place in `values`, or -1.
    values: Array  # The bytes of a `QUANTITY` for each.


class Schema(NamedTuple):
    traits: Array  # For each role.
    bounds: Array  # For each relation, the least and the most that a value may be, and their dimension.
    classes: Lists  # For each role, those that are declared for it.
    disjoint: Lists  # For each node.
    ended: KeyIndex  # The `edge_key` of each edge that has an end date, both ways round.


class Profiles(NamedTuple):
    """For each attribute with many holders, how many of them hold each other one, if `least` do."""

    row_of: Array
    others: Lists
    counts: Array
    least: Array


class Counts(NamedTuple):
    edges: Array  # For each role.
    nodes: Array
    usage: Keyed  # The nodes that have a role, among those with another role or of a class.
    paths: Keyed  # The paths along one role and then another.
    rules: Keyed  # The sampled edges of a relation that such a path runs beside.
    profiles: Profiles


class UserGraph(NamedTuple):
    network: Network
    nodes: Nodes
    schema: Schema
    counts: Counts
    trees: Trees


class GraphRelation(Struct):
    """`names` has the usual one first. The rest is for people to read."""

    names: list[str]
    inverse_names: list[str] = []
    iri: str | None = None
    subject_types: list[str] = []
    object_types: list[str] = []
    values: list[str] = []  # The ranges of its numbers and dates.
    rules: list[str] = []


GRAPH = Arrays("graph", 1, UserGraph)
GRAPH_RELATIONS = RecordTable("graph-relations", 1)


def write_graph(
    draft: Draft, graph: UserGraph, relations: Sequence[GraphRelation], before_each: Callable[[], None]
) -> None:
    GRAPH.write(draft, graph, before_each)
    GRAPH_RELATIONS.write(
        draft, ((number.to_bytes(4), msgspec.msgpack.encode(each)) for number, each in enumerate(relations))
    )


def read_graph_relations(snapshot: Snapshot) -> list[GraphRelation]:
    return [msgspec.msgpack.decode(value, type=GraphRelation) for _, value in GRAPH_RELATIONS.rows(snapshot)]


def name_keys(names: Sequence[str], stems: Stems) -> Array:
    """A term's key, but "1.5" is not "15", and a name with no word, as the band !!! has, is its marks."""
    marked = [_POINT.sub(" point ", name) if "." in name else name for name in names]
    keys = term_keys(marked, stems)
    for place in np.flatnonzero(keys == 0).tolist():
        keys[place] = word_key(names[place].strip().encode(errors="replace").decode())
    return keys


def without_legal_form(name: str) -> str:
    rest, _, last = name.rpartition(" ")
    return rest.rstrip(",") if rest and last.lower().replace(".", "") in LEGAL_FORMS else name


@kernel
def edge_key(one: int, another: int, third: int) -> np.uint64:
    """The key of three numbers, of which the last may be -1."""
    return chain(chain(np.uint64(one + 1), np.uint64(another + 1)), np.uint64(third + 1))
