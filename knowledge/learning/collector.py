"""When a build frees its memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa


@contextmanager
def seldom_collected() -> Iterator[None]:
    """A build makes millions of objects and few cycles, so the collector's usual pace costs it much."""
    before = gc.get_threshold()
    gc.set_threshold(500_000, 50, 100)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def give_back() -> None:
    """Frees what a finished step has left in cycles, and in Arrow's pool."""
    gc.collect()
    pa.default_memory_pool().release_unused()
