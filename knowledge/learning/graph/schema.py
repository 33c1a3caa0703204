"""What a graph's edges show of each relation: how many values it takes, its direction, types and range."""

from collections.abc import Iterator

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.graph.paths import rule_of
from tailsieve.knowledge.learning.graph.counting import by_relation, edge_keys
from tailsieve.knowledge.learning.graph.linking import lists_of
from tailsieve.knowledge.learning.graph.loading import Loaded
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables import graph as traits
from tailsieve.knowledge.tables.catalogue import name_words
from tailsieve.knowledge.tables.graph import Counts, GraphRelation, Nodes, Schema
from tailsieve.knowledge.tables.graph_names import spell_path
from tailsieve.knowledge.tables.network import FIRST_ROLE, Network, holders_of, places_of
from tailsieve.knowledge.text.dates import YEAR
from tailsieve.knowledge.text.keys import KeyIndex, find_all
from tailsieve.knowledge.text.quantities import DATE, PLAIN, QUANTITY

# The share of a relation's own edges that a learnt rule would reject, with one made-up exception.
_EXCEPTIONS, _MOSTLY, _SOME = 0.03, 0.9, 0.02
_ENOUGH_VALUES, _YEARS, _LEAST_YEARS, _WIDEST = 20, (1000, 2100), 50, 100
_SHOWN, _TYPES_SAMPLED, _WORTH_SHOWING = 4, 5000, 0.1


def _is_rare(exceptions: int, cases: int) -> bool:
    return exceptions + 1 <= _EXCEPTIONS * cases


