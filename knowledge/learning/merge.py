"""The reduce step of a build: DuckDB merges the parts of the ledger into one graph.

Weights are summed as decimals, so the order of the parts cannot change a bit of the result.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.phrases import UNKNOWN_IS_NAME, scan_phrases
from tailsieve.knowledge.learning.database import Database, in_database
from tailsieve.knowledge.learning.vectors import sparse
from tailsieve.knowledge.learning.vectors.graph import Graph, Terms, find_parts
from tailsieve.knowledge.learning.vectors.sparse import Matrix
from tailsieve.knowledge.learning.vectors.synonyms import representatives, spelling_variants
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.sources.ledger import TABLES
from tailsieve.knowledge.tables.terms import Origin, Trait
from tailsieve.knowledge.tables.vectors import Vectors
from tailsieve.knowledge.text.keys import KeyIndex, Stems, find_all, word_key
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

_BATCH = 1_000_000
_CURATED_WORTH = 6.0  # A usual sense's nearest class, in uses of a pattern.
_CLOSED = {word_key(word): ord(tag) for word, tag in CLOSED_WORDS.items()}
BARRED_KEYS = (0, *_CLOSED)  # They name nothing, so their rows are left out.
# As a query, it is looked up by hash. A list would be compared one by one.
_BARRED = f"(SELECT unnest([{', '.join(f'{key}::UBIGINT' for key in BARRED_KEYS)}]))"


def _total(origin: Origin) -> str:
    return f"coalesce(sum(weight::DECIMAL(18, 3)) FILTER (origin = {origin.value}), 0)::FLOAT"


def _best(origin: Origin) -> str:
    return f"coalesce(max(weight) FILTER (origin = {origin.value}), 0)"


# Each statement takes the keys from $low to $high, since DuckDB cannot spill every kind of aggregate.
_EDGES = f"""
SELECT entity, class, {_best(Origin.CURATED)} AS curated,
       {_CURATED_WORTH} * {_best(Origin.TYPICAL)} AS typical, {_total(Origin.LISTED)} AS listed,
       {_total(Origin.DEFINED)} AS defined, {_total(Origin.PATTERN)} AS pattern
FROM edge
WHERE entity BETWEEN $low AND $high AND entity != class AND entity NOT IN {_BARRED} AND class NOT IN {_BARRED}
GROUP BY ALL"""
# A mined modifier and head that met only once is no class.
_PRUNE = """
DELETE FROM edges WHERE curated + listed = 0 AND defined + pattern < 1 AND class IN (
    SELECT class FROM edges WHERE class BETWEEN $low AND $high GROUP BY class HAVING count(*) = 1)"""
_TERMS = f"""
SELECT key, arg_min(text, (rank, strlen(text), text != lower(text), text)) AS text FROM name
WHERE key BETWEEN $low AND $high AND key != 0 AND (key IN {_BARRED} OR key IN (
    SELECT key FROM (
        SELECT entity AS key FROM edges UNION ALL SELECT class FROM edges UNION ALL SELECT word FROM grammar
        UNION ALL SELECT entity FROM attribute UNION ALL SELECT attribute FROM attribute
        UNION ALL SELECT word FROM link UNION ALL SELECT implied FROM link
        UNION ALL SELECT word FROM usage GROUP BY word HAVING sum(uses) > 1)
    WHERE key BETWEEN $low AND $high))
