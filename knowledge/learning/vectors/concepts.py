"""The class context: what the terms around an entity are about (Eq. 7 and 9 of the AIC paper)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.conceptualise import conceptualise
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.mentions import WINDOW, Mentions
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.terms import Conceptualiser
from tailsieve.knowledge.tables.vectors import Vectors, place_of

ENTITY_ENTRIES, SEED_ENTRIES = 16, 32
_TERM_CLUSTERS, _WINDOW_CLUSTERS = 6, 4
_SEEDED_CLASSES = 24  # The largest classes for which a seed's sentences are filtered.
_SEED_ATTRIBUTES = 10


class Concepts(NamedTuple):
    """Summed posteriors over clusters: by entity, and by class over its seeds' filtered sentences."""

    entity: Matrix
    filtered: Matrix


def noisy_or(as_entity: Matrix, as_attribute: Matrix) -> Matrix:
    """P(c|t) = 1 - (1 - P(c|t, entity)) (1 - P(c|t, attribute))."""
    return as_entity + as_attribute - as_entity.multiply(as_attribute)


def conceptualiser(
    isa: Matrix, attribute_counts: Matrix, assignment: Matrix, uses: Array, space: Workspace
) -> Conceptualiser:
    """P(c|t) for every term, where P(c|a) = sum of P(c|e) P(e|a); and P(c), its mean over running text."""
    as_entity = space.apply(
        lambda rows: sparse.normalised(sparse.product(rows, assignment, _TERM_CLUSTERS), "sum"),
        isa,
        columns=assignment.shape[1],
    )
    owners = sparse.normalised(attribute_counts.T.tocsr(), "sum")
    invoked = space.apply(
        lambda own, owned: sparse.largest(
            noisy_or(own, sparse.product(owned, as_entity, _TERM_CLUSTERS)), _TERM_CLUSTERS
        ),
        as_entity,
        owners,
    )
    prior = (invoked.T @ (uses + 1).astype(np.float32)).astype(np.float64) + 1e-3
    return Conceptualiser(space.pack(lambda rows: rows, invoked), prior / prior.sum())


@kernel
def _window(found: Mentions, mention: int, window: Array) -> int:
    """Write the other terms near a mention in its sentence, and count them."""
    count = 0
    for other in range(max(mention - WINDOW, 0), min(mention + WINDOW + 1, len(found.terms))):
        near = abs(found.places[other] - found.places[mention]) <= WINDOW
        if (
            near
            and found.sentences[other] == found.sentences[mention]
            and found.terms[other] != found.terms[mention]
        ):
            window[count] = found.terms[other]
            count += 1
    return count


@kernel
def _read_windows(
    found: Mentions, chosen: Array, reader: Conceptualiser, room: Vectors, clusters: Array, weights: Array
) -> None:
    """The likeliest clusters of each chosen mention.

    `room` holds a window, the clusters touched and the posterior.
    """
    window, touched, posterior = room
    for row in range(len(chosen)):
        invoked = conceptualise(reader, window[: _window(found, chosen[row], window)], posterior, touched)
        for rank in range(min(invoked, _WINDOW_CLUSTERS)):
            best = touched[0]
            for cluster in touched[:invoked]:
                best = cluster if posterior[cluster] > posterior[best] else best
            clusters[row, rank], weights[row, rank], posterior[best] = best, posterior[best], 0.0
        for cluster in touched[:invoked]:
            posterior[cluster] = 0.0


@kernel
def _are_cued(
    found: Mentions, mentions: Array, classes: Array, cues: Vectors, window: Array, out: Array
) -> None:
    count = 0
    for row in range(len(mentions)):
        if row == 0 or mentions[row] != mentions[row - 1]:
            count = _window(found, mentions[row], window)
        for term in window[:count]:
            out[row] |= place_of(cues, classes[row], term) >= 0


def sum_concepts(
    shards: Iterable[Mentions], reader: Conceptualiser, seeds: Matrix, seed_attributes: Matrix, sizes: Array
) -> Concepts:
    """Conceptualise the window around each sampled mention, without the term itself (Eq. 3).

    A seed's window counts for a class if it holds another of its seeds or one of its seed attributes.
    """
    size, clusters = seeds.shape[0], len(reader.prior)
    ones = sparse.ones(seeds)
    by_seed = sparse.largest(sparse.scaled(ones, sizes * (sizes >= 5)).T.tocsr(), _SEEDED_CLASSES)
    cues = sparse.packed((ones + sparse.largest(seed_attributes, _SEED_ATTRIBUTES)).sign())
    entity = filtered = sparse.from_pairs(np.zeros(0), np.zeros(0), 1, (size, clusters))
    room = Vectors(np.empty(2 * WINDOW, np.int32), np.empty(clusters, np.int32), np.zeros(clusters))
    for found in shards:
        chosen = np.flatnonzero(found.sampled)
        terms, shape = found.terms[chosen], (len(chosen), _WINDOW_CLUSTERS)
        best, weights = np.full(shape, -1, np.int32), np.zeros(shape, np.float32)
        _read_windows(found, chosen, reader, room, best, weights)
        entity += sparse.from_pairs(
            terms.repeat(_WINDOW_CLUSTERS), best.ravel(), weights.ravel(), entity.shape
        )
        rows, classes = by_seed[terms].tocoo().coords
        cued = np.zeros(len(rows), bool)
        _are_cued(found, chosen[rows], classes, cues, room.start, cued)
        rows, classes = rows[cued], classes[cued].repeat(_WINDOW_CLUSTERS)
        filtered += sparse.from_pairs(classes, best[rows].ravel(), weights[rows].ravel(), entity.shape)
    return Concepts(entity, filtered)


def entity_concepts(summed: Matrix, prior: Array) -> Matrix:
    """C_e of Eq. 7. Clusters that all text invokes are damped."""
    return sparse.normalised(sparse.largest(_damped(summed, prior), ENTITY_ENTRIES), "length")


def seed_concepts(summed: Matrix, prior: Array, seeds: Matrix, entity: Matrix) -> Matrix:
    """C_c of Eq. 7: the filtered sentences, as far as there are any, and else all the seeds' sentences."""
    mass = sparse.row_sums(summed)
    trust = mass / (mass + 30)
    filtered = sparse.normalised(_damped(summed, prior), "length")
    plain = sparse.normalised(sparse.product(seeds, entity, SEED_ENTRIES), "length")
    return sparse.largest(
        sparse.scaled(filtered, trust / 2) + sparse.scaled(plain, 1 - trust / 2), SEED_ENTRIES
    )


def _damped(rows: Matrix, prior: Array) -> Matrix:
    return sparse.with_weights(rows, np.sqrt(rows.data / np.sqrt(prior[rows.indices])))
