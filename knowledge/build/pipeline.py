"""A build from start to end: gather, merge, derive, fit, publish."""

from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.build.gather import gather
from tailsieve.knowledge.build.merge import merge
from tailsieve.knowledge.build.recipe import Means, Recipe
from tailsieve.knowledge.build.relations import RelationBuilder, Relations
from tailsieve.knowledge.build.seeds import read_given_seeds
from tailsieve.knowledge.build.shards import RESUME_FOLDER, forget_shards
from tailsieve.knowledge.mining.tokens import TOKENS_FILE
from tailsieve.knowledge.progress import Progress, Silent
from tailsieve.knowledge.relations.catalogue import Catalogue, read_relations
from tailsieve.knowledge.scoring.models import write_models
from tailsieve.knowledge.scoring.tables import Tables, flatten
from tailsieve.knowledge.scoring.typecheck import TypeCheck
from tailsieve.knowledge.store import Draft, Published
from tailsieve.knowledge.training.unlabelled import fit_without_labels
from tailsieve.knowledge.vectors import classes, entities
from tailsieve.knowledge.vectors.derive import Derived, derive
from tailsieve.knowledge.vectors.mentions import WINDOW, Corpus
from tailsieve.knowledge.vectors.workspace import Workspace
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


def write_knowledge(draft: Draft, derived: Derived, relations: Relations, space: Workspace) -> None:
    groups = {
        "tables": derived.tables,
        "exhibits": derived.exhibits,
        "conceptualiser": derived.readings.reader,
        "pairs": relations.pairs,
    }
    for prefix, group in groups.items():
        for name, array in flatten(group, prefix):
            space.release()
            draft.put_array(name, array)
    for table, records in relations.records.items():
        draft.put_records(table, records)


def build_snapshot(
    store: Path,
    recipe: Recipe,
    *,
    activate: bool = False,
    progress: Progress | None = None,
    means: Means | None = None,
) -> Published:
    """Write a new version into the store. Equal sources give an equal id."""
    recipe.check()
    progress, means = progress or Silent(), means or Means()
    catalogue = Catalogue(read_relations(recipe.relations))
    seeds = read_given_seeds(recipe.seeds, catalogue)
    # The threads of a matrix product may sum in any order, which would change the id.
    with Draft(store) as draft, threadpool_limits(1):
        space = Workspace(draft.scratch, min(means.memory_limit // _BYTES_FOR_AN_ENTRY, 4_000_000))
        gathered = gather(recipe, catalogue, draft.scratch, store / RESUME_FOLDER, means, progress)
        shards = [shard / TOKENS_FILE for shard in gathered.shards]
        progress.stage("Merging")
        graph = merge(gathered.parts, gathered.lexicon.stems, draft.scratch, space, means.memory_limit // 3)
        if len(graph.edges.ids) == 0 and not seeds:
            raise TailsieveError(
                "The sources hold no isA pair. Add --starter, or give more text or an --isa file."
            )
        progress.stage("Deriving seeds and contexts")
        derived = derive(graph, Corpus(shards, graph.terms.index), space)
        progress.stage("Fitting the classifier")
        types = TypeCheck(derived.tables, fit_without_labels(graph, derived, space))
        builder = RelationBuilder(graph.terms, types, derived.readings.reader, gathered.curated, catalogue)
        relations = builder.build(seeds, shards, progress)
        progress.stage("Writing the snapshot")
        write_knowledge(draft, derived, relations, space)
        published = draft.publish(
            write_models({"isa": types.classifier, **relations.models}, {}),
            settings=_SETTINGS,
            sources=gathered.sources,
            counts=_counts(derived.tables) | relations.counts,
            trained=False,
            activate=activate,
        )
    forget_shards(store / RESUME_FOLDER)
    return published
