"""What a graph gives to the rest of a build: isA edges for the type check, and seeds for CEPRA."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from tailsieve.knowledge.learning.cepra.seeds import GivenSeeds
from tailsieve.knowledge.learning.graph.counting import by_relation
from tailsieve.knowledge.sources.ledger import Ledger, Spelling
from tailsieve.knowledge.tables.catalogue import Catalogue, Relation, Special, plain_relation
from tailsieve.knowledge.tables.graph import SINGLE, SYMMETRIC, TAKES_THINGS, GraphRelation, UserGraph
from tailsieve.knowledge.tables.network import INSTANCE_OF, KIND_OF, edges_of, holders_of
from tailsieve.knowledge.tables.terms import Origin
from tailsieve.knowledge.text.keys import Stems
from tailsieve.knowledge.text.quantities import DATE

_STEPS, _STEP, _MOST_INFERRED, _AT_ONCE = 4, 0.7, 5_000_000, 500_000
LEAST_SEEDS, MOST_SEEDS, _ALL_SEEDS = 10, 5000, 1_000_000


def type_parts(graph: UserGraph, stems: Stems) -> Iterator[dict[str, bytes]]:
    """Each thing with its classes, and with those a few steps above while that gives few enough."""
    shape, names = (len(graph.network.first) - 1,) * 2, graph.nodes.names
    instances, kinds = (
        csr_array((np.ones(len(pairs[0]), bool), pairs), shape=shape)
        for pairs in (edges_of(graph.network, 2 * relation) for relation in (INSTANCE_OF, KIND_OF))
    )
    level, inferred = instances + kinds, 0
    for step in range(_STEPS):
        members, classes = level.nonzero()
        for first in range(0, len(members), _AT_ONCE):
            ledger = Ledger(stems, Spelling.CURATED)
            pair = [ledger.keys(names.pick(side[first : first + _AT_ONCE])) for side in (members, classes)]
            ledger.add("edge", *pair, int(Origin.CURATED), 1.0)
            ledger.add("edge", *pair, int(Origin.TYPICAL), _STEP**step)
            yield ledger.files()
        if (inferred := inferred + np.diff(kinds.indptr)[classes].sum()) > _MOST_INFERRED:
            return
        level = level @ kinds


def add_seeds(
    graph: UserGraph, relations: list[GraphRelation], catalogue: Catalogue, seeds: GivenSeeds
) -> list[Relation]:
    """The edges of each relation's best-connected subjects. Gives the relations that had to be declared."""
    declared, degrees = dict[str, Relation](), np.diff(graph.network.held.start)
    most = min(max(_ALL_SEEDS // len(relations), 20 * LEAST_SEEDS), MOST_SEEDS)
    for role, attributes in by_relation(graph.network, len(relations)):
        name, bits = relations[role // 2].names[0], graph.schema.traits[role]
        ends = np.stack(holders_of(graph.network, attributes))
        subjects, objects = map(
            graph.nodes.names.pick, ends[:, np.argsort(-degrees[ends[0]], kind="stable")[:most]]
        )
        is_dated = not bits & TAKES_THINGS and graph.schema.bounds[role // 2, 2] == DATE
        if len(subjects) < LEAST_SEEDS or not (bits & TAKES_THINGS or is_dated):
            continue
        kinds = ["year" if all(len(each) == 4 for each in objects) else "date"] * bool(is_dated)
        own = Relation(name, [], kinds, symmetric=bool(bits & SYMMETRIC), single_valued=bool(bits & SINGLE))
        for subject, object in zip(subjects, objects, strict=True):
            sense = catalogue.resolve(name, object)
            if sense is Special.UNKNOWN and plain_relation(name):
                relation = declared.setdefault(name, own)
            elif isinstance(sense, Special):
                break
            else:
                relation, (subject, object) = (
                    sense.relation,
                    (object, subject) if sense.inverse else (subject, object),
                )
            if not relation.value.fault(object):
                seeds.setdefault(relation.name, []).append((subject, object))
    return list(declared.values())
