"""Learns from the knowledge itself which classes exclude each other, and which are listed in full."""

from collections.abc import Mapping

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.entities import memberships
from tailsieve.knowledge.learning.vectors.graph import FIRST, Graph
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.exclusions import Exclusions, Nature
from tailsieve.knowledge.tables.terms import Origin, Tables, Trait
from tailsieve.knowledge.tables.vectors import Vectors
from tailsieve.knowledge.text.keys import find_all, term_keys

_CATEGORIES, _TRIED, _ENTRIES, _REGION_ENTRIES = 96, 600, 12, 64
_SURE = 0.5
# Stored shares, just under and over that of a word whose case no source shows.
_MOSTLY_NAME, _SEEN_AS_NAME = 200, 210
_TOO_BROAD = 0.3  # Of the largest class, which in a taxonomy holds everything.
_ALIKE = 0.7  # The Jaccard overlap from which two classes count as one category.
_CURATED_WORTH = 0.3  # Of a member that texts name: they show better how a class's name is used.
_OWN_WORTH = 2  # What a class's own categories weigh, in members.
_ENOUGH_IN_REGION, _ENOUGH_MENTIONS, _UNSEEN_MEMBERS = 5, 50, 10


def _categories(members: Matrix, spoken_of: Array, space: Workspace) -> Array:
    """The broadest classes that differ from each other."""
    sizes = space.column_sums(lambda rows: rows, members := sparse.scaled(members, spoken_of))
    tried = np.argsort(-sizes, kind="stable")[: min(_TRIED, np.count_nonzero(sizes))]
    own = members[:, tried]
    shared, sizes = (own.T @ own).toarray(), sizes[tried]
    kept: list[int] = []
    for at in np.flatnonzero((len(tried) <= _CATEGORIES) | (sizes < _TOO_BROAD * sizes[:1])).tolist():
        if (shared[at, kept] < _ALIKE * (sizes[at] + sizes[kept] - shared[at, kept])).all():
            kept.append(at)
    return np.asarray(tried[kept[:_CATEGORIES]])


def _sure(rows: Matrix) -> Matrix:
    return sparse.without_zeros(sparse.with_weights(rows, rows.data >= _SURE))


def _regions(graph: Graph, space: Workspace) -> tuple[Vectors, Array]:
    """Each listed entity's regions, and whether each term is one."""
    size, words = len(graph.terms), graph.words
    listed = sparse.without_zeros(
        sparse.matrix(words.weights & 1 << Origin.CURATED, words.ids, words.start, size)
    )
    links, is_listed = sparse.identity(size) + graph.links, sparse.row_sizes(listed) > 0
    implied = sparse.ones(sparse.product(listed, links, _REGION_ENTRIES))
    around = sparse.product(implied + sparse.scaled(sparse.identity(size), is_listed), links, _REGION_ENTRIES)
    return space.pack(sparse.ones, around), space.column_sums(sparse.ones, implied) >= _ENOUGH_IN_REGION


def _confirmed(graph: Graph) -> Array:
    """For each class, the share of its mentions in `--isa` files that a curated source bears out."""
    _, classes, strengths = graph.edges
    places = np.flatnonzero(strengths[:, Origin.LISTED])
    counts = sparse.counts_of(strengths[places, Origin.LISTED])
    some, every = (
        np.bincount(classes[places], part, len(graph.terms))
        for part in (counts * (strengths[places, Origin.CURATED] > 0), counts)
    )
    return np.asarray(some / (every + _ENOUGH_MENTIONS))


def _inherited(graph: Graph, sure: Matrix) -> Array:
    heads = graph.terms.heads
    compounds = np.flatnonzero((heads != np.arange(len(heads))) & (sparse.row_sizes(sure) > 0))
    of_heads = sure[heads[compounds]]
    return np.asarray((of_heads.multiply(sure[compounds]).sum(axis=0) + 1) / (of_heads.sum(axis=0) + 2))


def learn_exclusions(
    graph: Graph, tables: Tables, listed_shares: Mapping[str, float], space: Workspace
) -> Exclusions:
    """Without curated sources, the classes that an entity is mainly given stand in for them."""
    terms, size, known = graph.terms, len(graph.terms), memberships(graph, space)
    kinds = sparse.unpacked(tables.kinds, size)
    certainty = known.certainty if known.certainty.nnz else kinds.sqrt()
    sure = space.apply(_sure, certainty)
    chosen = _categories(sure, tables.traits[:, Trait.EVIDENCE] > 0, space)
    selection = sparse.from_pairs(chosen, np.arange(len(chosen)), 1, (size, _CATEGORIES))
    own = (certainty @ selection).maximum(selection)
    categories = space.pack(
        lambda rows, mine: sparse.largest(mine.maximum((rows @ own).sqrt()), _ENTRIES), kinds, own
    )

    members = space.transposed(
        space.apply(
            lambda attested, curated: (
                sparse.normalised(attested, "max").sqrt().maximum(_CURATED_WORTH * curated)
            ),
            known.attested,
            known.certainty,
        )
    )
    is_placed = (sparse.row_sizes(own) > 0).astype(np.float32)
    shares = sparse.scaled(
        sparse.product(members, own, _ENTRIES) + _OWN_WORTH * own,
        1 / (members @ is_placed + _OWN_WORTH * is_placed + _SURE),
    )
    shares = sparse.scaled(shares, sparse.row_sizes(members) > 0)
    expected = sparse.normalised(shares.power(2), "sum")

    opening = np.where(terms.parts[:, FIRST] >= 0, terms.parts[:, FIRST], terms.heads)
    is_new = (tables.traits[:, Trait.CURATED] == 0).astype(np.float32)
    # In a taxonomy, a capital on the first word alone marks a Latin name or one like "English oak".
    least = np.where(is_new, _SEEN_AS_NAME, _MOSTLY_NAME)
    opens, ends = (tables.traits[part, Trait.NAME] > least for part in (opening, terms.heads))
    is_proper = np.maximum(ends, opens * is_new)
    complete = _confirmed(graph)
    listed = find_all(terms.index, term_keys(list(listed_shares), terms.stems))
    np.maximum.at(complete, listed[listed >= 0], np.array(list(listed_shares.values()))[listed >= 0])
    regions, is_region = _regions(graph, space)
    nameable = expected @ (is_proper @ own / (own.sum(axis=0) + 1))
    # A taxonomy lists few names. Until other sources give a class members, its categories speak for it.
    among_new = (members @ (is_proper * is_new) + _UNSEEN_MEMBERS * nameable) / (
        members @ is_new + _UNSEEN_MEMBERS
    )
    columns = {
        Nature.PROPER: is_proper,
        Nature.REGION: is_region & (opens | ends),
        Nature.RIGID: sparse.reduce_rows(np.maximum, shares.data, shares.indptr),
        Nature.COMPLETE: complete,
        Nature.NAMED: np.maximum(members @ is_proper / (sparse.row_sums(members) + 1), among_new),
        Nature.NAMEABLE: nameable,
        Nature.TESTED: members @ is_new / (members @ is_new + _OWN_WORTH),
        Nature.INHERITED: _inherited(graph, sure),
    }
    natures = space.kept(np.column_stack([sparse.share_bytes(columns[nature]) for nature in Nature]))
    return read_only(Exclusions(natures, categories, space.pack(lambda rows: rows, expected), regions))
