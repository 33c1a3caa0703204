"""`--graph`, from the files to all that the snapshot holds of them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.build.memory import check_graph
from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.knowledge.learning.graph.counting import count_graph
from tailsieve.knowledge.learning.graph.fitting import fit_graph
from tailsieve.knowledge.learning.graph.linking import link
from tailsieve.knowledge.learning.graph.loading import load_graph
from tailsieve.knowledge.learning.graph.schema import learn_schema
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.graph.files import gather_statements
from tailsieve.knowledge.store.sections import mapped_over, read_only
from tailsieve.knowledge.tables.catalogue import Catalogue
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.graph import GraphRelation, UserGraph
from tailsieve.knowledge.tables.network import FIRST_RELATION
from tailsieve.knowledge.tables.trees import Trees
from tailsieve.knowledge.text.keys import Stems


class BuiltGraph(NamedTuple):
    graph: UserGraph
    relations: list[GraphRelation]
    classifier: Classifier
    synonymous: list[list[str]]

    def counts(self) -> dict[str, int]:
        return {
            "graph_nodes": len(self.graph.nodes.value_of),
            "graph_edges": len(self.graph.network.held.ids) // 2,
            "graph_relations": len(self.relations) - FIRST_RELATION,
        }


def build_graph(
    recipe: Recipe,
    catalogue: Catalogue,
    stems: Stems,
    scratch: Path,
    space: Workspace,
    resources: Resources,
    progress: Progress,
) -> BuiltGraph:
    statements = scratch / "statements.parquet"
    check_graph(gather_statements(recipe.graph, recipe.language, statements, progress), resources)
    progress.stage("Numbering the graph's nodes")
    loaded = load_graph(statements, catalogue, stems, resources.memory_limit // 3)
    mutual, relations = sorted(loaded.vocabulary.mutual), loaded.vocabulary.relations
    edges, ended = (
        np.concatenate(
            [each, each[np.isin(each[:, 1], mutual) & (loaded.nodes.value_of[each[:, 2]] < 0), ::-1]]
        )
        for each in (loaded.edges, loaded.ended)
    )
    if len(ended):  # What ended once and holds again has no end.
        rows, times = np.unique(edges[np.isin(edges[:, 0], ended[:, 0])], axis=0, return_counts=True)
        held = dict(zip(map(tuple, rows.tolist()), times.tolist(), strict=True))
        rows, times = np.unique(ended, axis=0, return_counts=True)
        ended = rows[times == [held[tuple(row)] for row in rows.tolist()]]
    loaded = loaded._replace(nodes=mapped_over(space.kept, loaded.nodes), edges=edges, ended=ended)
    progress.stage("Linking the graph")
    network = mapped_over(space.kept, link(edges, len(loaded.nodes.value_of) + 1))
    counts, rules = count_graph(network, len(relations), progress)
    counts = mapped_over(space.kept, counts)
    progress.stage("Learning each relation")
    schema = learn_schema(loaded, network, counts, rules)
    graph = UserGraph(network, loaded.nodes, schema, counts, read_only(Trees.blank(0)))
    space.release()
    trees, classifier = fit_graph(graph, edges, progress)
    space.release()
    return BuiltGraph(graph._replace(trees=trees), relations, classifier, loaded.synonymous)
