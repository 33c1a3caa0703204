"""Chooses edges that are very likely true or false, and hides them from a copy of the graph."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.match import edge_strengths
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.graph import Graph
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.terms import Origin, Tables, Trait
from tailsieve.knowledge.tables.vectors import FULL, Vectors

_POOL = 4_000_000  # Edges looked at.
_EACH_KIND = 5000
_HIDDEN_SHARE = 0.08  # Of the entities that qualify, so that the classes keep their seeds.
_MAIN_SHARE = 0.08  # Of an entity's evidence. Much-cited entities collect junk edges with high counts.
_CURATED = 1 << Origin.CURATED | 1 << Origin.TYPICAL
_ALL = (1 << len(Origin)) - 1
_LITTLE, _CONFIRMED = 3.0, 0.45


class HeldOut(NamedTuple):
    """One edge for each of some entities, with the origins to hide as bits."""

    entities: Array
    classes: Array
    good: Array
    from_entity: Array  # Hidden from all the entity's edges and its description.
    from_edge: Array  # Hidden from its edges to classes with this class's head noun.
    from_class: Array  # Hidden from its edge to this very class.


def _draw(rng: np.random.Generator, entities: Array, chances: Array) -> Array:
    """Places drawn by their chances, at most one for an entity."""
    places = np.flatnonzero(chances > 0)
    order = places[np.argsort(rng.exponential(size=len(places)) / chances[places])]
    first = np.sort(np.unique(entities[order], return_index=True)[1])
    return np.asarray(order[first[: min(_EACH_KIND, int(len(first) * _HIDDEN_SHARE) + 2)]])


def hold_out(graph: Graph, tables: Tables, rng: np.random.Generator) -> HeldOut:
    """Good edges are curated, defined or well attested. Bad ones are attested, but deny curated knowledge."""
    edges, traits, heads = graph.edges, tables.traits, graph.terms.heads
    pool = np.sort(rng.choice(len(edges.ids), min(_POOL, len(edges.ids)), replace=False))
    entities, classes = np.searchsorted(edges.start, pool, side="right") - 1, edges.ids[pool]
    curated = edges.weights[pool, Origin.CURATED] / FULL
    typical, listed, defined, pattern = (
        sparse.counts_of(edges.weights[pool, origin]) for origin in list(Origin)[1:]
    )

    # An extractor meets terms that texts speak of, and a large class less often than its size suggests.
    cited, members = (sparse.counts_of(traits[classes, trait]) for trait in (Trait.CITED, Trait.MEMBERS))
    spoken_of = np.sqrt(sparse.counts_of(traits[entities, Trait.USES]).clip(0, 400) + 0.5)
    chances = spoken_of * np.sqrt((cited + 1) / (members + 1)) / (members + 10) ** 0.2
    both_curated = (traits[entities, Trait.CURATED] > 200) & (traits[heads[classes], Trait.CURATED] > 200)
    attested = listed + pattern + defined
    is_main = attested >= _MAIN_SHARE * sparse.counts_of(traits[entities, Trait.EVIDENCE])
    well_attested = is_main & ((listed + pattern >= 5) | ((listed > 0) & (pattern + defined > 0)))

    drawn = [
        _draw(rng, entities, chances * (curated >= 0.6) * np.sqrt(typical)),
        _draw(rng, entities, chances * (defined > 0) * is_main),
        _draw(rng, entities, chances * (well_attested if well_attested.sum() > 100 else attested > 0)),
    ]
    is_narrow = (heads[classes] != classes) & (attested > 0) & (members < 4)
    narrow = _draw(rng, entities, spoken_of * is_narrow)
    confirmed = [
        max(edge_strengths(tables.edges, entity, head)) >= _CONFIRMED
        for entity, head in zip(entities[narrow].tolist(), heads[classes[narrow]].tolist(), strict=True)
    ]
    drawn.append(narrow[np.array(confirmed, bool)])
    doubtful = _draw(
        rng, entities, chances * (both_curated & (curated == 0) & (attested > 0) & ~well_attested)
    )
    drawn.append(doubtful[_contradicted(graph, entities[doubtful], heads[classes[doubtful]])])
    places = np.concatenate(drawn)
    kind = np.repeat(np.arange(len(drawn)), [len(part) for part in drawn])

    # An entity loses the whole origin that vouched for its edge, as if that source had never met it, and
    # others at random. What stays is then as telling as in real use, in what it says and in what it omits.
    # Only an entity with little evidence, or with no other source, may lose just the one edge.
    vouched = np.where(listed[places] > 0, 1 << Origin.LISTED, 1 << Origin.PATTERN)
    vouched = np.select(
        [kind == 0, (kind == 1) | (listed + pattern == 0)[places]], [_CURATED, 1 << Origin.DEFINED], vouched
    )
    coin = rng.random((5, len(places)))
    others = (
        (coin[0] < 0.25) * _CURATED | (coin[1] < 0.3) << Origin.DEFINED | (coin[2] < 0.2) << Origin.LISTED
    )
    evidence = sparse.counts_of(traits[entities[places], Trait.EVIDENCE])
    owned, owner = sparse.entry_places(edges, entities[places])
    origins = np.zeros(len(places), np.int64)
    np.bitwise_or.at(origins, owner, (edges.weights[owned] > 0) @ (1 << np.arange(len(Origin))))
    edge_only = (kind > 0) & ((coin[3] < _LITTLE / (_LITTLE + evidence)) | (origins & ~vouched == 0))
    from_entity = np.where(edge_only, others & ~vouched, others | vouched)
    from_edge = np.where(edge_only, vouched, 0)
    # A narrow class is forgotten, and so are some phrases, which must then be read by their parts.
    from_entity, from_edge = from_entity * (kind != 3), from_edge * (kind != 3)
    from_entity[(heads[entities[places]] != entities[places]) & (coin[4] < 0.25) & (kind < 3)] = _ALL
    once = np.sort(np.unique(entities[places], return_index=True)[1])
    columns = (entities[places], classes[places], kind < 4, from_entity, from_edge, _ALL * (kind == 3))
    return HeldOut(*(column[once] for column in columns))


def _contradicted(graph: Graph, entities: Array, classes: Array) -> Array:
    """Whether curated knowledge places the entity far from the class."""
    size, edges = len(graph.terms), graph.edges
    typical = sparse.matrix(sparse.counts_of(edges.weights[:, Origin.TYPICAL]), edges.ids, edges.start, size)
    own = sparse.normalised(typical[entities].sqrt(), "length")
    above = sparse.normalised(typical[classes].sqrt(), "length")
    is_member = np.array(
        [typical[entity, name] > 0 for entity, name in zip(entities, classes, strict=True)], bool
    )
    return np.asarray((own.multiply(above).sum(axis=1) < 0.35) & ~is_member)


def hide(graph: Graph, held: HeldOut) -> Graph:
    """The graph as it would be had the held-out evidence never been found."""
    heads = graph.terms.heads
    places, owner = sparse.entry_places(graph.edges, held.entities)
    same_head = heads[graph.edges.ids[places]] == heads[held.classes[owner]]
    hidden = held.from_entity[owner] | np.where(same_head, held.from_edge[owner], 0)
    hidden |= np.where(graph.edges.ids[places] == held.classes[owner], held.from_class[owner], 0)
    strengths = graph.edges.weights.copy()
    for origin in Origin:
        strengths[places[hidden & 1 << origin != 0], origin] = 0

    places, owner = sparse.entry_places(graph.words, held.entities)
    own_word = graph.words.ids[places] == heads[held.classes[owner]]
    origins = graph.words.weights.copy()
    origins[places] &= ~(held.from_entity[owner] | np.where(own_word, held.from_edge[owner], 0)).astype(
        np.uint8
    )
    return replace(
        graph, edges=graph.edges._replace(weights=strengths), words=graph.words._replace(weights=origins)
    )


def thinned(graph: Graph, edges_left: int, space: Workspace) -> Graph:
    """The graph of the entities with the lowest keys, which is a fair sample of them."""
    start, ids, weights = graph.edges
    end = start[np.searchsorted(start, np.uint32(edges_left), side="right") - 1]
    return replace(graph, edges=Vectors(space.kept(np.minimum(start, end)), ids[:end], weights[:end]))
