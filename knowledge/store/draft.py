"""Writing a version: stage it inside the store, then publish it with one rename."""

import errno
import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import lmdb
import msgspec
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from tailsieve.knowledge.store import keys, layout
from tailsieve.knowledge.store.interrupts import uninterrupted
from tailsieve.knowledge.store.manifest import (
    FORMAT,
    KNOWLEDGE_FILE,
    MANIFEST_FILE,
    MODEL_FILE,
    Checksums,
    Manifest,
    Provenance,
    derive_id,
    file_sha256,
    read_manifest,
)
from tailsieve.knowledge.store.snapshot import Snapshot
from tailsieve.knowledge.store.space import writing_in
from tailsieve.schemas.errors import TailsieveError

# LMDB writes a value with one system call, which Linux cuts short at this size.
MAX_ARRAY_BYTES = 2**31 - 2**16
_MAP_SLACK = 2**24
_CANNOT_LINK = {errno.EXDEV, errno.EPERM, errno.EMLINK, errno.ENOTSUP, errno.EROFS}


class Published(Struct, frozen=True):
    """What publishing did. `replaced_trained`: the version active until now had a trained classifier."""

    id: str
    activated: bool
    replaced_trained: bool


class Draft:
    """A version being written. Nothing of it is visible until `publish`.

    With `base`, the draft shares that snapshot's knowledge and its attached files, and takes a new model.
    """

    def __init__(self, store: Path, base: Snapshot | None = None) -> None:
        self._store = Path(store)
        self._base = base
        self.sections = dict(base.manifest.sections) if base else {}
        self._staging = layout.staging_path(self._store)
        self._folder = self._staging / "version"
        self._environment: lmdb.Environment | None = None
        self._digests: dict[bytes, bytes] = {}
        self._attached = dict(base.manifest.checksums.attached) if base else {}
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with ExitStack() as cleanup:
            cleanup.enter_context(writing_in(self._store))
            cleanup.enter_context(layout.staged(self._staging))
            self.scratch.mkdir()
            self._folder.mkdir()
            if self._base is None:
                path = str(self._folder / KNOWLEDGE_FILE)
                self._environment = lmdb.open(path, subdir=False, lock=False, sync=False, lib_version=0)
                cleanup.callback(self._close_knowledge)
            else:
                for name in (KNOWLEDGE_FILE, *self._attached):
                    _share(self._base.folder / name, self._folder / name)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._cleanup.__exit__(kind, error, trace)

    @property
    def scratch(self) -> Path:
        """A folder for the build's temporary files. It goes with the draft, even after a kill."""
        return self._staging / "scratch"

    def put_array(self, name: str, array: NDArray[Any]) -> None:
        """Store an array as one contiguous value."""
        if array.dtype.kind not in "biufcSU":
            raise ValueError(f"Array {name!r} has dtype {array.dtype}, which is not plain")
        if array.nbytes > MAX_ARRAY_BYTES:
            raise TailsieveError(
                f"The array '{name}' takes {array.nbytes:,} bytes, over the limit of {MAX_ARRAY_BYTES:,}. "
                "Build from less knowledge."
            )
        shape = msgspec.msgpack.encode((array.dtype.str, array.shape))
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        digest = hashlib.sha256(shape)
        digest.update(data)
        with self._writing(keys.array_key(name), array.nbytes) as (transaction, page_size):
            # A value of a page or more gets pages of its own, where it starts 16 bytes in: aligned.
            value = data if len(data) >= page_size else bytes(data).ljust(page_size, b"\0")
            transaction.put(keys.array_key(name), value)
            transaction.put(keys.shape_key(name), shape)
        self._digests[keys.array_key(name)] = digest.digest()

    def put_records(self, table: str, items: Iterable[tuple[bytes, bytes]]) -> None:
        """Store a whole table. Its keys are distinct and in any order; they are sorted in memory."""
        prefix = keys.table_prefix(table)
        rows = sorted((prefix + key, value) for key, value in items)
        digest = hashlib.sha256()
        size = 0
        for key, value in rows:
            if len(key) > keys.MAX_KEY_BYTES:
                raise ValueError(f"A key of table {table!r} is over {keys.MAX_KEY_BYTES - len(prefix)} bytes")
            digest.update(b"%d,%d,%b%b" % (len(key), len(value), key, value))
            size += len(key) + len(value) + 16
        # Pages may end up a third full, and branch pages repeat keys.
        with self._writing(prefix, 4 * size) as (transaction, _):
            cursor = transaction.cursor()
            at_end = not cursor.set_range(prefix)
            _, added = cursor.putmulti(rows, overwrite=False, append=at_end)
            if added != len(rows):
                raise ValueError(f"Table {table!r} repeats {len(rows) - added} of its keys")
        self._digests[prefix] = digest.digest()

    def attach(self, file: Path) -> None:
        """Add a file under its own name, in place of any that the base has."""
        (self._folder / file.name).unlink(missing_ok=True)
        _share(file, self._folder / file.name)
        self._attached[file.name] = file_sha256(file)

    def publish(
        self,
        model: bytes,
        *,
        settings: dict[str, Any],
        sources: list[Provenance],
        counts: dict[str, int],
        trained: bool,
        activate: bool,
    ) -> Published:
        """Add the version to the store. It becomes active if asked, or if no version is."""
        self._close_knowledge()
        checksums = self._checksums(model)
        manifest = Manifest(
            FORMAT, "", datetime.now(UTC), trained, checksums, settings, counts, sources, self.sections
        )
        manifest = msgspec.structs.replace(manifest, id=derive_id(manifest))
        version = layout.Version(self._store, manifest.id)
        (self._folder / MODEL_FILE).write_bytes(model)
        (self._folder / MANIFEST_FILE).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        layout.seal(self._folder)

        with layout.locked(self._store), uninterrupted():
            layout.install(self._folder, version)
            previous = layout.active_id(self._store)
            if previous == version.id:
                return Published(version.id, activated=True, replaced_trained=False)
            if previous is not None and not activate:
                return Published(version.id, activated=False, replaced_trained=False)
            replaced = previous is not None and _is_trained(layout.Version(self._store, previous))
            layout.point_to(version)
            return Published(version.id, activated=True, replaced_trained=replaced)

    @contextmanager
    def _writing(self, key: bytes, size: int) -> Iterator[tuple[lmdb.Transaction, int]]:
        """One transaction with room for `size` more bytes, and the page size."""
        environment = self._environment
        if environment is None:
            raise RuntimeError("Knowledge goes only into an open, unpublished draft with no base")
        if key in self._digests:
            raise ValueError(f"{key[1:]!r} is already in the draft")
        page_size = environment.stat()["psize"]
        needed = environment.info()["last_pgno"] * page_size + size
        try:
            environment.set_mapsize((needed // _MAP_SLACK + 2) * _MAP_SLACK)
            with environment.begin(write=True) as transaction:
                yield transaction, page_size
        except lmdb.Error as error:
            raise TailsieveError(
                f"Cannot write the snapshot in {self._store}: {error}. Check the free disk space and memory."
            ) from error

    def _checksums(self, model: bytes) -> Checksums:
        model_digest = hashlib.sha256(model).hexdigest()
        if self._base is not None:
            return msgspec.structs.replace(
                self._base.manifest.checksums, model=model_digest, attached=self._attached
            )
        content = hashlib.sha256(msgspec.msgpack.encode(sorted(self._digests.items()))).hexdigest()
        return Checksums(file_sha256(self._folder / KNOWLEDGE_FILE), model_digest, content, self._attached)

    def _close_knowledge(self) -> None:
        if self._environment is not None:
            self._environment.close()
            self._environment = None


def _share(source: Path, target: Path) -> None:
    try:
        target.hardlink_to(source)
    except OSError as error:
        if error.errno not in _CANNOT_LINK:
            raise
        shutil.copyfile(source, target)


def _is_trained(version: layout.Version) -> bool:
    try:
        return read_manifest(version.folder).trained
    except TailsieveError:
        return False  # A broken active version must not stand in the way of its replacement.
