"""The features of a triple of nodes."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import as_blocks, blank, block, feature_names
from tailsieve.knowledge.evidence.graph.likeness import LOG_UNIT, MOST_COMPARED, SIDE, measure_side
from tailsieve.knowledge.evidence.graph.paths import MOST_PATHS, PATH, PATHS, measure_paths
from tailsieve.knowledge.tables.graph import Counts, UserGraph
from tailsieve.knowledge.tables.network import Network, has_edge
from tailsieve.knowledge.tables.trees import log_odds

# `trees` is the log-odds that the boosted trees give for all the others.
TRIPLE = block("trees", subject=SIDE, object=SIDE, paths=PATHS)
TRIPLE_FEATURES = feature_names(TRIPLE)
TREES_UNIT = LOG_UNIT / 2
_LEAST_POPULATION = np.log(15) / LOG_UNIT


@kernel
def _measure(
    network: Network, counts: Counts, triples: Array, room: Array, paths: Array, rows: Array
) -> None:
    for item in range(len(triples)):
        subject, role, object, row = triples[item, 0], triples[item, 1], triples[item, 2], rows[item]
        is_held = has_edge(network, subject, role, object)
        measure_side(network, counts, subject, role, object, is_held, room, row.subject)
        measure_side(network, counts, object, role ^ 1, subject, is_held, room, row.object)
        measure_paths(network, counts, subject, role, object, is_held, paths, row.paths)


def measure_triples(graph: UserGraph, triples: Array) -> Array:
    """Each row has a subject, its role and an object. An edge of the graph is no evidence for itself."""
    features, room = blank(len(triples), TRIPLE), np.zeros((2, MOST_COMPARED), np.int64)
    rows, own = as_blocks(features, TRIPLE), np.ascontiguousarray(triples, np.int64)
    _measure(graph.network, graph.counts, own, room, np.zeros(MOST_PATHS, PATH), rows)
    rows["trees"] = log_odds(graph.trees, features) / TREES_UNIT
    return features


def is_informed(features: Array) -> Array:
    """Whether the graph knows each subject, and each object, by more than what links the two.

    Of a relation with a handful of edges it knows too little, whatever the two are.
    """
    subject, object = (as_blocks(features, TRIPLE)[side] for side in ("subject", "object"))
    population = np.maximum(subject["population"], object["population"])
    return np.asarray((np.minimum(subject["edges"], object["edges"]) > 0) & (population >= _LEAST_POPULATION))
