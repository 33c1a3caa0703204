"""How far a node resembles those that already have an attribute: AIC's attribute context, on edges."""

import math

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.tables.graph import Counts, edge_key
from tailsieve.knowledge.tables.network import (
    FIRST_ROLE,
    Network,
    attribute_of,
    first_from,
    length,
    links_to,
    place_in,
    values_of,
)
from tailsieve.knowledge.tables.thesaurus import Keyed
from tailsieve.knowledge.text.keys import find

SIDE = block(
    "edges", "values", "holders", "population", "usual_values", "typed", "class_fit", "class_support",
    "role_fit", "role_mean", "role_least", "compared", "best", "second", "mean", "rare", "lift_best",
    "lift_least", "lift_mean", "lift_sum", "shared", "covered", "typical", "kin_best", "kin_lift",
    "class_lift",
)  # fmt: skip
FEW_HOLDERS = 6  # With no more than these, an attribute needs no profile.
PROFILED_HOLDERS = 4096
MOST_ROLES = 256  # A node with more says nothing about which go together.
MOST_COMPARED, _MOST_CLASSES, _MOST_ROLES_COMPARED = 32, 8, 16
_DOUBT = 2.0  # Made-up nodes in the denominator of a share, so that one case is no rule.
LOG_UNIT = 4.0  # Brings logarithms to about 1.
_NEVER = 1e-4
NO_SHARE = math.log(1.01 * _NEVER) / LOG_UNIT


@kernel
def count_at(table: Keyed, key: np.uint64) -> float:
    place = find(table.keys, key)
    return 0.0 if place < 0 else float(table.numbers[place])


@kernel
def scaled(count: float) -> float:
    return math.log(np.float32(1 + count)) / LOG_UNIT


@kernel
def _log_share(share: float) -> float:
    return math.log(np.float32(share + _NEVER)) / LOG_UNIT


