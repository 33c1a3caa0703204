"""Counts what goes together in a graph: roles, attributes and paths."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.compiled import Array, kernel, kernel_allocating
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.graph.likeness import FEW_HOLDERS, MOST_ROLES, PROFILED_HOLDERS
from tailsieve.knowledge.evidence.graph.paths import (
    LEAST_SUPPORT,
    MOST_PATHS,
    PATH,
    PATHS,
    find_paths,
    is_sampled,
)
from tailsieve.knowledge.learning.graph.linking import matrix_of
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.graph import Counts, Profiles, edge_key
from tailsieve.knowledge.tables.network import FIRST_ROLE, Lists, Network, length
from tailsieve.knowledge.tables.thesaurus import Keyed

_PROFILE_ENTRIES, _FOR_A_HOLDER, _LONGEST_PROFILE = 40_000_000, 48, 4096
_MOST_ATTRIBUTES = 1024  # Of one holder. A hub would cost as much for each attribute that it has.
_AT_ONCE = 100_000
NO_COUNTS = Keyed.of(np.zeros(0, np.uint64), np.zeros(0))


@kernel
def _fill_keys(one: Array, another: Array, third: Array, out: Array) -> None:
    for item in range(len(out)):
        out[item] = edge_key(one[item], another[item], third[item])


def edge_keys(one: Array, another: Array, third: Array | int) -> Array:
    out = np.empty(len(one), np.uint64)
    columns = np.array(np.broadcast_arrays(one, another, third), np.int64)
    _fill_keys(columns[0], columns[1], columns[2], out)
    return out


def _role_tables(network: Network, roles: int) -> tuple[Keyed, Keyed]:
    """`usage` and `paths`."""
    sizes, nodes = np.diff(network.holders.start).astype(np.float32), len(network.first) - 1
    sizes *= (np.diff(network.first) <= MOST_ROLES)[network.end]
    degrees = csr_array((sizes, network.role ^ 1, network.first.copy()), shape=(nodes, roles))
    degrees.eliminate_zeros()
    paths = (degrees.T.tocsr() @ degrees).tocoo()
    degrees.data[:] = 1
    both = (degrees.T.tocsr() @ degrees).tocoo()
    classes = np.flatnonzero((network.role < FIRST_ROLE) & (network.role % 2 == 0))
    typed = (matrix_of(network.holders, nodes)[classes] @ degrees).tocoo()
    keys = np.append(edge_keys(both.col, both.row, 1), edge_keys(typed.col, classes[typed.row], 0))
    usage = Keyed.of(keys, np.append(both.data, typed.data))
    return usage, Keyed.of(edge_keys(paths.row ^ 1, paths.col, -1), paths.data)


@kernel_allocating
def _profile(
    network: Network, targets: Array, room: Array, tally: Array
) -> tuple[Array, Array, Array, Array]:
    """Each keeps the attributes that the most holders share, as far as it has `room`."""
    holders, held, filled = network.holders, network.held, 0
    ids, counts = np.empty(room.sum(), np.int32), np.empty(room.sum(), np.int16)
    sizes, least = np.zeros(len(targets), np.int32), np.zeros(len(targets), np.int16)
    met = np.empty(PROFILED_HOLDERS * _MOST_ATTRIBUTES, np.int32)
    for row in range(len(targets)):
        count, looked = 0, min(length(holders, targets[row]), PROFILED_HOLDERS)
        for holder in holders.ids[holders.start[targets[row]] :][:looked]:
            for attribute in held.ids[held.start[holder] :][: min(length(held, holder), _MOST_ATTRIBUTES)]:
                met[count] = attribute
                count += tally[attribute] == 0
                tally[attribute] += 1
        with_count, kept = np.zeros(looked + 1, np.int32), 0
        for attribute in met[:count]:
            with_count[tally[attribute]] += 1
        least[row] = looked + 1
        while least[row] > 1 and kept + with_count[least[row] - 1] <= room[row]:
            least[row] -= 1
            kept += with_count[least[row]]
        for attribute in met[:count]:
            if tally[attribute] >= least[row]:
                ids[filled + sizes[row]] = attribute
                sizes[row] += 1
            else:
                tally[attribute] = 0
        ids[filled : filled + kept].sort()
        for at in range(filled, filled + kept):
            counts[at], tally[ids[at]] = tally[ids[at]], 0
        filled += kept
    return sizes, ids[:filled].copy(), counts[:filled].copy(), least


def _profiles(network: Network, progress: Progress, asked: Array | None) -> Profiles:
    sizes = np.diff(network.holders.start)
    targets = np.flatnonzero((sizes > FEW_HOLDERS) & (network.role >= FIRST_ROLE))
    looked = sizes[targets].clip(max=PROFILED_HOLDERS).astype(np.int64)
    room = (looked * min(_PROFILE_ENTRIES / max(looked.sum(), 1), _FOR_A_HOLDER)).astype(np.int64)
    if asked is not None:
        is_asked = np.isin(network.end[targets], asked[:, ::2])
        targets, room = targets[is_asked], room[is_asked]
    row_of, tally, parts = np.full(len(sizes), -1, np.int32), np.zeros(len(sizes), np.int16), []
    row_of[targets] = np.arange(len(targets))
    progress.stage("Counting what goes together", len(targets))
    for first in range(0, len(targets) or 1, _AT_ONCE):
        rows = slice(first, first + _AT_ONCE)
        parts.append(_profile(network, targets[rows], room[rows].clip(max=_LONGEST_PROFILE), tally))
        progress.advance(len(targets[rows]))
    kept, ids, counts, least = map(np.concatenate, zip(*parts, strict=True))
    return Profiles(row_of, Lists(np.append(0, kept.cumsum()).astype(np.int32), ids), counts, least)


@kernel_allocating
def _paths_beside(network: Network, counts: Counts, attributes: Array, paths: Array, spare: Block) -> Array:
    """The two roles of each kind of path that runs beside each sampled edge, as one number."""
    found, holders = [], network.holders
    for attribute in attributes:
        role, object = int(network.role[attribute]), int(network.end[attribute])
        for subject in holders.ids[holders.start[attribute] : holders.start[attribute + 1]]:
            if is_sampled(counts, subject, role, object):
                for at in range(find_paths(network, subject, role, object, paths, spare[0])):
                    found.append(paths[at]["first"] << 32 | paths[at]["second"] + 1)
    return np.array(found)


def by_relation(network: Network, relations: int) -> Iterator[tuple[int, Array]]:
    """Each relation's role for subjects, and the attributes that its edges give them."""
    own = np.flatnonzero((network.role % 2 == 0) & (network.role >= FIRST_ROLE)).astype(np.int32)
    own = own[np.argsort(network.role[own], kind="stable")]
    ends = np.searchsorted(network.role[own], np.arange(FIRST_ROLE + 2, 2 * relations, 2))
    return zip(range(FIRST_ROLE, 2 * relations, 2), np.split(own, ends), strict=False)


