"""From numbered edges to a `Network`."""

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.compiled import Array, kernel, kernel_allocating
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.network import Lists, Network

_SHIFT, _LOW = 32, 2**32 - 1


def lists_of(rows: Array, ids: Array, count: int) -> Lists:
    """Repeats are dropped."""
    pairs = np.sort(rows.astype(np.int64) << _SHIFT | ids)
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    start = np.append(0, np.bincount(pairs >> _SHIFT, minlength=count).cumsum())
    return Lists(start.astype(np.int32), (pairs & _LOW).astype(np.int32))


def matrix_of(lists: Lists, columns: int) -> csr_array:
    shape = len(lists.start) - 1, columns
    return csr_array((np.ones(len(lists.ids), np.int8), lists.ids, lists.start), shape=shape)


@kernel
def _spread(edges: Array, filled: Array, entries: Array) -> None:
    for edge in range(len(edges)):
        for side in range(2):
            holder, end = edges[edge, 2 * side], edges[edge, 2 - 2 * side]
            entries[filled[end]] = np.int64(2 * edges[edge, 1] + side) << _SHIFT | holder
            filled[end] += 1


@kernel_allocating
def _group(entries: Array, ends: Array) -> tuple[Array, Array, Array, Array]:
    first, ids = np.zeros(len(ends) + 1, np.int32), np.empty(len(entries), np.int32)
    roles, start = np.empty(len(entries), np.int32), np.empty(len(entries) + 1, np.int32)
    low = attributes = count = 0
    for node in range(len(ends)):
        entries[low : ends[node]].sort()
        for at in range(low, ends[node]):
            if at == low or entries[at] >> _SHIFT != entries[at - 1] >> _SHIFT:
                roles[attributes], start[attributes] = entries[at] >> _SHIFT, count
                attributes += 1
            ids[count] = entries[at] & _LOW
            count += at == low or entries[at] != entries[at - 1]
        low, first[node + 1] = ends[node], attributes
    start[attributes] = count
    return first, roles[:attributes].copy(), start[: attributes + 1].copy(), ids[:count]


def link(edges: Array, nodes: int) -> Network:
    """Each row has a subject, a relation and an object."""
    degrees = np.bincount(edges[:, 0], minlength=nodes) + np.bincount(edges[:, 2], minlength=nodes)
    filled, entries = degrees.cumsum() - degrees, np.empty(2 * len(edges), np.int64)
    _spread(edges, filled, entries)
    first, role, *holders = _group(entries, filled)
    del entries
    held = matrix_of(Lists(*holders), nodes).tocsc()
    end = np.repeat(np.arange(nodes, dtype=np.int32), np.diff(first))
    return read_only(
        Network(
            first,
            end,
            role,
            Lists(*holders),
            Lists(held.indptr.astype(np.int32), held.indices.astype(np.int32)),
        )
    )
