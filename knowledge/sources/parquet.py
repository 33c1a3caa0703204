"""A Parquet file, a batch of rows at a time."""

import csv
import io
from collections.abc import Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from tailsieve.schemas.errors import TailsieveError

PARQUET_SUFFIXES = (".parquet", ".pq")


def parquet_batches(path: Path, rows: int = 100_000) -> Iterator[Any]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            yield from file.iter_batches(rows)
    except pa.ArrowException as error:
        raise TailsieveError(f"Cannot read {path} as Parquet: {str(error).rstrip('.')}.") from error


def _plain(value: Any) -> Any:
    """pandas writes a day as its midnight, and a missing number as NaN."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date()
    return None if value != value else value


def parquet_rows(path: Path) -> Iterator[dict[str, Any]]:
    for batch in parquet_batches(path, 2000):
        yield from ({name: _plain(value) for name, value in row.items()} for row in batch.to_pylist())


def parquet_lines(path: Path) -> Iterator[str]:
    """The table as the lines of a TSV file with a header."""
    line = io.StringIO()
    writer = csv.writer(line, delimiter="\t")
    for number, row in enumerate(parquet_rows(path)):
        for cells in [list(row), list(row.values())][bool(number) :]:
            line.seek(line.truncate(0))
            writer.writerow(cells)
            yield line.getvalue()
