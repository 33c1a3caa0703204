"""From statements to numbered nodes and edges. DuckDB holds the texts, and spills what does not fit."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.database import Database, in_database
from tailsieve.knowledge.learning.graph.linking import lists_of
from tailsieve.knowledge.learning.graph.vocabulary import (
    DECLARED_TYPES,
    DECLARING,
    IRI,
    META,
    NAMING,
    OWN_LABEL,
    Usage,
    Use,
    Vocabulary,
    local_name,
    read_vocabulary,
)
from tailsieve.knowledge.sources.graph.statements import BLANK, OWL, TYPE, expanded
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.catalogue import Catalogue
from tailsieve.knowledge.tables.graph import Nodes, name_keys, without_legal_form
from tailsieve.knowledge.tables.network import FIRST_ROLE
from tailsieve.knowledge.tables.texts import Texts
from tailsieve.knowledge.text.keys import KeyIndex, Stems, find_all
from tailsieve.knowledge.text.quantities import DATE, QUANTITY, Quantity, read_value
from tailsieve.schemas.errors import TailsieveError

log = logging.getLogger(__name__)

_BATCH, _MOST_SYNONYMOUS = 200_000, 100_000
_OPAQUE = re.compile(r"[a-z]{0,10}[-_ ]?\d+|[\da-f-]{16,}", re.IGNORECASE)
_HUMP, _DIGIT = re.compile(r"(?<=[a-z])(?=[A-Z])"), re.compile(r"\d")
_IS_META = " OR ".join(f"starts_with(object, '{start}')" for start in META)
_STATEMENTS = "SELECT subject, predicate, object FROM statement"
_EDGES = f"""
CREATE VIEW edge AS SELECT subject, role, object, ended FROM statement JOIN used USING (predicate)
WHERE role >= {FIRST_ROLE} OR (role >= 0 AND NOT ({_IS_META}))"""
_NODES = f"""
CREATE TABLE node AS SELECT id, max(part) AS part, bool_or(is_class) AS is_class FROM (
    SELECT subject AS id, 1 AS part, role = 2 AS is_class FROM edge
    UNION ALL SELECT object, (role < {FIRST_ROLE})::INTEGER, role < {FIRST_ROLE} FROM edge
    UNION ALL SELECT id, 1, true FROM declared)
GROUP BY id"""
_NAMES = """
CREATE TABLE name AS SELECT subject AS id, object AS text, min(rank) AS rank
FROM statement JOIN used USING (predicate) WHERE rank >= 0 GROUP BY subject, object"""


class Loaded(NamedTuple):
    """An edge is a subject, a relation and an object. `ended` has those that hold no longer."""

    vocabulary: Vocabulary
    nodes: Nodes
    edges: Array
    ended: Array
    declared: dict[str, int]  # The node of each class that a declaration names.
    synonymous: list[list[str]]  # The names of things that have several.


def _vocabulary(database: Database, catalogue: Catalogue) -> Vocabulary:
    counted = "SELECT predicate, count(*), approx_count_distinct(object) FROM statement GROUP BY predicate"
    usage = {predicate: Usage(*counts) for predicate, *counts in database.execute(counted).fetchall()}

    def among(iris: Sequence[str]) -> list[str]:
        return [each for each in usage if expanded(each) in iris]

    types = [*DECLARED_TYPES, *(each.replace(OWL, "owl:") for each in DECLARED_TYPES)]
    said = database.execute(
        f"{_STATEMENTS} WHERE predicate IN $1::VARCHAR[] OR (predicate IN $2::VARCHAR[] AND object IN $3)",
        [among(list(DECLARING)), among([TYPE]), types],
    ).fetchall()
    named = sorted({*usage, *(id for subject, _, object in said for id in (subject, object))})
    database.register("named", pa.table({"subject": named}))
    query = f"{_STATEMENTS} SEMI JOIN named USING (subject) WHERE predicate IN $1::VARCHAR[]"
    return read_vocabulary(usage, said + database.execute(query, [among(list(NAMING))]).fetchall(), catalogue)


def _names_of(id: str, labels: list[str], ranks: list[int], is_class: bool) -> list[str]:
    """The one to show comes first."""
    local = local_name(id)
    if is_class and " " not in local:
        labels = [*labels, _HUMP.sub(" ", local)]
    is_shown = not (ranks and (ranks[0] == OWN_LABEL or _OPAQUE.fullmatch(local)))
    names = (
        labels[: len(ranks)] if id.startswith(BLANK) else [local, *labels] if is_shown else [*labels, local]
    )
    bare = [name.rpartition(" (")[0] if name.endswith(")") else without_legal_form(name) for name in names]
    return list(dict.fromkeys(filter(None, [*names, *bare])))


def _value_of(text: str) -> Quantity | None:
    """A graph's 1.234 has a decimal point."""
    value = read_value(text) if _DIGIT.search(text) else None
    return value if not value or value[3] == DATE else (value[0], value[0], *value[2:])


