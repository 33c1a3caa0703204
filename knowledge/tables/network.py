"""A user's graph as arrays, and the kernels that walk it.

A *role* is a relation with a direction: twice its number for its subjects, and one more for its objects. An
*attribute* is a role with its far end, such as "is a citizen of Kenya", and its *holders* are the nodes that
have it. So each edge gives each of its two nodes one attribute.
"""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel

INSTANCE_OF, KIND_OF, FIRST_RELATION = 0, 1, 2  # Only the second holds along a chain.
FIRST_ROLE = 2 * FIRST_RELATION
MOST_ANCESTORS = 512


class Lists(NamedTuple):
    """Ascending ids for each row."""

    start: Array
    ids: Array


class Network(NamedTuple):
    """Nodes are numbered in an order as good as random, so the start of any list is a fair sample of it.

    The last has no edge and no name, and stands for whatever the graph lacks.
    """

    first: Array  # For each node, the first of the attributes that lead to it, which ascend by role.
    end: Array  # For each attribute, the node that it leads to.
    role: Array
    holders: Lists
    held: Lists  # For each node, its attributes.


@kernel
def length(lists: Lists, row: int) -> int:
    """The row -1 is empty."""
    return 0 if row < 0 else int(lists.start[row + 1]) - int(lists.start[row])


@kernel
def first_from(ids: Array, low: int, high: int, wanted: int) -> int:
    """The first place from `low` whose id is not below `wanted`, or `high`."""
    count = high - low
    while count > 1:
        half = count >> 1
        low += half * (ids[low + half - 1] < wanted)
        count -= half
    return low + int(count == 1 and ids[low] < wanted)


@kernel
def place_in(lists: Lists, row: int, wanted: int) -> int:
    if row < 0:
        return -1
    high = int(lists.start[row + 1])
    at = first_from(lists.ids, int(lists.start[row]), high, wanted)
    return at if at < high and lists.ids[at] == wanted else -1


@kernel
def attribute_of(network: Network, role: int, end: int) -> int:
    """-1 if no node has it."""
    return place_in(Lists(network.first, network.role), end, role)


@kernel
def values_of(network: Network, node: int, role: int) -> int:
    """The attribute whose holders are the node's partners in this role."""
    return attribute_of(network, role ^ 1, node)


@kernel
def has_edge(network: Network, node: int, role: int, other: int) -> bool:
    return place_in(network.holders, values_of(network, node, role), other) >= 0


@kernel
def links_to(network: Network, node: int, other: int) -> tuple[int, int]:
    """The range of the node's attributes that lead to the other."""
    high = int(network.held.start[node + 1])
    low = end = first_from(network.held.ids, int(network.held.start[node]), high, network.first[other])
    while end < high and network.held.ids[end] < network.first[other + 1]:
        end += 1
    return low, end


@kernel
def is_among(ids: Array, count: int, wanted: int) -> bool:
    found = False
    for at in range(count):
        found |= ids[at] == wanted
    return found


@large_kernel
def find_classes(network: Network, node: int, out: Array) -> int:
    """Puts the node's classes into `out`, the nearest first, and counts them."""
    count, done, holders = 0, -2, network.holders
    while done < count:
        role = 2 * (INSTANCE_OF if done == -2 else KIND_OF)
        above = values_of(network, node if done < 0 else out[done], role)
        for at in range(holders.start[above], holders.start[above] + length(holders, above)):
            if count < len(out) and not is_among(out, count, holders.ids[at]):
                out[count] = holders.ids[at]
                count += 1
        done += 1
    return count


def edges_of(network: Network, role: int) -> tuple[Array, Array]:
    """The nodes in a role, and their partners."""
    attributes = np.flatnonzero(network.role == role)
    return holders_of(network, attributes)


def places_of(lists: Lists, rows: Array) -> tuple[Array, Array]:
    """Where the ids of these rows are, and how many each row has."""
    sizes = lists.start[rows + 1] - lists.start[rows]
    return np.repeat(lists.start[rows] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum()), sizes


def holders_of(network: Network, attributes: Array) -> tuple[Array, Array]:
    """Each holder of these attributes, and where its attribute leads."""
    places, sizes = places_of(network.holders, attributes)
    return network.holders.ids[places], np.repeat(network.end[attributes], sizes)
