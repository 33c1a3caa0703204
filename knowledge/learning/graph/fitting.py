"""Fits the graph's classifier with no labels: hidden edges are good, and bad with one end changed.

The edges are really taken out, and all is counted again. If each were only left out of its own counts, the
trees would learn that a count of 499 where 500 is usual marks a true edge.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.graph.features import (
    TREES_UNIT,
    TRIPLE,
    TRIPLE_FEATURES,
    is_informed,
    measure_triples,
)
from tailsieve.knowledge.learning.classifiers.boosting import fit_trees
from tailsieve.knowledge.learning.classifiers.thresholds import balanced_threshold
from tailsieve.knowledge.learning.graph.counting import by_relation, count_graph, edge_keys
from tailsieve.knowledge.learning.graph.linking import link
from tailsieve.knowledge.progress import Progress, Silent
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.graph import MUTUAL, ONE_WAY, UserGraph
from tailsieve.knowledge.tables.network import (
    FIRST_RELATION,
    FIRST_ROLE,
    Network,
    attribute_of,
    has_edge,
    holders_of,
    length,
)
from tailsieve.knowledge.tables.trees import Trees, log_odds

GOOD, USUAL_OBJECT, ANY_OBJECT, ANY_SUBJECT, NEIGHBOUR, STRAY, TURNED = range(7)
"""The kinds of example. A usual object is drawn as often as the relation has it, and a stray from anywhere.

