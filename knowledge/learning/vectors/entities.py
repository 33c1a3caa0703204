"""What the graph says of each entity."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.graph import ENDING, FIRST, HEAD, Graph
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.terms import Origin
from tailsieve.knowledge.tables.vectors import FULL, Vectors

ISA_ENTRIES, ATTRIBUTE_ENTRIES, WORD_ENTRIES, KINDS, NAMESAKE_ENTRIES = 32, 24, 32, 6, 12
_MODIFIERS = 6
_DEFINITION_WORTH = 3.0  # A document's first sentence, in uses of a pattern.
_TO_HEAD, _TO_ANCESTOR = 0.6, 0.5  # What a class passes on to its head noun and to its curated ancestors.


class Memberships(NamedTuple):
    """N(c, e), by entity."""

    attested: Matrix  # Outside curated sources.
    curated: Matrix
    certainty: Matrix  # How certain curated sources make each edge.
    own: Matrix  # From a class to itself, its head noun and its ending: "rock band" to "band".


def _attested(strengths: Array) -> Array:
    listed, defined, pattern = (
        sparse.counts_of(strengths[:, origin]) for origin in list(Origin)[Origin.LISTED :]
    )
    return np.asarray(listed + pattern + _DEFINITION_WORTH * defined)


def _part_of(edges: Vectors, rows: slice) -> Vectors:
    first, end = edges.start[rows.start], edges.start[rows.stop]
    return Vectors(
        edges.start[rows.start : rows.stop + 1] - first, edges.ids[first:end], edges.weights[first:end]
    )


def memberships(graph: Graph, space: Workspace) -> Memberships:
    edges, size = graph.edges, len(graph.terms)

    def weighed(weigh: Callable[[Array], Array]) -> Matrix:
        parts = (_part_of(edges, rows) for rows in space.blocks(edges.start))
        return space.stack(
            (
                sparse.without_zeros(sparse.matrix(weigh(part.weights), part.ids, part.start, size))
                for part in parts
            ),
            size,
        )

    def own(rows: slice) -> Matrix:
        terms = np.arange(rows.start, rows.stop)
        columns, weights = (
            np.column_stack([terms, graph.terms.parts[rows][:, [HEAD, ENDING]]]),
            np.tile([1, _TO_HEAD, _TO_HEAD], len(terms)),
        )
        return sparse.from_pairs((terms - rows.start).repeat(3), columns.ravel(), weights, (len(terms), size))

    return Memberships(
        weighed(_attested),
        weighed(lambda strengths: sparse.counts_of(strengths[:, Origin.TYPICAL])),
        weighed(lambda strengths: strengths[:, Origin.CURATED] / np.float32(FULL)),
        space.stack(map(own, space.blocks(edges.start)), size),
    )


def _specificity(curated: Matrix) -> Array:
    """Near 0 for a class that holds almost everything, as "physical entity" does, and 1 for most."""
    sizes = np.bincount(curated.indices, minlength=curated.shape[1])
    return np.asarray(np.clip(np.log((sizes.max() + 100) / (sizes + 1)) / 6, 0.02, 1), np.float32)


def isa_contexts(known: Memberships, space: Workspace) -> Matrix:
    """I_e of Eq. 5: P(c|e), where an attested class also counts towards its head noun and ancestors."""
    specificity = _specificity(known.curated)
    curated = space.apply(
        lambda rows: sparse.with_weights(rows, rows.data * specificity[rows.indices]), known.curated
    )
    ancestors = space.apply(lambda rows: sparse.normalised(sparse.largest(rows, 8), "max"), curated)
    implied = space.apply(lambda own: own + _TO_ANCESTOR * sparse.product(own, ancestors, 8), known.own)

    def context(attested: Matrix, curated: Matrix) -> Matrix:
        return sparse.normalised(
            sparse.largest(sparse.product(attested, implied, ISA_ENTRIES) + curated, ISA_ENTRIES), "sum"
        )

    return space.apply(context, known.attested, curated)


def attribute_contexts(counts: Matrix) -> Matrix:
    """A_e of Eq. 6: P(a|e) = N(e, a) / N(e)."""
    return sparse.largest(sparse.normalised(counts, "sum"), ATTRIBUTE_ENTRIES)


def kinds(known: Memberships, space: Workspace) -> Vectors:
    """An entity's main attested classes, from which paths in the graph start."""
    return space.pack(
        lambda rows: sparse.normalised(sparse.product(rows, known.own, KINDS), "sum"), known.attested
    )


def descriptions(graph: Graph, known: Memberships, space: Workspace) -> Matrix:
    """The words that describe an entity or narrow its classes, and those that they imply, at unit length.

    The rarer weigh more.
    """
    size = len(graph.terms)
    origins = np.sqrt(np.bitwise_count(graph.words.weights), dtype=np.float32)
    modifiers = space.kept_matrix(
        sparse.from_pairs(np.arange(size), graph.terms.parts[:, FIRST], 1, (size, size))
    )
    words = space.apply(
        lambda own, attested: (
            own + sparse.normalised(sparse.product(attested, modifiers, _MODIFIERS), "max").sqrt()
        ),
        sparse.matrix(origins, graph.words.ids, graph.words.start, size),
        known.attested,
    )
    rarity = np.log1p(
        np.float32(np.count_nonzero(sparse.row_sizes(words))) / (space.column_sums(sparse.ones, words) + 20)
    )
    links = space.kept_matrix(sparse.identity(size) + graph.links)

    def weighed(rows: Matrix) -> Matrix:
        implied = sparse.product(rows, links, WORD_ENTRIES, rank_by=rarity)
        return sparse.normalised(
            sparse.with_weights(implied, np.minimum(implied.data, 1.5) * rarity[implied.indices]), "length"
        )

    return space.apply(weighed, words)


def namesakes(graph: Graph, isa: Matrix, space: Workspace) -> Vectors:
    """For a word, the summed isA contexts of the names that start or end with it."""
    size, names = len(graph.terms), np.flatnonzero(sparse.row_sizes(isa)).astype(np.int32)
    first, last = (
        sparse.from_pairs(graph.terms.parts[names, part], names, weight, (size, size))
        for part, weight in ((FIRST, 0.3), (HEAD, 1.0))
    )
    return space.pack(
        lambda one, other: sparse.normalised(sparse.product(one + other, isa, NAMESAKE_ENTRIES), "length"),
        first,
        last,
    )