@large_kernel
def _fit_role(network: Network, counts: Counts, node: int, partner: int, role: int, out: Block) -> None:
    """How often others of the node's classes, and others in its other roles, are in this role."""
    first, roles = int(network.first[node]), int(network.first[node + 1]) - int(network.first[node])
    itself = int(roles <= MOST_ROLES)
    is_counted, best, support = itself * (values_of(network, node, role) >= 0), 0.0, 0.0
    for typing in range(0, FIRST_ROLE, 2):
        classes = values_of(network, node, typing)
        for at in range(min(length(network.holders, classes), _MOST_CLASSES)):
            kind = attribute_of(network, typing, network.holders.ids[network.holders.start[classes] + at])
            others = length(network.holders, kind) - 1
            used = max(count_at(counts.usage, edge_key(role, kind, 0)) - is_counted, 0)
            best, support, out.typed = max(best, used / (others + _DOUBT)), max(support, others), 1
    out.class_fit, out.class_support = _log_share(best), scaled(support)
    best, least, total, seen = 0.0, 1.0, 0.0, 0
    for at in range(first, first + roles, roles // _MOST_ROLES_COMPARED + 1):
        other = network.role[at] ^ 1
        is_own = (
            length(network.holders, at) == 1 and network.holders.ids[network.holders.start[at]] == partner
        )
        if other >= FIRST_ROLE and other != role and not is_own:
            used = max(count_at(counts.usage, edge_key(role, other, 1)) - is_counted, 0)
            share = used / (counts.nodes[other] - 1 + _DOUBT)
            best, least, total, seen = max(best, share), min(least, share), total + share, seen + 1
    if seen:
        out.role_fit, out.role_least = _log_share(best), _log_share(least)
        out.role_mean = _log_share(total / seen)


@large_kernel
def _count_shared(
    network: Network, counts: Counts, node: int, target: int, is_held: bool, own: Array, shared: Array
) -> int:
    """How many other holders of the target have each of `own`. Gives how many holders were looked at."""
    holders, profiles = network.holders, counts.profiles
    others = length(holders, target) - is_held
    if others > FEW_HOLDERS:
        row = profiles.row_of[target]
        itself = int(is_held and place_in(holders, target, node) - holders.start[target] < PROFILED_HOLDERS)
        low, high = int(profiles.others.start[row]), int(profiles.others.start[row + 1])
        for item in range(len(own)):
            at = first_from(profiles.others.ids, low, high, own[item])
            count = profiles.counts[at] - itself if at < high and profiles.others.ids[at] == own[item] else 0
            shared[item] = count * (count >= profiles.least[row])
        return min(others, PROFILED_HOLDERS)
    for item in range(len(own)):
        shared[item] = 0
    for at in range(holders.start[target], holders.start[target] + length(holders, target)):
        for item in range(len(own) if holders.ids[at] != node else 0):
            shared[item] += place_in(network.held, holders.ids[at], own[item]) >= 0
    return others


@large_kernel
def measure_side(
    network: Network,
    counts: Counts,
    node: int,
    role: int,
    partner: int,
    is_held: bool,
    room: Array,
    out: Block,
) -> None:
    """With `is_held` the graph has this very edge, and the measures are those that it would get without."""
    target, held = attribute_of(network, role, partner), network.held
    low, high = links_to(network, node, partner)
    holders, population = length(network.holders, target) - is_held, counts.nodes[role]
    out.edges, out.holders = scaled(length(held, node) - high + low), scaled(holders)
    out.values = scaled(length(network.holders, values_of(network, node, role)) - is_held)
    out.population, out.usual_values = scaled(population), scaled(counts.edges[role] / max(population, 1) - 1)
    _fit_role(network, counts, node, partner, role, out)
    count, edges = 0, length(held, node) - high + low
    for step in range(min(edges, MOST_COMPARED)):
        at = held.start[node] + (step * edges // MOST_COMPARED if edges > MOST_COMPARED else step)
        room[0, count] = held.ids[at + (high - low) * (at >= low)]
        count += length(network.holders, room[0, count]) > 1
    out.compared = scaled(count)
    if not count or holders <= 0:
        return
    seen = _count_shared(network, counts, node, target, is_held, room[0, :count], room[1])
    prior, weights, kin, classes, last, able = holders / (population + 1), 0.0, 0, 0, -1, 1.0
    out.lift_best, out.lift_least = -np.inf, np.inf
    for item in range(count):
        other, others = network.role[room[0, item]], length(network.holders, room[0, item]) - 1
        if other != last:
            last, able = other, count_at(counts.usage, edge_key(role, other, 1)) / counts.nodes[other]
        both = room[1, item] * holders / seen
        tried = max(others * able, both)  # Those of its holders that are in this role at all.
        share, weight = both / (tried + _DOUBT), 1 / (1 + math.sqrt(others))
        lift = math.log(np.float32((both + 0.5) / (tried * prior + 0.5))) / LOG_UNIT
        out.second, out.best = max(out.second, min(out.best, share)), max(out.best, share)
        out.lift_best, out.lift_least = max(out.lift_best, lift), min(out.lift_least, lift)
        out.typical = max(out.typical, both / math.sqrt((holders + _DOUBT) * (others + _DOUBT)))
        out.mean += share / count
        out.lift_mean += lift / count
        out.shared += (both > 0) / count
        out.rare += weight * share
        out.covered += weight * both / (holders + 1)
        weights += weight
        if other == role:
            out.kin_best, out.kin_lift, kin = max(out.kin_best, share), out.kin_lift + lift, kin + 1
        elif other < FIRST_ROLE:
            out.class_lift, classes = out.class_lift + lift, classes + 1
    out.rare, out.covered, out.lift_sum = (
        out.rare / weights,
        out.covered / weights,
        out.lift_mean * math.sqrt(count),
    )
    out.kin_lift, out.class_lift = out.kin_lift / max(kin, 1), out.class_lift / max(classes, 1)