A neighbour is linked to the subject by another relation, which is how extractors most often err.
"""
_WEIGHTS, _NEIGHBOURS_TRIED = np.array([0, 3, 3, 3, 1, 0.8, 0.2]), 6  # Among the bad.
_HIDDEN, _MOST_ROUNDS, _EXAMPLES, _ENOUGH, _TREES = 0.08, 12, 16_000, 100, 80
_WHOLE_PAIRS = 2  # One example in so many loses all the edges between its ends.
_FEW, _MEASURED = 3000, 4  # Thresholds come from one fold in so many, or from each if there are few.
TRUE_REJECTED, FALSE_ACCEPTED = 0.015, 0.05
_HIGHEST_REJECTED, _LOWEST_ACCEPTED, _NEVER = 0.15, 0.7, 2.0
_OF_RELATIONS = [name.endswith((".population", ".usual_values", ".mutual")) for name in TRIPLE_FEATURES]


class _Examples(NamedTuple):
    features: Array
    kinds: Array
    subjects: Array


@kernel
def _mark_held(network: Network, triples: Array, out: Array) -> None:
    for item in range(len(triples)):
        out[item] = has_edge(network, triples[item, 0], triples[item, 1], triples[item, 2])


@kernel
def _draw_neighbours(network: Network, draws: Array, triples: Array) -> None:
    """Replaces each object, if it can with one that is an object of the relation too."""
    for item in range(len(triples)):
        subject, role = triples[item, 0], triples[item, 1]
        for draw in draws[item]:
            attribute = network.held.ids[network.held.start[subject] + draw % length(network.held, subject)]
            if network.role[attribute] >= FIRST_ROLE and network.role[attribute] != role:
                triples[item, 2] = network.end[attribute]
                if attribute_of(network, role, network.end[attribute]) >= 0:
                    break


def _made_up(graph: UserGraph, good: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """The good triples and the bad, with their kinds. None of the bad is in the graph."""
    network, count = graph.network, len(good)
    triples = np.stack([good] * len(_WEIGHTS))
    for role, attributes in by_relation(network, len(graph.schema.bounds)):
        if len(rows := np.flatnonzero(good[:, 1] == role)):
            subjects, objects = holders_of(network, attributes)
            triples[USUAL_OBJECT, rows, 2] = rng.choice(objects, len(rows))
            triples[ANY_OBJECT, rows, 2] = rng.choice(network.end[attributes], len(rows))
            triples[ANY_SUBJECT, rows, 0] = rng.choice(np.unique(subjects), len(rows))
    triples[STRAY, np.arange(count), 2 * rng.integers(2, size=count)] = rng.integers(
        len(network.first) - 1, size=count
    )
    _draw_neighbours(network, rng.integers(2**31, size=(count, _NEIGHBOURS_TRIED)), triples[NEIGHBOUR])
    triples[TURNED] = np.where(graph.schema.traits[good[:, 1:2]] & ONE_WAY, good[:, ::-1], good)
    triples[STRAY:, count // 3 :] = good[count // 3 :]  # The easy kinds need fewer.
    kinds, triples = np.repeat(np.arange(len(_WEIGHTS)), count), triples.reshape(-1, 3)
    _mark_held(network, triples, is_held := np.empty(len(triples), bool))
    return triples[~is_held | (kinds == GOOD)], kinds[~is_held | (kinds == GOOD)]


def _examples(graph: UserGraph, edges: Array, progress: Progress) -> _Examples:
    rng, parts = np.random.default_rng(0), []
    subjects, relations, objects = edges.T
    is_usable = (relations >= FIRST_RELATION) & (graph.nodes.value_of[objects] < 0)
    share = min(_HIDDEN, _EXAMPLES / max(is_usable.sum(), 1))
    rounds = min(round(_EXAMPLES / max(share * is_usable.sum(), 1)), _MOST_ROUNDS)
    # By their keys, so that the order of the files cannot matter.
    draws = edge_keys(np.minimum(subjects, objects), np.maximum(subjects, objects), -1)
    is_alone = (draws % _WHOLE_PAIRS > 0) & (graph.schema.traits[2 * relations] & MUTUAL == 0)
    draws[is_alone] = edge_keys(*edges[is_alone].T)
    turns = np.where(is_usable, (draws >> 32) / 2**32 // share, -1).astype(np.int32)
    del draws
    progress.stage("Fitting the graph's classifier", rounds)
    for turn in range(rounds):
        triples, kinds = _made_up(graph, np.unique(edges[turns == turn], axis=0) * [1, 2, 1], rng)
        network = link(edges[turns != turn], len(graph.network.first) - 1)
        counts, _ = count_graph(network, len(graph.schema.bounds), Silent(), triples)
        features = measure_triples(graph._replace(network=network, counts=counts), triples)
        # The trees tell relations apart by what describes each as a whole, so hiding must not move that.
        features[:, _OF_RELATIONS] = measure_triples(graph, triples)[:, _OF_RELATIONS]
        parts.append((features, kinds, triples[:, 0]))
        progress.advance()
    return _Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _weights(kinds: Array) -> Array:
    """Good and bad weigh the same, so a score assumes a stream of which half is wrong."""
    sizes = np.bincount(kinds, minlength=len(_WEIGHTS))
    shares = _WEIGHTS / _WEIGHTS[sizes > 0].sum()
    shares[GOOD] = 1
    return np.asarray((shares * sizes[GOOD] / sizes.clip(1))[kinds])


def fit_graph(graph: UserGraph, edges: Array, progress: Progress) -> tuple[Trees, Classifier]:
    """A graph too small to give examples gets no trees, and then only its facts and its rules decide."""
    weights = np.zeros(len(TRIPLE_FEATURES) + 1)
    weights[TRIPLE_FEATURES.index("trees")] = TREES_UNIT
    model = Classifier.shared(TRIPLE_FEATURES, weights)
    features, kinds, subjects = _examples(graph, edges, progress)
    good, is_hard = kinds == GOOD, (kinds > GOOD) & (kinds < NEIGHBOUR)
    if min(good.sum(), is_hard.sum()) < _ENOUGH:
        return graph.trees, replace(model, accept_from=_NEVER, reject_below=0)
    scores = np.full(len(good), np.nan)
    for fold in range(_MEASURED if good.sum() < _FEW else 1):
        held = subjects % _MEASURED == fold
        if good[~held].any() and is_hard[~held].any():
            trees = fit_trees(features[~held], good[~held], _weights(kinds[~held]), _TREES)
            scores[held] = 1 / (1 + np.exp(-log_odds(trees, features[held])))
    # A new fact seldom comes with its inverse already in the graph, so the lower threshold must hold without.
    is_new = good & is_informed(features) & (as_blocks(features, TRIPLE)["paths"]["direct"]["linked"] == 0)
    true, new, false = (scores[rows & ~np.isnan(scores)] for rows in (good, is_new, kinds == USUAL_OBJECT))
    if not (len(new) and len(false)):
        return graph.trees, replace(model, accept_from=_NEVER, reject_below=0)
    # An extractor's mistakes are more plausible than drawn ones, so each is the likelier of two.
    hard = np.maximum(false, np.roll(false, len(false) // 2))
    balanced = balanced_threshold(
        np.append(true, np.resize(hard, len(true))), np.arange(2 * len(true)) < len(true)
    )
    return fit_trees(features, good, _weights(kinds), _TREES), replace(
        model,
        thresholds=np.array([balanced]),
        accept_from=round(max(float(np.quantile(false, 1 - FALSE_ACCEPTED)), _LOWEST_ACCEPTED), 4),
        reject_below=round(min(float(np.quantile(new, TRUE_REJECTED, method="lower")), _HIGHEST_REJECTED), 4),
    )
