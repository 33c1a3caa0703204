"""What the graph says of each class: its members, its seeds, and the classes that overlap with it."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.entities import Memberships
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.vectors import Vectors

SEEDS, MEMBERS, SEED_ENTRIES, AFFINITY_ENTRIES = 10, 50, 48, 96


class Seeds(NamedTuple):
    """Each class's seeds with their weights, and how well they agree, from 0 to 1."""

    weights: Matrix
    agreement: Array


def class_members(known: Memberships, space: Workspace) -> Matrix:
    """N(c, e) by class. A member of "rock band" is one of "band" too."""
    return space.transposed(
        space.apply(
            lambda attested, curated: sparse.product(attested, known.own, 256) + curated,
            known.attested,
            known.curated,
        )
    )


def completeness(known: Memberships, space: Workspace) -> Array:
    """For each class, the share of its attested members that curated sources confirm, of those they know."""

    def of_known(attested: Matrix, certainty: Matrix) -> Matrix:
        return sparse.scaled(sparse.normalised(attested, "sum"), sparse.row_sizes(certainty) > 0)

    def confirmed(attested: Matrix, certainty: Matrix) -> Matrix:
        return of_known(attested, certainty).multiply(sparse.ones(certainty))

    some, every = (space.column_sums(part, known.attested, known.certainty) for part in (confirmed, of_known))
    return np.asarray(some / (every + 1))


def typical_members(members: Matrix, count: int = MEMBERS) -> Matrix:
    """The members with the highest P(e|c) = N(c, e) / N(c)."""
    return sparse.largest(sparse.normalised(members, "sum"), count)


def seed_sum(seeds: Matrix, contexts: Matrix) -> Matrix:
    """I_c, A_c and C_c of Eq. 5 to 7: the sum of the seeds' contexts."""
    return sparse.product(seeds, contexts, SEED_ENTRIES)


def agreeing_seeds(typical: Matrix, isa: Matrix, space: Workspace) -> Seeds:
    """Weigh typical members by their likeness to the rest, in classes other than the one in question."""
    unit = space.apply(lambda rows: sparse.normalised(rows, "length"), isa)
    agreement = np.zeros(typical.shape[0], np.float32)

    def choose(rows: slice) -> Matrix:
        members = sparse.rows_of(typical, rows)
        weights = typicality = sparse.normalised(members, "max").sqrt()
        for _ in range(2):
            centre = sparse.normalised(seed_sum(weights, unit), "length")
            likeness = sparse.pair_dots(typicality, centre, unit, first_row=rows.start)
            weights = sparse.with_weights(typicality, typicality.data * (likeness + 0.02))
        agreement[rows] = sparse.row_sums(sparse.with_weights(members, likeness)) / (
            sparse.row_sizes(members) + 2
        )
        return sparse.normalised(sparse.largest(weights, SEEDS), "max")

    return Seeds(space.stack(space.each_block(choose, typical.indptr), typical.shape[1]), agreement)


def affinities(members: Matrix, known: Memberships, isa: Matrix, space: Workspace) -> Vectors:
    """For class c, P(c | member of another class), for the classes that tell most about it.

    A membership is as sure as curated sources are, or as its share of the entity's evidence. One shared
    member is discounted, so that an entity's own edge never vouches for it.
    """
    evidence = space.row_values(
        lambda mined, curated: sparse.row_sums(mined) + sparse.row_sums(curated),
        known.attested,
        known.curated,
    )
    holds = space.apply(lambda rows: sparse.normalised(rows, "max").sqrt(), isa)
    sizes = space.column_sums(lambda rows: rows, holds)
    rank_by = (sizes + 5) ** np.float32(-0.6)

    def overlap(rows: Matrix, certainty: Matrix) -> Matrix:
        shares = np.sqrt(np.minimum(3 * rows.data / (evidence[rows.indices] + 1), 1))
        shared = sparse.product(
            sparse.with_weights(rows, shares).maximum(certainty), holds, AFFINITY_ENTRIES, rank_by
        )
        return sparse.with_weights(shared, (shared.data - 1) / (sizes[shared.indices] + 2))

    return space.pack(overlap, members, space.transposed(known.certainty))
