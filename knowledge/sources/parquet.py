"""A Parquet file, a batch of rows at a time."""

from collections.abc import Iterator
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