def count_graph(
    network: Network, relations: int, progress: Progress, asked: Array | None = None
) -> tuple[Counts, Array]:
    """With a row for each rule: the relation's role, and the path's two.

    With `asked`, the counts serve only those triples.
    """
    edges = np.bincount(network.role, np.diff(network.holders.start), 2 * relations).astype(np.int64)
    nodes = np.bincount(network.role ^ 1, minlength=2 * relations)
    profiles = _profiles(network, progress, asked)
    counts = read_only(Counts(edges, nodes, *_role_tables(network, 2 * relations), NO_COUNTS, profiles))
    progress.stage("Finding rules", relations - FIRST_ROLE // 2)
    rules = [np.zeros((0, 4), np.int64)]
    for role, attributes in by_relation(network, relations):
        found = _paths_beside(network, counts, attributes, np.zeros(MOST_PATHS, PATH), np.zeros(1, PATHS))
        paths, support = np.unique(found, return_counts=True)
        own = np.column_stack([np.full(len(paths), role), paths >> 32, (paths & 2**32 - 1) - 1, support])
        rules.append(own[support >= LEAST_SUPPORT])
        progress.advance()
    every = np.concatenate(rules)
    return counts._replace(rules=Keyed.of(edge_keys(*every.T[:3]), every[:, 3])), every[:, :3]
