"""A build from start to end: gather, merge, derive, fit, publish."""

from itertools import chain
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.build.gather import gather
from tailsieve.knowledge.build.merge import merge
from tailsieve.knowledge.build.recipe import Progress, Recipe, Silent
from tailsieve.knowledge.mining.shard import TOKENS_FILE
from tailsieve.knowledge.scoring.classifier import encode_models
from tailsieve.knowledge.scoring.tables import Tables, flatten
from tailsieve.knowledge.store import Draft, Published
from tailsieve.knowledge.training.unlabelled import fit_without_labels
from tailsieve.knowledge.vectors import classes, entities
from tailsieve.knowledge.vectors.derive import derive
from tailsieve.knowledge.vectors.mentions import WINDOW, Corpus
from tailsieve.schemas.errors import TailsieveError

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


def build_snapshot(
    store: Path, recipe: Recipe, *, activate: bool = False, progress: Progress | None = None
) -> Published:
    """Write a new version into the store. Equal sources give an equal id."""
    recipe.check()
    progress = progress or Silent()
    # The threads of a matrix product may sum in any order, which would change the id.
    with Draft(store) as draft, threadpool_limits(1):
        gathered = gather(recipe, draft.scratch, progress)
        progress.stage("Merging")
        graph = merge(gathered.parts, gathered.lexicon.stems, draft.scratch)
        if len(graph.edges.ids) == 0:
            raise TailsieveError(
                "The sources hold no isA pair. Add --starter, or give more text or an --isa file."
            )
        progress.stage("Deriving seeds and contexts")
        derived = derive(graph, Corpus([shard / TOKENS_FILE for shard in gathered.shards], graph.terms.index))
        progress.stage("Fitting the classifier")
        classifier = fit_without_labels(graph, derived)
        progress.stage("Writing the snapshot")
        arrays = chain(
            flatten(derived.tables, "tables"),
            flatten(derived.exhibits, "exhibits"),
            flatten(derived.readings.reader, "conceptualiser"),
        )
        for name, array in arrays:
            draft.put_array(name, array)
        return draft.publish(
            encode_models({"isa": classifier, "isa.unlabelled": classifier}),
            settings=_SETTINGS,
            sources=gathered.sources,
            counts=_counts(derived.tables),
            trained=False,
            activate=activate,
        )
