"""What the graph says of each entity."""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.scoring.tables import Origin
from tailsieve.knowledge.vectors import sparse
from tailsieve.knowledge.vectors.graph import ENDING, FIRST, HEAD, Graph
from tailsieve.knowledge.vectors.sparse import Matrix

ISA_ENTRIES, ATTRIBUTE_ENTRIES, WORD_ENTRIES, KINDS, NAMESAKE_ENTRIES = 32, 24, 24, 6, 12
_DEFINITION_WORTH = 3.0  # A document's first sentence, in uses of a pattern.
_TO_HEAD, _TO_ANCESTOR = 0.6, 0.5  # What a class passes on to its head noun and to its curated ancestors.


class Memberships(NamedTuple):
    """N(c, e), by entity."""

    attested: Matrix  # Outside curated sources.
    curated: Matrix
    broader: Matrix  # From a class to its head noun and its ending: "rock band" to "band".


def memberships(graph: Graph) -> Memberships:
    edges, size = graph.edges, len(graph.terms)

    def counts(values: Array) -> Matrix:
        rows = sparse.matrix(values, edges.ids.copy(), edges.start, size)
        rows.eliminate_zeros()
        return rows

    attested = sparse.counts_of(edges.weights[:, Origin.LISTED])
    attested += sparse.counts_of(edges.weights[:, Origin.PATTERN])
    attested += _DEFINITION_WORTH * sparse.counts_of(edges.weights[:, Origin.DEFINED])
    broader = sparse.from_pairs(
        np.repeat(np.arange(size), 2), graph.terms.parts[:, [HEAD, ENDING]].ravel(), _TO_HEAD, (size, size)
    )
    return Memberships(counts(attested), counts(sparse.counts_of(edges.weights[:, Origin.TYPICAL])), broader)


def isa_contexts(known: Memberships) -> Matrix:
    """I_e of Eq. 5: P(c|e), where an attested class also counts towards its head noun and ancestors."""
    own = sparse.identity(known.broader.shape[0]) + known.broader
    ancestors = sparse.normalised(sparse.largest(known.curated, 8), "max")
    implied = own + _TO_ANCESTOR * sparse.product(own, ancestors, 8)
    attested = sparse.product(known.attested, implied, ISA_ENTRIES)
    return sparse.normalised(sparse.largest(attested + known.curated, ISA_ENTRIES), "sum")


def attribute_contexts(counts: Matrix) -> Matrix:
    """A_e of Eq. 6: P(a|e) = N(e, a) / N(e)."""
    return sparse.largest(sparse.normalised(counts, "sum"), ATTRIBUTE_ENTRIES)


def kinds(known: Memberships) -> Matrix:
    """An entity's main attested classes, from which paths in the graph start."""
    own = sparse.identity(known.broader.shape[0]) + known.broader
    return sparse.normalised(sparse.product(known.attested, own, KINDS), "sum")


def descriptions(graph: Graph) -> Matrix:
    """The words that describe an entity and the words that they imply, the rarer weighted more."""
    size = len(graph.terms)
    origins = np.bitwise_count(graph.words.weights)
    words = sparse.matrix(np.sqrt(origins, dtype=np.float32), graph.words.ids, graph.words.start, size)
    implied = sparse.product(words, sparse.identity(size) + graph.links, WORD_ENTRIES)
    spread = np.bincount(implied.indices, minlength=size).astype(np.float32)
    rarity = np.log1p(np.count_nonzero(sparse.row_sizes(implied)) / (spread + 20))
    return sparse.with_weights(implied, np.minimum(implied.data, 1.5) * rarity[implied.indices])


def namesakes(graph: Graph, isa: Matrix) -> Matrix:
    """For a word, the summed isA contexts of the names that start or end with it."""
    size = len(graph.terms)
    names = np.flatnonzero(sparse.row_sizes(isa))
    words = graph.terms.parts[names][:, [FIRST, HEAD]].ravel()
    bearers = sparse.from_pairs(words, np.repeat(names, 2), np.tile([0.3, 1.0], len(names)), (size, size))
    return sparse.product(bearers, isa, NAMESAKE_ENTRIES)
