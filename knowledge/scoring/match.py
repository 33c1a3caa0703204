"""The evidence that one known term is a member of one known class."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.scoring.tables import (
    FULL,
    Origin,
    Tables,
    Trait,
    Vectors,
    affinity,
    cosine,
    place_of,
    size,
    weight_of,
)

GRAPH = (
    "curated", "attested", "listed", "defined", "pattern", "margin", "path_curated", "path_attested",
    "affinity", "best_affinity", "described",
)  # fmt: skip
CONTEXTS = ("isa", "attribute", "concept", "words")
SUPPORT = ("same", "curated", "margin", "affinity")
_LOG_UNIT = 60.0  # Makes a stored count of 20 about 1.


@kernel
def _margin(vectors: Vectors, entity: int, wanted: int) -> float:
    """The class's weight in the entity's isA context beside that of its best rival."""
    place = place_of(vectors, entity, wanted)
    if place < 0:
        return 0.0
    best = vectors.weights[place]
    for other in range(np.uint64(vectors.start[entity]), np.uint64(vectors.start[entity + 1])):
        best = max(best, vectors.weights[other])
    return float(np.sqrt(vectors.weights[place] / best))


@kernel
def edge_strengths(edges: Vectors, entity: int, wanted: int) -> tuple[float, float]:
    """How certain curated sources make an edge, and how well the others attest it."""
    place = place_of(edges, entity, wanted)
    if place < 0:
        return 0.0, 0.0
    row = edges.weights[place]
    attested = max(row[Origin.LISTED.value], row[Origin.DEFINED.value], row[Origin.PATTERN.value])
    return row[Origin.CURATED.value] / FULL, attested / _LOG_UNIT


@kernel
def _weighed(attested: float, traits: Array, entity: int) -> float:
    """An edge beside all the entity's evidence: 0 up to a share of 2%, and 1 from 25%."""
    if attested == 0:
        return 0.0
    return min(max((attested * _LOG_UNIT - traits[entity, Trait.EVIDENCE.value] + 78) / 50, 0.0), 1.0)


@kernel
def match_graph(tables: Tables, entity: int, wanted: int, out: Array) -> None:
    """Write the `GRAPH` features."""
    edges, kinds = tables.edges, tables.kinds
    place = place_of(edges, entity, wanted)
    if place >= 0:
        row = edges.weights[place]
        out[0] = row[Origin.CURATED.value] / FULL
        out[2] = row[Origin.LISTED.value] / _LOG_UNIT
        out[3] = row[Origin.DEFINED.value] > 0
        out[4] = row[Origin.PATTERN.value] / _LOG_UNIT
        out[1] = _weighed(edge_strengths(edges, entity, wanted)[1], tables.traits, entity)
    out[5] = _margin(tables.entity.isa, entity, wanted)
    by_curated = by_attested = 0.0
    for step in range(size(kinds, entity)):
        at = np.int64(kinds.start[entity]) + step
        curated, attested = edge_strengths(edges, kinds.ids[at], wanted)
        by_curated += curated * kinds.weights[at] / FULL
        by_attested += _weighed(attested, tables.traits, kinds.ids[at]) * kinds.weights[at] / FULL
    out[6], out[7] = np.sqrt(by_curated), np.sqrt(by_attested)
    mean, best = affinity(tables.entity.isa, entity, tables.affinity, wanted)
    out[8], out[9] = np.sqrt(mean), best
    out[10] = np.sqrt(weight_of(tables.entity.words, entity, wanted))


@kernel
def match_contexts(tables: Tables, entity: int, wanted: int, out: Array) -> None:
    """Write the cosine of each of the `CONTEXTS` with the seeds', or NaN where there is none."""
    own, seeds = tables.entity, tables.seeds
    out[0] = cosine(own.isa, entity, seeds.isa, wanted)
    out[1] = cosine(own.attribute, entity, seeds.attribute, wanted)
    out[2] = cosine(own.concept, entity, seeds.concept, wanted)
    out[3] = cosine(own.words, entity, seeds.words, wanted)


@kernel
def match_part(edges: Vectors, isa: Vectors, shared: Vectors, part: int, wanted: int, out: Array) -> None:
    """Write the `SUPPORT` features, a short form of the evidence for one part of a phrase."""
    if part >= 0:
        out[0] = part == wanted
        out[1] = edge_strengths(edges, part, wanted)[0]
        out[2] = _margin(isa, part, wanted)
        out[3] = np.sqrt(affinity(isa, part, shared, wanted)[0])
