"""What the graph says of each entity."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.scoring.tables import FULL, Origin
from tailsieve.knowledge.vectors import sparse
from tailsieve.knowledge.vectors.graph import ENDING, FIRST, HEAD, Graph
from tailsieve.knowledge.vectors.sparse import Matrix

ISA_ENTRIES, ATTRIBUTE_ENTRIES, WORD_ENTRIES, KINDS, NAMESAKE_ENTRIES = 32, 24, 32, 6, 12
_MODIFIERS = 6
_DEFINITION_WORTH = 3.0  # A document's first sentence, in uses of a pattern.
_TO_HEAD, _TO_ANCESTOR = 0.6, 0.5  # What a class passes on to its head noun and to its curated ancestors.


class Memberships(NamedTuple):
    """N(c, e), by entity."""

    attested: Matrix  # Outside curated sources.
    curated: Matrix
    broader: Matrix  # From a class to its head noun and its ending: "rock band" to "band".


def _edge_matrix(graph: Graph, values: Array) -> Matrix:
    rows = sparse.matrix(values, graph.edges.ids.copy(), graph.edges.start, len(graph.terms))
    rows.eliminate_zeros()
    return rows.copy()  # Gives back the memory of the zeros.


def certainties(graph: Graph) -> Matrix:
    """How certain curated sources make each edge."""
    return _edge_matrix(graph, graph.edges.weights[:, Origin.CURATED] / np.float32(FULL))


def memberships(graph: Graph) -> Memberships:
    edges, size = graph.edges, len(graph.terms)
    attested = sparse.counts_of(edges.weights[:, Origin.LISTED])
    attested += sparse.counts_of(edges.weights[:, Origin.PATTERN])
    attested += _DEFINITION_WORTH * sparse.counts_of(edges.weights[:, Origin.DEFINED])
    broader = sparse.from_pairs(
        np.repeat(np.arange(size), 2), graph.terms.parts[:, [HEAD, ENDING]].ravel(), _TO_HEAD, (size, size)
    )
    curated = sparse.counts_of(edges.weights[:, Origin.TYPICAL])
    return Memberships(_edge_matrix(graph, attested), _edge_matrix(graph, curated), broader)


def _specificity(curated: Matrix) -> Array:
    """Near 0 for a class that holds almost everything, as "physical entity" does, and 1 for most."""
    sizes = np.bincount(curated.indices, minlength=curated.shape[1])
    return np.asarray(np.clip(np.log((sizes.max() + 100) / (sizes + 1)) / 6, 0.02, 1), np.float32)


def isa_contexts(known: Memberships) -> Matrix:
    """I_e of Eq. 5: P(c|e), where an attested class also counts towards its head noun and ancestors."""
    own = sparse.identity(known.broader.shape[0]) + known.broader
    curated = sparse.with_weights(
        known.curated, known.curated.data * _specificity(known.curated)[known.curated.indices]
    )
    ancestors = sparse.normalised(sparse.largest(curated, 8), "max")
    implied = own + _TO_ANCESTOR * sparse.product(own, ancestors, 8)
    attested = sparse.product(known.attested, implied, ISA_ENTRIES)
    return sparse.normalised(sparse.largest(attested + curated, ISA_ENTRIES), "sum")


def attribute_contexts(counts: Matrix) -> Matrix:
    """A_e of Eq. 6: P(a|e) = N(e, a) / N(e)."""
    return sparse.largest(sparse.normalised(counts, "sum"), ATTRIBUTE_ENTRIES)


def kinds(known: Memberships) -> Matrix:
    """An entity's main attested classes, from which paths in the graph start."""
    own = sparse.identity(known.broader.shape[0]) + known.broader
    return sparse.normalised(sparse.product(known.attested, own, KINDS), "sum")


def descriptions(graph: Graph, known: Memberships) -> Matrix:
    """The words that describe an entity or narrow its classes, and those that they imply; the rarer weigh
    more.
    """
    size = len(graph.terms)
    origins = np.bitwise_count(graph.words.weights)
    words = sparse.matrix(np.sqrt(origins, dtype=np.float32), graph.words.ids, graph.words.start, size)
    modifiers = sparse.from_pairs(np.arange(size), graph.terms.parts[:, FIRST], 1, (size, size))
    words += sparse.normalised(sparse.product(known.attested, modifiers, _MODIFIERS), "max").sqrt()
    spread = np.bincount(words.indices, minlength=size).astype(np.float32)
    rarity = np.log1p(np.count_nonzero(sparse.row_sizes(words)) / (spread + 20))
    implied = sparse.product(words, sparse.identity(size) + graph.links, WORD_ENTRIES, rank_by=rarity)
    return sparse.with_weights(implied, np.minimum(implied.data, 1.5) * rarity[implied.indices])


def namesakes(graph: Graph, isa: Matrix) -> Matrix:
    """For a word, the summed isA contexts of the names that start or end with it."""
    size = len(graph.terms)
    names = np.flatnonzero(sparse.row_sizes(isa))
    words = graph.terms.parts[names][:, [FIRST, HEAD]].ravel()
    bearers = sparse.from_pairs(words, np.repeat(names, 2), np.tile([0.3, 1.0], len(names)), (size, size))
    return sparse.product(bearers, isa, NAMESAKE_ENTRIES)