class _Namer:
    """Takes the nodes in order."""

    def __init__(self, stems: Stems) -> None:
        self._stems, self._done = stems, 0
        self._keys, self._owners, self._values = list[Array](), list[Array](), list[Array]()
        self._valued, self._iris = list[int](), list[list[str]]()
        self.synonymous, self.nameless = list[list[str]](), 0

    def shown(self, batch: pa.RecordBatch) -> list[str]:
        shown, iris, names, owners, values = [], [], list[str](), list[int](), []
        rows = zip(*(column.to_pylist() for column in batch.columns), strict=True)
        for node, (id, is_thing, is_class, labels, ranks) in enumerate(rows, self._done):
            iris.append(id if IRI.fullmatch(id) else "")
            if not (is_thing or labels) and (value := _value_of(id)):
                shown.append(id)
                values.append(value)
                self._valued.append(node)
                continue
            own = _names_of(id, labels or [], ranks or [], is_class)
            shown.append(own[0] if own else "")
            self.nameless += not own and id.startswith(f"{BLANK}neo4j")
            if labels and labels[1:] and len(self.synonymous) < _MOST_SYNONYMOUS:
                self.synonymous.append(labels)
            own += [id] * bool(iris[-1])
            names += own
            owners += [node] * len(own)
        self._done += len(batch)
        self._keys.append(name_keys(names, self._stems))
        self._owners.append(np.array(owners, np.int32))
        self._values.append(np.array(values, QUANTITY))
        self._iris.append(iris)
        return shown

    def nodes(self, names: Texts) -> Nodes:
        keys, rows = np.unique(np.concatenate(self._keys), return_inverse=True)
        value_of, values = np.full(self._done, -1, np.int32), np.concatenate(self._values)
        value_of[self._valued] = np.arange(len(values))
        named = lists_of(rows, np.concatenate(self._owners), len(keys))
        return Nodes(names, Texts.of(self._iris), KeyIndex.of(keys), named, value_of, values.view(np.uint8))


def _edges(database: Database, index: KeyIndex) -> Iterator[tuple[Array, Array]]:
    for batch in database.sql("SELECT hash(subject), role, hash(object), ended FROM edge").to_arrow_reader(
        _BATCH
    ):
        subjects, roles, objects, ended = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
        edges = np.column_stack([find_all(index, subjects), roles // 2, find_all(index, objects)]).astype(
            np.int32
        )
        edges[roles % 2 == 1] = edges[roles % 2 == 1, ::-1]
        yield edges, edges[ended]


def _load(database: Database, statements: Path, catalogue: Catalogue, stems: Stems) -> Loaded:
    database.read_parquet(str(statements)).create_view("statement")
    vocabulary = _vocabulary(database, catalogue)
    ids = sorted({*(id for _, id in vocabulary.classes), *(id for id, _ in vocabulary.disjoint)})
    database.register("used", pa.table(list(zip(*vocabulary.uses, strict=True)), names=Use._fields))
    database.register("declared", pa.table({"id": pa.array(ids, pa.string())}))
    for statement in (_EDGES, _NODES, _NAMES):
        database.execute(statement)
    (keys,) = database.execute("SELECT hash(id) AS key FROM node ORDER BY key").fetchnumpy().values()
    index = KeyIndex.of(np.asarray(keys, np.uint64))
    if not (parts := list(_edges(database, index))):
        raise TailsieveError("The graph holds names or declarations, but no fact. Give its data too.")
    edges, ended = map(np.concatenate, zip(*parts, strict=True))
    del parts
    declared = dict(database.execute("SELECT id, hash(id) FROM declared").fetchall())
    places = find_all(index, np.array(list(declared.values()), np.uint64)).tolist()
    database.execute("SET preserve_insertion_order = true")
    namer, named = (
        _Namer(stems),
        database.sql(
            "SELECT id, part, is_class, texts, ranks FROM node LEFT JOIN ("
            "    SELECT id, list(text ORDER BY rank, text) AS texts, list(rank ORDER BY rank) AS ranks"
            "    FROM name GROUP BY id"
            ") USING (id) ORDER BY hash(id)"
        ),
    )
    nodes = read_only(namer.nodes(Texts.of(map(namer.shown, named.to_arrow_reader(_BATCH)))))
    if namer.nameless:
        log.warning(
            "%s of Neo4j's nodes have no name, title, label or id, so no candidate can name them. "
            "Is a file of nodes missing?",
            f"{namer.nameless:,}",
        )
    return Loaded(vocabulary, nodes, edges, ended, dict(zip(declared, places, strict=True)), namer.synonymous)


def load_graph(statements: Path, catalogue: Catalogue, stems: Stems, memory: int) -> Loaded:
    file = statements.with_suffix(".duckdb")
    return in_database(file, memory, lambda database: _load(database, statements, catalogue, stems))