def _bounds(values: Array) -> tuple[float, float, int]:
    """Well beyond the values of the commonest dimension. A date counts as its year."""
    is_date = values["dimension"] == DATE
    sizes = np.where(is_date, values["value"] // YEAR, values["value"] * values["factor"])
    is_year = (values["dimension"] == PLAIN) & (sizes % 1 == 0) & (sizes >= _YEARS[0]) & (sizes <= _YEARS[1])
    dimensions = np.where(is_year & (is_date | is_year).all(), DATE, values["dimension"])
    sizes = sizes[dimensions == (dimension := int(np.bincount(dimensions, minlength=1).argmax()))]
    if len(sizes) < _ENOUGH_VALUES:
        return -np.inf, np.inf, dimension
    low, high = float(sizes.min()), float(sizes.max())
    if dimension == DATE or low < 0:
        margin = max((high - low) / 2, _LEAST_YEARS) if dimension == DATE else 2 * (high - low)
        return low - margin, high + margin, dimension
    factor = min(max((high / low) ** 0.5, 2), _WIDEST) if low else _WIDEST
    return low / factor, max(high, 1) * factor, dimension


class _Study:
    def __init__(self, network: Network, nodes: Nodes, ended: KeyIndex) -> None:
        self._network, self._nodes, self._ended = network, nodes, ended

    def _types(self, members: Array) -> tuple[list[str], set[int]]:
        """The commonest in words, and all."""
        network, sample = self._network, np.unique(members)[:_TYPES_SAMPLED]
        held = network.held.ids[places_of(network.held, sample)[0]]
        held = held[(network.role[held] < FIRST_ROLE) & (network.role[held] % 2 == 0)]
        classes, counts = np.unique(network.end[held], return_counts=True)
        best = np.argsort(-counts, kind="stable")[:_SHOWN]
        shares = zip(self._nodes.names.pick(classes[best]), counts[best] / max(len(sample), 1), strict=True)
        return [f"{name} {min(share, 1):.0%}" for name, share in shares], set(classes.tolist())

    def learn(
        self, role: int, attributes: Array, relation: GraphRelation, bits: Array
    ) -> tuple[float, float, int]:
        """Adds to the `bits` of the relation's two roles, and gives its bounds."""
        subjects, objects = holders_of(self._network, attributes)
        places = self._nodes.value_of[objects]
        is_current = find_all(self._ended, edge_keys(subjects, np.array(role), objects)) < 0
        for side, own in enumerate((subjects, objects[places < 0])):
            counts = np.unique(own[is_current[places < 0] if side else is_current], return_counts=True)[1]
            bits[side] |= traits.SINGLE * _is_rare(counts[counts > 1].sum(), counts.sum())
        pairs = [
            one.astype(np.int64) << 32 | other for one, other in ((subjects, objects), (objects, subjects))
        ]
        mirrored = len(np.intersect1d(pairs[0], pairs[1], assume_unique=True))
        relation.subject_types, above = self._types(subjects)
        relation.object_types, below = self._types(objects)
        # Neo4j's users store "works with" once, in either direction.
        is_directed = _is_rare(mirrored, len(subjects)) and "with" not in name_words(relation.names[0])
        bits |= traits.ONE_WAY * bool(
            is_directed or (above and below and not mirrored and above.isdisjoint(below))
        )
        bits |= traits.SYMMETRIC * (mirrored > _MOSTLY * len(subjects))
        values = self._nodes.values.view(QUANTITY)[places[places >= 0]]
        bits[0] |= traits.TAKES_VALUES * (len(values) > _SOME * len(places))
        bits[0] |= traits.TAKES_THINGS * (len(places) - len(values) >= _SOME * len(places))
        bits[1] |= traits.TAKES_THINGS
        if len(values):
            ends = np.argsort(values["value"] * values["factor"], kind="stable")[[0, -1]]
            relation.values = self._nodes.names.pick(objects[places >= 0][ends])
        return _bounds(values)


def _spelt_rules(counts: Counts, rules: Array, relations: list[GraphRelation]) -> Iterator[tuple[int, str]]:
    scored = [(role, *rule_of(counts, role, path[0], path[1], 0), path) for role, *path in rules.tolist()]
    for role, confidence, _, path in sorted(scored, key=lambda rule: -rule[1] * rule[2]):
        if (
            confidence >= _WORTH_SHOWING
            and {*path}.isdisjoint(range(FIRST_ROLE))
            and len(relations[role // 2].rules) < _SHOWN
        ):
            yield role // 2, f"{spell_path(relations, *path)}: {confidence:.0%}"


def learn_schema(loaded: Loaded, network: Network, counts: Counts, rules: Array) -> Schema:
    """It also describes the vocabulary's relations."""
    vocabulary, (subjects, numbers, objects) = loaded.vocabulary, loaded.ended.T
    relations, node_count = vocabulary.relations, len(network.first) - 1
    keys = np.append(edge_keys(subjects, 2 * numbers, objects), edge_keys(objects, 2 * numbers + 1, subjects))
    ended = KeyIndex.of(np.unique(keys))
    bits, bounds = np.zeros((len(relations), 2), np.int64), np.zeros((len(relations), 3))
    study = _Study(network, loaded.nodes, ended)
    for role, attributes in by_relation(network, len(relations)):
        bounds[role // 2] = study.learn(role, attributes, relations[role // 2], bits[role // 2])
    bits[sorted(vocabulary.mutual)] |= traits.MUTUAL | traits.SYMMETRIC
    bits[sorted(vocabulary.mutual)] &= ~traits.ONE_WAY
    bits.reshape(-1)[sorted(vocabulary.single)] |= traits.SINGLE | traits.DECLARED_SINGLE
    for number, rule in _spelt_rules(counts, rules, relations):
        relations[number].rules.append(rule)
    node = loaded.declared
    classes = np.array([(role, node[id]) for role, id in vocabulary.classes], np.int64).reshape(-1, 2).T
    disjoint = (
        np.array([(node[one], node[other]) for one, other in vocabulary.disjoint], np.int64).reshape(-1, 2).T
    )
    return read_only(
        Schema(
            bits.reshape(-1),
            bounds,
            lists_of(classes[0], classes[1], bits.size),
            lists_of(disjoint[0], disjoint[1], node_count),
            ended,
        )
    )
