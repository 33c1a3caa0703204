"""Derives all the packed tables from a graph."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.vectors import classes, concepts, entities, sparse
from tailsieve.knowledge.learning.vectors.clusters import cluster_classes
from tailsieve.knowledge.learning.vectors.graph import Graph
from tailsieve.knowledge.learning.vectors.mentions import Corpus
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.terms import Conceptualiser, Contexts, Glossary, Tables, Trait
from tailsieve.knowledge.tables.vectors import FULL


@dataclass(frozen=True)
class Readings:
    """What the second pass over the corpus gives."""

    medoids: Array
    reader: Conceptualiser
    concepts: concepts.Concepts
    uses: Array


class Derived(NamedTuple):
    tables: Tables
    glossary: Glossary
    readings: Readings


def _unit(rows: Matrix) -> Matrix:
    return sparse.normalised(rows, "length")


def _read_corpus(
    graph: Graph, corpus: Corpus, isa: Matrix, seeds: Matrix, sizes: Array, space: Workspace
) -> Readings:
    clusters = cluster_classes(isa, space)
    reader = concepts.conceptualiser(isa, graph.attributes, clusters.assignment, corpus.uses, space)
    seed_attributes = classes.seed_sum(seeds, entities.attribute_contexts(graph.attributes))
    summed = concepts.sum_concepts(corpus.mentions(), reader, seeds, seed_attributes, sizes)
    return Readings(clusters.medoids, reader, summed, corpus.uses)


def _traits(
    graph: Graph, known: entities.Memberships, typical: Matrix, sizes: Array, space: Workspace
) -> Array:
    traits, certainty = graph.terms.traits.copy(), known.certainty
    traits[:, Trait.CURATED] = sparse.share_bytes(
        sparse.reduce_rows(np.maximum, certainty.data, certainty.indptr)
    )
    traits[:, Trait.MEMBERS] = sparse.count_bytes(sizes)
    traits[:, Trait.CITED] = sparse.count_bytes(space.column_sums(sparse.ones, known.attested))
    traits[:, Trait.EVIDENCE] = sparse.count_bytes(space.row_values(sparse.row_sums, known.attested))
    traits[:, Trait.ATTRIBUTES] = sparse.count_bytes(sparse.row_sums(graph.attributes))
    traits[:, Trait.COMPLETE] = sparse.share_bytes(classes.completeness(known, space))
    is_name = traits[graph.terms.heads, Trait.NAME] / np.float32(FULL)
    names = space.row_values(lambda rows: sparse.normalised(rows.sqrt(), "sum") @ is_name, typical)
    traits[:, Trait.MEMBER_NAMES] = sparse.share_bytes(names)
    return space.kept(traits)


def derive(graph: Graph, text: Corpus | Readings, space: Workspace) -> Derived:
    """The tables of a graph, with the class contexts read from a corpus or taken from an earlier reading."""
    known = entities.memberships(graph, space)
    isa = entities.isa_contexts(known, space)
    members = classes.class_members(known, space)
    sizes, typical = sparse.row_sizes(members), space.apply(classes.typical_members, members)
    affinity = classes.affinities(members, known, isa, space)
    words, kinds = entities.descriptions(graph, known, space), entities.kinds(known, space)
    traits = _traits(graph, known, typical, sizes, space)
    del known, members

    seeds, agreement = classes.agreeing_seeds(typical, isa, space)
    readings = text if isinstance(text, Readings) else _read_corpus(graph, text, isa, seeds, sizes, space)
    traits[:, Trait.AGREEMENT] = sparse.share_bytes(agreement)
    traits[:, Trait.USES] = np.maximum(traits[:, Trait.USES], sparse.count_bytes(readings.uses))

    prior, (by_entity, filtered) = readings.reader.prior, readings.concepts
    attribute = space.apply(entities.attribute_contexts, graph.attributes)
    concept = space.apply(lambda rows: concepts.entity_concepts(rows, prior), by_entity)
    of_seeds = Contexts(
        space.pack(lambda rows: _unit(classes.seed_sum(rows, isa)), seeds),
        space.pack(lambda rows: _unit(classes.seed_sum(rows, attribute)), seeds),
        space.pack(
            lambda own, rows: _unit(concepts.seed_concepts(own, prior, rows, concept)), filtered, seeds
        ),
        space.pack(lambda rows: _unit(classes.seed_sum(rows.sqrt(), words)), typical),
    )
    terms, namesakes = graph.terms, entities.namesakes(graph, isa, space)
    of_entities = Contexts(*(space.pack(_unit, rows) for rows in (isa, attribute, concept, words)))
    tables = Tables(
        terms.stems, terms.index, traits, graph.edges, kinds, namesakes, affinity, of_entities, of_seeds
    )
    shown = space.pack(lambda rows: sparse.normalised(rows, "max"), typical)
    glossary = Glossary(
        terms.name_start, terms.name_bytes, shown, space.pack(lambda rows: rows, seeds), readings.medoids
    )
    return Derived(read_only(tables), glossary, readings)
