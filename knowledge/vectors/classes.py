"""What the graph says of each class: its members, its seeds, and the classes that overlap with it."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.vectors import sparse
from tailsieve.knowledge.vectors.entities import Memberships
from tailsieve.knowledge.vectors.sparse import Matrix

SEEDS, MEMBERS, SEED_ENTRIES, AFFINITY_ENTRIES = 10, 50, 48, 96


class Seeds(NamedTuple):
    """Each class's seeds with their weights, and how well they agree, from 0 to 1."""

    weights: Matrix
    agreement: Array


def class_members(known: Memberships) -> Matrix:
    """N(c, e) by class. A member of "rock band" is one of "band" too."""
    own = sparse.identity(known.broader.shape[0]) + known.broader
    return (sparse.product(known.attested, own, 256) + known.curated).T.tocsr()


def confidences(members: Matrix, certainty: Matrix, evidence: Array) -> Matrix:
    """How sure each membership is: as curated sources are, or as its share of the entity's evidence."""
    shares = np.sqrt(np.minimum(3 * members.data / (evidence[members.indices] + 1), 1))
    return sparse.with_weights(members, shares).maximum(certainty.T.tocsr())


def completeness(attested: Matrix, certainty: Matrix) -> Array:
    """For each class, the share of its attested members that curated sources confirm, of those they know."""
    known = sparse.scaled(sparse.normalised(attested, "sum"), sparse.row_sizes(certainty) > 0)
    return np.asarray(known.multiply(certainty.sign()).sum(axis=0) / (known.sum(axis=0) + 1))


def typical_members(members: Matrix, count: int = MEMBERS) -> Matrix:
    """The members with the highest P(e|c) = N(c, e) / N(c)."""
    return sparse.largest(sparse.normalised(members, "sum"), count)


def seed_sum(seeds: Matrix, contexts: Matrix) -> Matrix:
    """I_c, A_c and C_c of Eq. 5 to 7: the sum of the seeds' contexts."""
    return sparse.product(seeds, contexts, SEED_ENTRIES)


def agreeing_seeds(typical: Matrix, isa: Matrix) -> Seeds:
    """Weigh typical members by their likeness to the rest, in classes other than the one in question."""
    unit = sparse.normalised(isa, "length")
    typicality = sparse.with_weights(typical, np.sqrt(sparse.normalised(typical, "max").data))
    weights = typicality
    for _ in range(2):
        centre = sparse.normalised(seed_sum(weights, unit), "length")
        likeness = sparse.pair_dots(typicality, centre, unit, skip_own=True)
        weights = sparse.with_weights(typicality, typicality.data * (likeness + 0.02))
    agreement = sparse.reduce_rows(np.add, likeness, typical.indptr) / (sparse.row_sizes(typical) + 2)
    return Seeds(sparse.normalised(sparse.largest(weights, SEEDS), "max"), agreement)


def affinities(belongs: Matrix, isa: Matrix) -> Matrix:
    """For class c, P(c | member of another class), for the classes that tell most about it.

    One shared member is discounted, so that an entity's own edge never vouches for it.
    """
    holds = sparse.normalised(isa, "max").sqrt()
    sizes = np.bincount(holds.indices, holds.data, isa.shape[1]).astype(np.float32)
    shared = sparse.product(belongs, holds, AFFINITY_ENTRIES, rank_by=(sizes + 5) ** -0.6)
    return sparse.with_weights(shared, (shared.data - 1) / (sizes[shared.indices] + 2))
