"""Derives all the packed tables from a graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.scoring.conceptualise import Conceptualiser
from tailsieve.knowledge.scoring.tables import (
    FULL,
    Contexts,
    Exhibits,
    Origin,
    Tables,
    Trait,
    Vectors,
    flatten,
)
from tailsieve.knowledge.vectors import classes, concepts, entities, sparse
from tailsieve.knowledge.vectors.clusters import cluster_classes
from tailsieve.knowledge.vectors.graph import Graph
from tailsieve.knowledge.vectors.mentions import Corpus
from tailsieve.knowledge.vectors.sparse import Matrix


@dataclass(frozen=True)
class Readings:
    """What the second pass over the corpus gives."""

    medoids: Array
    reader: Conceptualiser
    concepts: concepts.Concepts
    uses: Array


class Derived(NamedTuple):
    tables: Tables
    exhibits: Exhibits
    readings: Readings


def _unit(rows: Matrix) -> Vectors:
    return sparse.packed(sparse.normalised(rows, "length"))


def _read_corpus(graph: Graph, corpus: Corpus, isa: Matrix, seeds: Matrix, sizes: Array) -> Readings:
    clusters = cluster_classes(isa)
    reader = concepts.conceptualiser(isa, graph.attributes, clusters.assignment, corpus.uses)
    seed_attributes = classes.seed_sum(seeds, entities.attribute_contexts(graph.attributes))
    summed = concepts.sum_concepts(corpus.mentions(), reader, seeds, seed_attributes, sizes)
    return Readings(clusters.medoids, reader, summed, corpus.uses)


def _traits(graph: Graph, attested: Matrix, typical: Matrix, sizes: Array) -> Array:
    traits = graph.terms.traits.copy()
    certainty = graph.edges.weights[:, Origin.CURATED]
    traits[:, Trait.CURATED] = sparse.reduce_rows(np.maximum, certainty, graph.edges.start)
    traits[:, Trait.MEMBERS] = sparse.count_bytes(sizes)
    traits[:, Trait.CITED] = sparse.count_bytes(np.bincount(attested.indices, minlength=len(traits)))
    traits[:, Trait.EVIDENCE] = sparse.count_bytes(attested.sum(axis=1))
    traits[:, Trait.ATTRIBUTES] = sparse.count_bytes(graph.attributes.sum(axis=1))
    is_name = traits[graph.terms.heads, Trait.NAME] / np.float32(FULL)
    traits[:, Trait.MEMBER_NAMES] = sparse.share_bytes(sparse.normalised(typical.sqrt(), "sum") @ is_name)
    return traits


def derive(graph: Graph, text: Corpus | Readings) -> Derived:
    """The tables of a graph, with the class contexts read from a corpus or taken from an earlier reading."""
    known = entities.memberships(graph)
    isa = entities.isa_contexts(known)
    members = classes.class_members(known)
    sizes, typical = sparse.row_sizes(members), classes.typical_members(members)
    certainty = entities.certainties(graph)
    belongs = classes.confidences(members, certainty, known.attested.sum(axis=1) + known.curated.sum(axis=1))
    affinity = sparse.packed(classes.affinities(belongs, isa))
    words = sparse.normalised(entities.descriptions(graph, known), "length")
    kinds = sparse.packed(entities.kinds(known))
    traits = _traits(graph, known.attested, typical, sizes)
    traits[:, Trait.COMPLETE] = sparse.share_bytes(classes.completeness(known.attested, certainty))
    del known, members, certainty, belongs

    seeds, agreement = classes.agreeing_seeds(typical, isa)
    readings = text if isinstance(text, Readings) else _read_corpus(graph, text, isa, seeds, sizes)
    traits[:, Trait.AGREEMENT] = sparse.share_bytes(agreement)
    traits[:, Trait.USES] = np.maximum(traits[:, Trait.USES], sparse.count_bytes(readings.uses))

    attribute = entities.attribute_contexts(graph.attributes)
    concept = concepts.entity_concepts(readings.concepts, readings.reader.prior)
    of_seeds = Contexts(
        _unit(classes.seed_sum(seeds, isa)),
        _unit(classes.seed_sum(seeds, attribute)),
        _unit(concepts.seed_concepts(readings.concepts, readings.reader.prior, seeds, concept)),
        _unit(classes.seed_sum(typical.sqrt(), words)),
    )
    terms = graph.terms
    namesakes = _unit(entities.namesakes(graph, isa))
    of_entities = Contexts(*map(_unit, (isa, attribute, concept, words)))
    tables = Tables(
        terms.stems, terms.index, traits, graph.edges, kinds, namesakes, affinity, of_entities, of_seeds
    )
    for _, array in flatten(tables, ""):  # As in a snapshot, so that one compiled scorer serves both.
        array.flags.writeable = False
    shown = sparse.packed(sparse.normalised(typical, "max"))
    exhibits = Exhibits(terms.name_start, terms.name_bytes, shown, sparse.packed(seeds), readings.medoids)
    return Derived(tables, exhibits, readings)
