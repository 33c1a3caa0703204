"""What was learnt of a graph's relations, and which of its own edges the rest of it speaks against."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks
from tailsieve.knowledge.evidence.graph.features import TRIPLE, is_informed, measure_triples
from tailsieve.knowledge.evidence.graph.stage import GraphStage, is_alien, relation_keys
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.tables import graph as traits
from tailsieve.knowledge.tables.catalogue import Catalogue
from tailsieve.knowledge.tables.graph_names import RelationNames, nearest_name
from tailsieve.knowledge.tables.network import FIRST_RELATION, edges_of
from tailsieve.schemas.errors import TailsieveError

_AT_ONCE = 50_000


class Summary(Struct):
    relation: str
    names: list[str]
    inverse_names: list[str]
    edges: int
    subject_types: list[str]
    object_types: list[str]
    single_valued: bool
    inverse_single_valued: bool
    symmetric: bool
    values: list[str]
    rules: list[str]


class Doubt(Struct):
    """An edge, with the score that it would get if the graph lacked it."""

    subject: str
    relation: str
    object: str
    score: float
    why: str


class Audit:
    def __init__(self, validator: Validator) -> None:
        if not (stage := GraphStage.open(validator.snapshot)):
            raise TailsieveError("The snapshot has no graph. Build one with `tailsieve build --graph FILE`.")
        self._graph, self._relations, self._model = stage.graph, stage.relations, validator.models["graph"]

    def chosen(self, name: str | None) -> Sequence[int]:
        """The relations that a name finds, or all."""
        if name is None:
            return range(FIRST_RELATION, len(self._relations))
        roles = RelationNames(self._relations, Catalogue(())).senses(name).roles
        if not (numbers := sorted({role // 2 for role in roles} - set(range(FIRST_RELATION)))):
            nearest = nearest_name(
                name, {each.names[0]: each.names[0] for each in self._relations[FIRST_RELATION:]}
            )
            raise TailsieveError(
                f"The graph has no relation {name!r}." + f" The nearest is {nearest!r}." * bool(nearest)
            )
        return numbers

    def summary(self, number: int) -> Summary:
        own, (forward, backward) = (
            self._relations[number],
            self._graph.schema.traits[2 * number :][:2].tolist(),
        )
        edges, types = int(self._graph.counts.edges[2 * number]), (own.subject_types, own.object_types)
        bits = map(bool, (forward & traits.SINGLE, backward & traits.SINGLE, forward & traits.SYMMETRIC))
        return Summary(
            own.names[0],
            own.names[1:],
            own.inverse_names,
            edges,
            *types,
            next(bits),
            next(bits),
            next(bits),
            own.values,
            own.rules,
        )

    def _doubts(self, triples: Array, limit: int) -> list[Doubt]:
        features, role = measure_triples(self._graph, triples), int(triples[0, 1])
        scores = self._model.probabilities(features, self._model.rows(relation_keys(triples[:, 1])))
        rows, bits = as_blocks(features, TRIPLE), self._graph.schema.traits[role : role + 2]
        whys = {
            "Nothing else of the subject's classes has this relation": is_alien(rows["subject"]),
            "Nothing else of the object's classes is its object": is_alien(rows["object"]),
            "The subject has another, where one is usual": (rows["subject"]["values"] > 0)
            & (bits[0] & traits.SINGLE > 0),
            "The object has another, where one is usual": (rows["object"]["values"] > 0)
            & (bits[1] & traits.SINGLE > 0),
            "It is unlike the relation's other edges": np.ones(len(rows), bool),
        }
        doubted = np.flatnonzero(is_informed(features) & (scores < self._model.thresholds[0]))
        worst = doubted[np.argsort(scores[doubted], kind="stable")[:limit]]
        subjects, objects = (self._graph.nodes.names.pick(triples[worst, side]) for side in (0, 2))
        return [
            Doubt(
                subject,
                self._relations[role // 2].names[0],
                object,
                round(float(scores[at]), 4),
                next(why for why, holds in whys.items() if holds[at]),
            )
            for at, subject, object in zip(worst.tolist(), subjects, objects, strict=True)
        ]

    def most_doubtful(self, numbers: Sequence[int], limit: int, progress: Progress) -> list[Doubt]:
        progress.stage("Scoring the edges", int(self._graph.counts.edges[2 * np.array(numbers, int)].sum()))
        doubts = list[Doubt]()
        for role in (2 * number for number in numbers):
            subjects, objects = edges_of(self._graph.network, role)
            is_once = (subjects <= objects) | (self._graph.schema.traits[role] & traits.MUTUAL == 0)
            triples = np.column_stack([subjects, np.full(len(subjects), role), objects])
            triples = triples[is_once & (self._graph.nodes.value_of[objects] < 0)]
            for first in range(0, len(triples), _AT_ONCE):
                doubts += self._doubts(triples[first : first + _AT_ONCE], limit)
                doubts = sorted(doubts, key=lambda each: each.score)[:limit]
            progress.advance(len(subjects))
        return doubts
