"""The class context: what the terms around an entity are about (Eq. 7 and 9 of the AIC paper)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel_allocating
from tailsieve.knowledge.scoring.conceptualise import Conceptualiser, conceptualise
from tailsieve.knowledge.scoring.tables import Vectors, place_of
from tailsieve.knowledge.vectors import sparse
from tailsieve.knowledge.vectors.mentions import WINDOW, Mentions
from tailsieve.knowledge.vectors.sparse import Matrix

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


def conceptualiser(isa: Matrix, attribute_counts: Matrix, assignment: Matrix, uses: Array) -> Conceptualiser:
    """P(c|t) for every term, where P(c|a) = sum of P(c|e) P(e|a); and P(c), its mean over running text."""
    as_entity = sparse.normalised(sparse.product(isa, assignment, _TERM_CLUSTERS), "sum")
    owners = sparse.normalised(attribute_counts.T.tocsr(), "sum")
    as_attribute = sparse.product(owners, as_entity, _TERM_CLUSTERS)
    invoked = sparse.largest(noisy_or(as_entity, as_attribute), _TERM_CLUSTERS)
    prior = invoked.T @ (uses + 1.0) + 1e-3
    return Conceptualiser(sparse.packed(invoked), prior / prior.sum())


@kernel_allocating
def _sum_windows(
    found: Mentions, reader: Conceptualiser, seeded: Vectors, cues: Vectors, class_base: int
) -> tuple[Array, Array, Array]:
    rows, clusters, weights = [-1], [0], [0.0]  # A row of the unknown term gives the lists their types.
    window = np.empty(2 * WINDOW, np.int32)
    posterior, touched = np.zeros(len(reader.prior)), np.empty(len(reader.prior), np.int32)
    for mention in range(len(found.terms)):
        if not found.sampled[mention]:
            continue
        term, count = found.terms[mention], 0
        for other in range(max(mention - WINDOW, 0), min(mention + WINDOW + 1, len(found.terms))):
            near = abs(found.places[other] - found.places[mention]) <= WINDOW
            if near and found.sentences[other] == found.sentences[mention] and found.terms[other] != term:
                window[count] = found.terms[other]
                count += 1
        invoked = touched[: conceptualise(reader, window[:count], posterior, touched)]
        best = invoked[np.argsort(-posterior[invoked])[:_WINDOW_CLUSTERS]]
        for entry in range(np.int64(seeded.start[term]) - 1, np.int64(seeded.start[term + 1])):
            row = int(np.int64(term))
            if entry >= seeded.start[term]:
                cued = False
                for other in window[:count]:
                    cued |= place_of(cues, seeded.ids[entry], other) >= 0
                row = class_base + seeded.ids[entry] if cued else -1
            for cluster in best[: len(best) * (row >= 0)]:
                rows.append(row)
                clusters.append(int(np.int64(cluster)))
                weights.append(posterior[cluster])
        posterior[invoked] = 0
    return np.array(rows), np.array(clusters), np.array(weights)


def sum_concepts(
    shards: Iterable[Mentions], reader: Conceptualiser, seeds: Matrix, seed_attributes: Matrix, sizes: Array
) -> Concepts:
    """Conceptualise the window around each sampled mention, without the term itself (Eq. 3).

    A seed's window counts for a class if it holds another of its seeds or one of its seed attributes.
    """
    size, clusters = seeds.shape[0], len(reader.prior)
    ones = sparse.with_weights(seeds, np.ones(seeds.nnz))
    by_seed = sparse.largest(sparse.scaled(ones, sizes * (sizes >= 5)).T.tocsr(), _SEEDED_CLASSES)
    seeded = sparse.packed(by_seed)
    cues = sparse.packed((ones + sparse.largest(seed_attributes, _SEED_ATTRIBUTES)).sign())
    total = sparse.from_pairs(np.zeros(0), np.zeros(0), 1, (2 * size, clusters))
    for found in shards:
        rows, columns, weights = _sum_windows(found, reader, seeded, cues, size)
        total += sparse.from_pairs(rows, columns, weights, total.shape)
    return Concepts(total[:size], total[size:])


def entity_concepts(concepts: Concepts, prior: Array) -> Matrix:
    """C_e of Eq. 7. Clusters that all text invokes are damped."""
    return sparse.normalised(sparse.largest(_damped(concepts.entity, prior), ENTITY_ENTRIES), "length")


def seed_concepts(concepts: Concepts, prior: Array, seeds: Matrix, entity: Matrix) -> Matrix:
    """C_c of Eq. 7: the filtered sentences, as far as there are any, and else all the seeds' sentences."""
    mass = sparse.reduce_rows(np.add, concepts.filtered.data, concepts.filtered.indptr)
    trust = mass / (mass + 30)
    filtered = sparse.normalised(_damped(concepts.filtered, prior), "length")
    plain = sparse.normalised(sparse.product(seeds, entity, SEED_ENTRIES), "length")
    return sparse.largest(
        sparse.scaled(filtered, trust / 2) + sparse.scaled(plain, 1 - trust / 2), SEED_ENTRIES
    )


def _damped(rows: Matrix, prior: Array) -> Matrix:
    return sparse.with_weights(rows, np.sqrt(rows.data / np.sqrt(prior[rows.indices])))
