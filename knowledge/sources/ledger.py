"""The rows that sources and miners find, before they are merged. Terms appear as keys."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.text.keys import Stems, term_keys

_KEY, _REAL, _SMALL = pa.uint64(), pa.float32(), pa.uint8()
TABLES = {
    # `origin` is a column of `scoring.tables.Origin`.
    "edge": pa.schema({"entity": _KEY, "class": _KEY, "origin": _SMALL, "weight": _REAL}),
    # A word of the entity's description.
    "word": pa.schema({"entity": _KEY, "word": _KEY, "origin": _SMALL}),
    "attribute": pa.schema({"entity": _KEY, "attribute": _KEY, "weight": _REAL}),
    # A description that holds `word` also speaks of `implied`: Paris, France, French.
    "link": pa.schema({"word": _KEY, "implied": _KEY, "weight": _REAL}),
    "synonym": pa.schema({"one": _KEY, "another": _KEY}),
    "contrast": pa.schema({"one": _KEY, "another": _KEY}),
    # How often a word occurs, and how often away from a sentence's start with and without a capital.
    "usage": pa.schema({"word": _KEY, "uses": pa.int64(), "upper": pa.int64(), "lower": pa.int64()}),
    # The shares of a word's senses, from 0 to 1.
    "grammar": pa.schema({"word": _KEY, "noun": _REAL, "adjective": _REAL, "verb": _REAL, "name": _REAL}),
    "name": pa.schema({"key": _KEY, "text": pa.string(), "rank": _SMALL}),
}


class Spelling(IntEnum):
    """Whose spelling of a term is shown. The lowest wins."""

    CURATED = 0
    LISTED = 1
    MINED = 2


class Ledger:
    """Collects rows in memory and writes them as one Parquet file a table."""

    def __init__(self, stems: Stems, spelling: Spelling) -> None:
        self._stems, self._spelling = stems, spelling
        self._tables: defaultdict[str, list[pa.Table]] = defaultdict(list)

    def keys(self, terms: Sequence[str]) -> Array:
        """The terms' keys. Their spellings are kept."""
        keys = term_keys(terms, self._stems)
        distinct, first = np.unique(keys, return_index=True)
        self.add("name", distinct, [terms[place] for place in first.tolist()], int(self._spelling))
        return keys

    def add(self, table: str, *columns: Any) -> None:
        """Add rows, a column at a time. A number stands for a whole column of it."""
        schema, size = TABLES[table], len(columns[0])
        arrays = [
            pa.array(np.full(size, column) if np.isscalar(column) else column, field.type, safe=False)
            for column, field in zip(columns, schema, strict=True)
        ]
        self._tables[table].append(pa.Table.from_arrays(arrays, schema=schema))

    def add_terms(self, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
        """Add rows whose first two values are terms."""
        if rows:
            one, another, *rest = zip(*rows, strict=True)
            self.add(table, self.keys(one), self.keys(another), *map(np.array, rest))

    def files(self) -> dict[str, bytes]:
        """The Parquet files by name."""
        files = {}
        for table, schema in TABLES.items():
            sink = pa.BufferOutputStream()
            pq.write_table(pa.concat_tables([schema.empty_table(), *self._tables[table]]), sink)
            files[f"{table}.parquet"] = sink.getvalue().to_pybytes()
        return files


def write_part(folder: Path, files: dict[str, bytes]) -> Path:
    """Write one part of the ledger. The folder appears whole or not at all."""
    unfinished = folder.with_suffix(".unfinished")
    unfinished.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (unfinished / name).write_bytes(content)
    return unfinished.rename(folder)
