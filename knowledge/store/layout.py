"""Where things are in a store, and the lock that its writers share.

STORE/tailsieve-store   marks the folder as a store, and is the writers' lock
STORE/ACTIVE            the id of the active version
STORE/versions/ID/      one immutable version
STORE/staging/NAME/     work in progress, locked by its owner
"""

import fcntl
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from tailsieve.knowledge.store.interrupts import uninterrupted
from tailsieve.knowledge.store.manifest import DamagedSnapshot, check_files
from tailsieve.schemas.errors import TailsieveError

MARKER = "tailsieve-store"
POINTER = "ACTIVE"
VERSIONS = "versions"
STAGING = "staging"
_ID = re.compile(r"[0-9a-f]{12}")


class Version(NamedTuple):
    """The place of one version."""

    store: Path
    id: str

    @property
    def folder(self) -> Path:
        return self.store / VERSIONS / self.id


def version_ids(store: Path) -> list[str]:
    return sorted(path.name for path in (store / VERSIONS).glob("*") if _ID.fullmatch(path.name))


def active_id(store: Path) -> str | None:
    """The id that the store's pointer holds, or None before the first activation."""
    try:
        return (store / POINTER).read_text(encoding="ascii", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return None


def split_ref(ref: str | Path) -> tuple[Path, str | None]:
    """Split `STORE` or `STORE@ID`. A folder with `@` in its name is still a store."""
    store, _, wanted = str(ref).rpartition("@")
    if not store or os.sep in wanted or Path(ref).is_dir():
        return Path(ref), None
    return Path(store), wanted


def require_versions(store: Path) -> list[str]:
    ids = version_ids(store)
    if not ids:
        raise TailsieveError(f"No snapshot in {store}. Run `tailsieve build --starter --out {store}`.")
    return ids


def locate(ref: str | Path) -> Version:
    """Find the version that `STORE` or `STORE@ID` names."""
    store, wanted = split_ref(ref)
    ids = require_versions(store)
    if wanted is None:
        wanted = active_id(store)
        if wanted not in ids:
            raise TailsieveError(
                f"{store} has no active version. Run `tailsieve snapshots activate {store}@ID` "
                f"with one of: {', '.join(ids)}."
            )
    if wanted is None or wanted not in ids:
        raise TailsieveError(f"No version '{wanted}' in {store}. It holds: {', '.join(ids)}.")
    return Version(store, wanted)


def create_store(store: Path) -> None:
    """Make a store, unless the folder holds something else."""
    if store.exists() and not store.is_dir():
        raise TailsieveError(f"{store} is a file. Name a new folder, or an existing snapshot store.")
    store.mkdir(parents=True, exist_ok=True)
    # A fresh volume has lost+found. The marker comes first, so a second build never sees a half-made store.
    names = {path.name for path in store.iterdir()} - {"lost+found"}
    if names and MARKER not in names:
        raise TailsieveError(
            f"{store} is not empty and is not a snapshot store. Name a new folder, or an existing store."
        )
    with locked(store):
        (store / VERSIONS).mkdir(exist_ok=True)


@contextmanager
def locked(store: Path) -> Iterator[None]:
    """Exclude other writers. Readers need no lock, since every change is one rename."""
    with (store / MARKER).open("ab") as marker:
        fcntl.flock(marker, fcntl.LOCK_EX)
        (store / STAGING).mkdir(exist_ok=True)
        yield


def staging_path(store: Path) -> Path:
    return store / STAGING / uuid4().hex


@contextmanager
def claimed(folder: Path) -> Iterator[bool]:
    """Try to own a staging folder. The kernel ends the claim if its process dies."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            owned = False
        else:
            owned = True
        yield owned
    finally:
        os.close(descriptor)


def sweep_staging(store: Path) -> None:
    """Delete what killed builds left behind. Call with the store locked."""
    for path in (store / STAGING).iterdir():
        with claimed(path) as abandoned:
            if abandoned and path.is_dir():
                shutil.rmtree(path)
            elif abandoned:
                path.unlink()


@contextmanager
def staged(folder: Path) -> Iterator[None]:
    """Make and own the folder that `staging_path` named, and its store if need be. It goes with the block."""
    store = folder.parent.parent

    def remove() -> None:
        with locked(store), uninterrupted():
            shutil.rmtree(folder)

    create_store(store)
    with ExitStack() as cleanup:
        with locked(store), uninterrupted():
            sweep_staging(store)
            folder.mkdir()
            cleanup.enter_context(claimed(folder))
            cleanup.callback(remove)
        yield


def seal(folder: Path) -> None:
    """Make a staged version's files read-only, and put them on the disk."""
    for path in folder.iterdir():
        if path.stat().st_mode & 0o333:
            path.chmod(path.stat().st_mode & 0o444)
        sync(path)
    sync(folder)


def install(folder: Path, version: Version) -> None:
    """Move a sealed folder into place. Call with the store locked.

    An equal version stays as it is, unless it is damaged.
    """
    if version.folder.exists():
        try:
            check_files(version.folder)
        except DamagedSnapshot:
            discard(version)
        else:
            return
    folder.rename(version.folder)
    sync(version.folder.parent)


def discard(version: Version) -> None:
    """Delete a version, so that nobody sees half of it. Call with the store locked."""
    shutil.rmtree(version.folder.rename(staging_path(version.store)))


def point_to(version: Version) -> None:
    """Replace the pointer atomically. Call with the store locked."""
    pointer = staging_path(version.store)
    pointer.write_text(f"{version.id}\n", encoding="ascii")
    sync(pointer)
    pointer.replace(version.store / POINTER)
    sync(version.store)


def sync(path: Path) -> None:
    """Put a file's content, or a folder's entries, on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