GROUP BY key"""
_BYTES_FOR_A_ROW = 300


def _key_ranges(rows: int, memory: int) -> list[dict[str, int]]:
    count = rows * _BYTES_FOR_A_ROW // memory + 1
    return [{"low": 2**64 * part // count, "high": 2**64 * (part + 1) // count - 1} for part in range(count)]


def _sum_rows(database: Database, memory: int) -> None:
    ((rows,),) = database.execute(
        "SELECT greatest((SELECT count(*) FROM edge), (SELECT count(*) FROM name))"
    ).fetchall()
    database.execute(
        "CREATE TEMP TABLE edges (entity UBIGINT, class UBIGINT, curated FLOAT, typical FLOAT, "
        "listed FLOAT, defined FLOAT, pattern FLOAT)"
    )
    database.execute("CREATE TEMP TABLE terms (key UBIGINT, text VARCHAR)")
    for statement in (f"INSERT INTO edges {_EDGES}", _PRUNE, f"INSERT INTO terms {_TERMS}"):
        for keys in _key_ranges(rows, memory):
            database.execute(
                statement.replace("$low", f"{keys['low']}::UBIGINT").replace(
                    "$high", f"{keys['high']}::UBIGINT"
                )
            )


class _Merger:
    def __init__(self, database: Database, space: Workspace) -> None:
        self._database, self._space = database, space
        keys = space.kept(self.columns("SELECT key FROM terms ORDER BY key")[0])
        self.index, self.size = KeyIndex.of(keys), len(keys)

    def batches(self, query: str) -> Iterator[pa.RecordBatch]:
        yield from self._database.sql(query).to_arrow_reader(_BATCH)

    def columns(self, query: str) -> list[Array]:
        return [np.asarray(column) for column in self._database.execute(query).fetchnumpy().values()]

    def pairs(self, query: str) -> tuple[Array, Array, list[Array]]:
        """The rows whose first two columns are terms, as ids."""
        one, another, *rest = self.columns(query)
        one, another = find_all(self.index, one), find_all(self.index, another)
        known = (one >= 0) & (another >= 0)
        return one[known], another[known], [column[known] for column in rest]

    def matrix(self, query: str) -> Matrix:
        rows, columns, (weights,) = self.pairs(query)
        return sparse.from_pairs(rows, columns, weights, (self.size, self.size))

    def starts(self, rows: Array) -> Array:
        return np.concatenate([[0], np.cumsum(np.bincount(rows, minlength=self.size))]).astype(np.uint32)

    def edges(self) -> Vectors:
        sizes, last = np.zeros(self.size + 1, np.uint32), 0
        ids, weights = self._space.column(np.int32), self._space.column(np.uint8)
        for batch in self.batches("SELECT * FROM edges ORDER BY entity, class"):
            entity, name, curated, *counts = (column.to_numpy() for column in batch.columns)
            rows = find_all(self.index, entity)
            if (np.diff(rows, prepend=last) < 0).any():
                raise RuntimeError("The merged edges are out of order")
            np.add.at(sizes, rows + 1, np.uint32(1))
            last = rows[-1]
            ids.append(find_all(self.index, name))
            weights.append(np.column_stack([sparse.share_bytes(curated), *map(sparse.count_bytes, counts)]))
        start = self._space.kept(np.cumsum(sizes, dtype=np.uint32))
        return Vectors(start, ids.finish(), weights.finish().reshape(-1, len(Origin)))

    def words(self) -> Vectors:
        rows, ids, (origins,) = self.pairs(
            "SELECT entity, word, bit_or(1 << origin)::UTINYINT FROM word "
            f"WHERE entity != word AND entity NOT IN {_BARRED} AND word NOT IN {_BARRED} "
            "GROUP BY ALL ORDER BY ALL"
        )
        return Vectors(self.starts(rows), ids, origins)

    def traits(self) -> Array:
        traits = np.zeros((self.size, len(Trait)), np.uint8)
        traits[:, Trait.NAME] = sparse.share_bytes(np.array(UNKNOWN_IS_NAME))
        traits[find_all(self.index, np.array(list(_CLOSED), np.uint64)), Trait.TAG] = list(_CLOSED.values())
        words, _, (uses, adjective, verb, name) = self.pairs(f"""
            SELECT word, word, coalesce(uses, 0)::DOUBLE, coalesce(adjective, 0), coalesce(verb, 0),
                   (coalesce(upper, 0) + 2 * coalesce(name, {UNKNOWN_IS_NAME}))
                   / (coalesce(upper + lower, 0) + 2)::DOUBLE
            FROM (SELECT word, sum(uses) uses, sum(upper) upper, sum(lower) lower FROM usage GROUP BY word)
            FULL JOIN (SELECT word, min(adjective) adjective, min(verb) verb, min(name) AS name
                       FROM grammar GROUP BY word) USING (word)""")
        traits[words, Trait.USES] = sparse.count_bytes(uses)
        for trait, shares in ((Trait.ADJECTIVE, adjective), (Trait.VERB, verb), (Trait.NAME, name)):
            traits[words, trait] = sparse.share_bytes(shares)
        traits.flags.writeable = False
        return traits

    def terms(self, stems: Stems) -> Terms:
        traits, parts = self.traits(), np.full((self.size, 3), -1, np.int32)
        spellings, lengths, at = self._space.column(np.uint8), [np.zeros(1, np.int64)], 0
        for batch in self.batches("SELECT text, strlen(text), key FROM terms ORDER BY key"):
            if (batch.column(2).to_numpy() != self.index.keys[at : at + len(batch)]).any():
                raise RuntimeError("The merged terms are out of order")
            names = batch.column(0).to_pylist()
            find_parts(
                self.index,
                traits,
                scan_phrases(self.index, stems, names),
                parts[at : (at := at + len(names))],
            )
            spellings.append(np.frombuffer("".join(names).encode(), np.uint8))
            lengths.append(batch.column(1).to_numpy())
        name_start = np.cumsum(np.concatenate(lengths)).astype(np.uint32)
        name_start, traits, parts = map(self._space.kept, (name_start, traits, parts))
        return Terms(stems, self.index, name_start, spellings.finish(), traits, parts)

    def attributes(self, terms: Terms) -> Matrix:
        """N(e, a), with each attribute replaced by the commonest of its synonyms."""
        counts = self.matrix(
            "SELECT entity, attribute, sum(weight::DECIMAL(18, 3))::FLOAT FROM attribute "
            f"WHERE entity NOT IN {_BARRED} AND attribute NOT IN {_BARRED} GROUP BY ALL ORDER BY ALL"
        )
        totals = np.bincount(counts.indices, counts.data, self.size)
        used = {term: float(totals[term]) for term in np.flatnonzero(totals).tolist()}
        synonyms, contrasts = (
            list(
                zip(
                    *(ids.tolist() for ids in self.pairs(f"SELECT DISTINCT * FROM {table} ORDER BY ALL")[:2]),
                    strict=True,
                )
            )
            for table in ("synonym", "contrast")
        )
        variants = spelling_variants({term: terms.name(term) for term in used})
        merged = representatives(used, [*variants, *synonyms], contrasts)
        target = np.arange(self.size, dtype=np.int32)
        target[list(merged)] = list(merged.values())
        counts = sparse.matrix(counts.data, target[counts.indices], counts.indptr, self.size)
        counts.sum_duplicates()
        return counts


def _merge(database: Database, parts: Sequence[Path], stems: Stems, space: Workspace, memory: int) -> Graph:
    for table in TABLES:
        database.read_parquet([str(part / f"{table}.parquet") for part in parts]).create_view(table)
    _sum_rows(database, memory)
    # Without this, the batches of a sorted query can arrive in any order.
    database.execute("SET preserve_insertion_order = true")
    merger = _Merger(database, space)
    terms = merger.terms(stems)
    links = merger.matrix("SELECT word, implied, max(weight) FROM link GROUP BY ALL ORDER BY ALL")
    return Graph(terms, merger.edges(), merger.words(), links, merger.attributes(terms))


def merge(parts: Sequence[Path], stems: Stems, scratch: Path, space: Workspace, memory: int) -> Graph:
    """One graph from the folders of the ledger. DuckDB may use `memory` bytes, and spills the rest."""
    return in_database(
        scratch / "merge.duckdb", memory, lambda database: _merge(database, parts, stems, space, memory)
    )
