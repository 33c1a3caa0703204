"""The evidence that one known term is a member of one known class."""

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.tables.terms import Origin, Tables, Trait
from tailsieve.knowledge.tables.vectors import (
    FULL,
    LOG_STEPS,
    Vectors,
    affinity,
    cosine,
    place_of,
    size,
    weight_of,
)

GRAPH = block(
    "curated", "attested", "listed", "defined", "pattern", "margin", "path_curated", "path_attested",
    "affinity", "best_affinity", "described",
)  # fmt: skip
CONTEXTS = block("isa", "attribute", "concept", "words")
SUPPORT = block("same", "curated", "margin", "affinity")
_LOG_UNIT = 60.0  # Makes a stored count of 20 about 1.
_STRAY_SHARE, _MAIN_SHARE = 0.02, 0.25  # Of an entity's evidence.
# The same as differences between stored counts, which are logarithms.
_BELOW_ALL, _STRAY_TO_MAIN = (
    int(-LOG_STEPS * np.log(_STRAY_SHARE)),
    int(LOG_STEPS * np.log(_MAIN_SHARE / _STRAY_SHARE)),
)


@kernel
def _margin(vectors: Vectors, entity: int, class_id: int) -> float:
    """The class's weight in the entity's isA context beside that of its best rival."""
    place = place_of(vectors, entity, class_id)
    if place < 0:
        return 0.0
    best = vectors.weights[place]
    for other in range(np.uint64(vectors.start[entity]), np.uint64(vectors.start[entity + 1])):
        best = max(best, vectors.weights[other])
    return float(np.sqrt(vectors.weights[place] / best))


@kernel
def edge_strengths(edges: Vectors, entity: int, class_id: int) -> tuple[float, float]:
    """How certain curated sources make an edge, and how well the others attest it."""
    place = place_of(edges, entity, class_id)
    if place < 0:
        return 0.0, 0.0
    row = edges.weights[place]
    attested = max(row[Origin.LISTED.value], row[Origin.DEFINED.value], row[Origin.PATTERN.value])
    return row[Origin.CURATED.value] / FULL, attested / _LOG_UNIT


@kernel
def _weighed(attested: float, traits: Array, entity: int) -> float:
    """An edge beside all the entity's evidence: 0 up to a stray share, and 1 from a main one."""
    if attested == 0:
        return 0.0
    return min(
        max((attested * _LOG_UNIT - traits[entity, Trait.EVIDENCE.value] + _BELOW_ALL) / _STRAY_TO_MAIN, 0.0),
        1.0,
    )


@kernel
def match_graph(tables: Tables, entity: int, class_id: int, out: Block) -> None:
    """Write the `GRAPH` features."""
    edges, kinds = tables.edges, tables.kinds
    place = place_of(edges, entity, class_id)
    if place >= 0:
        row = edges.weights[place]
        out.curated = row[Origin.CURATED.value] / FULL
        out.listed = row[Origin.LISTED.value] / _LOG_UNIT
        out.defined = row[Origin.DEFINED.value] > 0
        out.pattern = row[Origin.PATTERN.value] / _LOG_UNIT
        out.attested = _weighed(edge_strengths(edges, entity, class_id)[1], tables.traits, entity)
    out.margin = _margin(tables.entity.isa, entity, class_id)
    by_curated = by_attested = 0.0
    for step in range(size(kinds, entity)):
        at = np.int64(kinds.start[entity]) + step
        curated, attested = edge_strengths(edges, kinds.ids[at], class_id)
        by_curated += curated * kinds.weights[at] / FULL
        by_attested += _weighed(attested, tables.traits, kinds.ids[at]) * kinds.weights[at] / FULL
    out.path_curated, out.path_attested = np.sqrt(by_curated), np.sqrt(by_attested)
    mean, best = affinity(tables.entity.isa, entity, tables.affinity, class_id)
    out.affinity, out.best_affinity = np.sqrt(mean), best
    out.described = np.sqrt(weight_of(tables.entity.words, entity, class_id))


@kernel
def match_contexts(tables: Tables, entity: int, class_id: int, out: Block) -> None:
    """Write the cosine of each of the `CONTEXTS` with the seeds', or NaN where there is none."""
    own, seeds = tables.entity, tables.seeds
    out.isa = cosine(own.isa, entity, seeds.isa, class_id)
    out.attribute = cosine(own.attribute, entity, seeds.attribute, class_id)
    out.concept = cosine(own.concept, entity, seeds.concept, class_id)
    out.words = cosine(own.words, entity, seeds.words, class_id)


@kernel
def match_part(edges: Vectors, isa: Vectors, shared: Vectors, part: int, class_id: int, out: Block) -> None:
    """Write the `SUPPORT` features, a short form of the evidence for one part of a phrase."""
    if part >= 0:
        out.same = part == class_id
        out.curated = edge_strengths(edges, part, class_id)[0]
        out.margin = _margin(isa, part, class_id)
        out.affinity = np.sqrt(affinity(isa, part, shared, class_id)[0])
