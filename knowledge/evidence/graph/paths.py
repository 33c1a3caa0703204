"""How the paths between two nodes resemble those of a relation's known pairs: Algorithm 2, on a graph."""

import math

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.evidence.graph.likeness import MOST_ROLES, count_at, scaled
from tailsieve.knowledge.tables.graph import Counts, edge_key
from tailsieve.knowledge.tables.network import Network, length, links_to

DIRECT = block("linked", "reversed", "confidence", "coverage")
PATHS = block(
    "common", "share", "rarity", "confidence", "second", "summed", "coverage", "covered", "mutual",
    direct=DIRECT,
)  # fmt: skip
PATH = np.dtype([("first", int), ("second", int), ("count", int), ("via", int)])
"""Two roles in turn, or one and -1. `via` is the middle of one such path."""
MOST_PATHS, _MOST_STEPS, SAMPLED_EDGES, LEAST_SUPPORT = 48, 96, 2000, 2
_DOUBT = 5.0


@kernel
def sampling_step(counts: Counts, role: int) -> int:
    return int(counts.edges[role] // SAMPLED_EDGES) + 1


@kernel
def is_sampled(counts: Counts, subject: int, role: int, object: int) -> bool:
    """Whether the rules are counted on this edge."""
    return bool(edge_key(subject, role, object) % np.uint64(sampling_step(counts, role)) == 0)


@kernel
def _add(paths: Array, count: int, first: int, second: int, via: int) -> int:
    for at in range(count):
        if paths[at]["first"] == first and paths[at]["second"] == second:
            paths[at]["count"] += 1
            return count
    if count < len(paths):
        path = paths[count]
        path["first"], path["second"], path["count"], path["via"] = first, second, 1, via
    return min(count + 1, len(paths))


@large_kernel
def find_paths(network: Network, subject: int, role: int, object: int, paths: Array, out: Block) -> int:
    """Counts the kinds of path from the subject to the object, other than this role itself."""
    held, count = network.held, 0
    low, high = links_to(network, subject, object)
    for at in range(low, high):
        if network.role[held.ids[at]] != role:
            count = _add(paths, count, network.role[held.ids[at]], -1, -1)
    is_turned = length(held, object) < length(held, subject)
    near, far = (object, subject) if is_turned else (subject, object)
    low, high = links_to(network, near, far)
    edges, common = length(held, near) - high + low, 0
    for step in range(min(edges, _MOST_STEPS)):
        at = held.start[near] + step
        attribute = held.ids[at + (high - low) * (at >= low)]
        via = network.end[attribute]
        first, end = links_to(network, far, via)
        if first == end or via == near or network.first[via + 1] - network.first[via] > MOST_ROLES:
            continue
        common += 1
        out.rarity += 1 / math.log(1 + length(held, via))
        for other in range(first, end):
            out_of, into = network.role[attribute], network.role[held.ids[other]]
            out_of, into = (into, out_of) if is_turned else (out_of, into)
            count = _add(paths, count, out_of, into ^ 1, via)
    out.common, out.share, out.rarity = (
        scaled(common),
        common / (min(edges, _MOST_STEPS) + 1),
        scaled(out.rarity),
    )
    return count


@kernel
def rule_of(counts: Counts, role: int, first: int, second: int, itself: int) -> tuple[float, float]:
    """The share of such paths that the relation runs beside, and the share of its edges that have one."""
    support = count_at(counts.rules, edge_key(role, first, second)) - itself
    support *= sampling_step(counts, role) * (support >= LEAST_SUPPORT)
    tried = counts.edges[first] if second < 0 else count_at(counts.paths, edge_key(first, second, -1))
    return min(support / (tried + _DOUBT), 1.0), min(support / (counts.edges[role] + _DOUBT), 1.0)


@large_kernel
def measure_paths(
    network: Network,
    counts: Counts,
    subject: int,
    role: int,
    object: int,
    is_held: bool,
    paths: Array,
    out: Block,
) -> None:
    itself, direct = int(is_held and is_sampled(counts, subject, role, object)), out.direct
    for at in range(find_paths(network, subject, role, object, paths, out)):
        path = paths[at]
        confidence, coverage = rule_of(counts, role, path["first"], path["second"], itself)
        if path["second"] < 0:
            direct.linked, direct.reversed = 1, max(direct.reversed, path["first"] == role ^ 1)
            direct.confidence, direct.coverage = (
                max(direct.confidence, confidence),
                max(direct.coverage, coverage),
            )
        else:
            out.second = max(out.second, min(out.confidence, confidence))
            out.confidence, out.coverage = max(out.confidence, confidence), max(out.coverage, coverage)
            out.summed += confidence * path["count"]
            out.covered += coverage
    out.summed, out.covered = scaled(out.summed), scaled(out.covered)
    out.mutual = rule_of(counts, role, role ^ 1, -1, 0)[0]
