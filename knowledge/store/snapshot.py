"""Reading a version."""

import threading
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any, Self

import msgspec
from numpy.typing import NDArray

from tailsieve.knowledge.store import keys
from tailsieve.knowledge.store.layout import locate
from tailsieve.knowledge.store.manifest import KNOWLEDGE_FILE, MODEL_FILE, Manifest, check_files
from tailsieve.knowledge.store.mapping import Mapping
from tailsieve.schemas.errors import TailsieveError

_SHAPE = msgspec.msgpack.Decoder(tuple[str, tuple[int, ...]])


class Snapshot:
    """A checked, memory-mapped version. It keeps working if its folder is pruned."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest: Manifest = check_files(folder)
        self.id: str = self.manifest.id
        self.model: bytes = (folder / MODEL_FILE).read_bytes()
        self._mapping = Mapping(folder / KNOWLEDGE_FILE)
        self._reading = threading.Lock()  # LMDB lets threads share a transaction, but not at once.

    @classmethod
    def open(cls, ref: str | Path) -> Self:
        """Open the active version of `STORE`, or the version `STORE@ID`."""
        try:
            return cls(locate(ref).folder)
        except OSError as error:
            raise TailsieveError(f"Cannot read the snapshot {ref}: {error}.") from error

    def with_model(self, model: bytes) -> Self:
        """The same knowledge, in memory only, under another model."""
        other = copy(self)
        other.model = model
        return other

    def array(self, name: str) -> NDArray[Any]:
        """A read-only, aligned view, with no copy. It stays valid after the snapshot is dropped."""
        shape = self._mapping.transaction.get(keys.shape_key(name))
        value = self._mapping.transaction.get(keys.array_key(name))
        if shape is None or value is None:
            raise TailsieveError(f"Snapshot {self.id} has no array '{name}'. Build it with this release.")
        return self._mapping.view(value, *_SHAPE.decode(shape))

    def record(self, table: str, key: bytes) -> bytes | None:
        full_key = keys.table_prefix(table) + key
        if len(full_key) > keys.MAX_KEY_BYTES:
            return None
        with self._reading:
            value = self._mapping.transaction.get(full_key)
        return None if value is None else bytes(value)

    def records(self, table: str) -> Iterator[tuple[bytes, bytes]]:
        """A table's keys and values, in key order."""
        prefix = keys.table_prefix(table)
        cursor = self._mapping.transaction.cursor()
        if cursor.set_range(prefix):
            for key, value in cursor:
                if key[: len(prefix)] != prefix:
                    return
                yield bytes(key[len(prefix) :]), bytes(value)
