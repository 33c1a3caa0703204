"""A build from start to end: gather, merge, derive, fit, publish."""

from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.build.gather import Gathered, gather
from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.knowledge.build.shards import RESUME_FOLDER, forget_shards
from tailsieve.knowledge.evidence.isa.knowledge import TypeKnowledge
from tailsieve.knowledge.evidence.pair.types import TypeCheck
from tailsieve.knowledge.learning.cepra.seeds import read_given_seeds
from tailsieve.knowledge.learning.classifiers.unlabelled import fit_without_labels
from tailsieve.knowledge.learning.collector import give_back, seldom_collected
from tailsieve.knowledge.learning.graph.handing_on import add_seeds
from tailsieve.knowledge.learning.merge import merge
from tailsieve.knowledge.learning.mining.tokens import TOKENS_FILE
from tailsieve.knowledge.learning.relations import RelationBuilder, Relations
from tailsieve.knowledge.learning.vectors import classes, entities
from tailsieve.knowledge.learning.vectors.derive import Derived, derive
from tailsieve.knowledge.learning.vectors.embeddings import learn_embeddings
from tailsieve.knowledge.learning.vectors.exclusions import learn_exclusions
from tailsieve.knowledge.learning.vectors.graph import Graph
from tailsieve.knowledge.learning.vectors.mentions import WINDOW, Corpus
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.progress import Progress, Silent
from tailsieve.knowledge.store import Draft, Published
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.catalogue import Catalogue, read_relations
from tailsieve.knowledge.tables.classifier import Models
from tailsieve.knowledge.tables.embeddings import EMBEDDINGS
from tailsieve.knowledge.tables.exclusions import EXCLUSIONS
from tailsieve.knowledge.tables.fitted import shipped
from tailsieve.knowledge.tables.graph import write_graph
from tailsieve.knowledge.tables.known import write_known
from tailsieve.knowledge.tables.learned import write_learned
from tailsieve.knowledge.tables.pairs import PAIRS
from tailsieve.knowledge.tables.terms import CONCEPTUALISER, GLOSSARY, TABLES, Tables
from tailsieve.knowledge.tables.thesaurus import THESAURUS, thesaurus_of
from tailsieve.schemas.errors import TailsieveError

_BYTES_FOR_AN_ENTRY = 4000  # One entry of a block may grow into dozens, in several temporary arrays.
_SETTINGS = {
    "seeds": classes.SEEDS,
    "isa_entries": entities.ISA_ENTRIES,
    "attribute_entries": entities.ATTRIBUTE_ENTRIES,
    "window": WINDOW,
}


def _counts(tables: Tables) -> dict[str, int]:
    filled = {
        "entities": tables.entity.isa,
        "classes": tables.seeds.isa,
        "entities_with_attributes": tables.entity.attribute,
        "entities_with_sentences": tables.entity.concept,
    }
    counts = {name: int(np.count_nonzero(np.diff(vectors.start))) for name, vectors in filled.items()}
    return {**counts, "edges": len(tables.edges.ids), "terms": len(tables.terms.keys)}


def _type_knowledge(gathered: Gathered, space: Workspace, graph: Graph, derived: Derived) -> TypeKnowledge:
    tables, pieces = derived.tables, gathered.curated.pieces
    exclusions = learn_exclusions(graph, tables, gathered.curated.complete, space)
    embeddings = pieces and learn_embeddings(pieces, tables, derived.glossary)
    return TypeKnowledge(tables, exclusions, embeddings, read_only(derived.glossary))


def write_knowledge(
    draft: Draft, derived: Derived, types: TypeKnowledge, relations: Relations, space: Workspace
) -> None:
    TABLES.write(draft, derived.tables, space.release)
    GLOSSARY.write(draft, derived.glossary, space.release)
    CONCEPTUALISER.write(draft, derived.readings.reader)
    if types.exclusions:
        EXCLUSIONS.write(draft, types.exclusions, space.release)
    if types.embeddings:
        EMBEDDINGS.write(draft, types.embeddings)
    PAIRS.write(draft, relations.pairs)
    write_learned(draft, relations.learned)
    write_known(draft, relations.facts, relations.places)


def build_snapshot(
    store: Path,
    recipe: Recipe,
    *,
    activate: bool = False,
    progress: Progress | None = None,
    resources: Resources | None = None,
    resume_in: Path | None = None,
) -> Published:
    """Write a new version into the store. Equal sources give an equal id."""
    recipe.check()
    progress, resources = progress or Silent(), resources or Resources()
    resume = (resume_in or store) / RESUME_FOLDER
    catalogue = Catalogue(read_relations(recipe.relations))
    seeds = read_given_seeds(recipe.seeds, catalogue)
    # The threads of a matrix product may sum in any order, which would change the id.
    with Draft(store) as draft, threadpool_limits(1), seldom_collected():
        space = Workspace(draft.scratch, min(resources.memory_limit // _BYTES_FOR_AN_ENTRY, 4_000_000))
        gathered = gather(recipe, catalogue, draft.scratch, resume, space, resources, progress)
        shards = [shard / TOKENS_FILE for shard in gathered.shards]
        give_back()
        progress.stage("Merging")
        graph = merge(
            gathered.parts, gathered.lexicon.stems, draft.scratch, space, resources.memory_limit // 3
        )
        if len(graph.edges.ids) == 0 and not (seeds or gathered.graph):
            raise TailsieveError(
                "The sources hold no isA pair. Add --starter, or give more text or an --isa file."
            )
        progress.stage("Deriving seeds and contexts")
        derived = derive(graph, Corpus(shards, graph.terms.index), space)
        progress.stage("Fitting the classifier")
        learn = partial(_type_knowledge, gathered, space)
        types = TypeCheck(learn(graph, derived), fit_without_labels(graph, derived, learn, space))
        built, curated = gathered.graph, gathered.curated
        tried = add_seeds(built.graph, built.relations, catalogue, seeds) if built and recipe.corpus else []
        catalogue = Catalogue([*catalogue.relations, *tried])
        builder = RelationBuilder(graph.terms, types, derived.readings.reader, curated, catalogue)
        relations = builder.build(seeds, shards, progress, tried)
        progress.stage("Writing the snapshot")
        write_knowledge(draft, derived, types.knowledge, relations, space)
        if curated.things:
            THESAURUS.write(draft, thesaurus_of(curated.things, curated.synonyms))
        models = {"isa": types.classifier, **relations.models}
        if built:
            write_graph(draft, built.graph, built.relations, space.release)
            models["graph"] = built.classifier
        published = draft.publish(
            Models(
                {name: model.stored() for name, model in models.items()}
                | {"text": shipped().classifiers["text"]}
            ).encoded(),
            settings=_SETTINGS,
            sources=gathered.sources,
            counts=_counts(derived.tables) | relations.counts | (built.counts() if built else {}),
            trained=False,
            activate=activate,
        )
    forget_shards(resume)
    return published
