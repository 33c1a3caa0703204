"""DuckDB, within a memory limit and open to Ctrl-C."""

import errno
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import duckdb

from tailsieve.schemas.errors import TailsieveError

Result = TypeVar("Result")
Database = duckdb.DuckDBPyConnection
_LOOK_SECONDS = 0.05


@contextmanager
def _database(file: Path) -> Iterator[Database]:
    with duckdb.connect(file, config={"preserve_insertion_order": False}) as database:
        try:
            yield database
        except Exception as error:
            # DuckDB stops spilling just before the disk is full, and calls that a lack of memory.
            if "max_temp_directory_size" in str(error):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)) from error
            if isinstance(error, duckdb.OutOfMemoryException):
                raise TailsieveError("The merge ran out of memory. Raise --memory-limit.") from error
            raise


def in_database(file: Path, memory: int, work: Callable[[Database], Result]) -> Result:
    """DuckDB may use `memory` bytes, and spills the rest beside its file."""
    # A thread that waits for a query may not see Ctrl-C, so another one does the work.
    with _database(file) as database, ThreadPoolExecutor(1) as thread:
        database.execute("SET enable_progress_bar = false")
        database.execute(f"SET memory_limit = '{memory}B'")
        job = thread.submit(work, database)
        try:
            while not wait([job], _LOOK_SECONDS).done:
                pass
        finally:
            while not wait([job], _LOOK_SECONDS).done:
                database.interrupt()
        return job.result()
