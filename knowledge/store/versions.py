"""Looking after a store's versions."""

import shutil
from pathlib import Path

from msgspec import Struct

from tailsieve.knowledge.store import layout
from tailsieve.knowledge.store.interrupts import uninterrupted
from tailsieve.knowledge.store.manifest import (
    MANIFEST_FILE,
    Manifest,
    check_files,
    read_manifest,
)
from tailsieve.knowledge.store.space import writing_in
from tailsieve.schemas.errors import TailsieveError


class Listed(Struct, frozen=True):
    """A version, with its manifest or the reason why that cannot be read."""

    id: str
    active: bool
    size: int
    manifest: Manifest | None
    problem: str | None


def list_versions(store: Path) -> list[Listed]:
    """The store's versions, newest first, then the unreadable ones. Checksums are not checked."""
    active = layout.active_id(store)
    listed = []
    for version_id in layout.require_versions(store):
        folder = layout.Version(store, version_id).folder
        size = sum(path.stat().st_size for path in folder.glob("*"))
        try:
            listed.append(Listed(version_id, version_id == active, size, read_manifest(folder), None))
        except TailsieveError as error:
            listed.append(Listed(version_id, version_id == active, size, None, str(error)))
    return sorted(listed, key=lambda row: -row.manifest.created.timestamp() if row.manifest else 0)


def verify(ref: str | Path) -> Manifest:
    """Check every byte of the version that `STORE` or `STORE@ID` names."""
    return check_files(layout.locate(ref).folder)


def activate(store: Path, version_id: str) -> Manifest:
    """Check a version, and make it the active one."""
    version = layout.locate(f"{store}@{version_id}")
    with writing_in(store), layout.locked(store):
        manifest = check_files(version.folder)
        layout.point_to(version)
    return manifest


def copy(ref: str | Path, store: Path) -> Manifest:
    """Copy the version that `STORE` or `STORE@ID` names into `store`, and make it the active one there.

    The source is read as plain files, with no lock and no map, so it may be on a network file system.
    """
    source, staging = layout.locate(ref), layout.staging_path(store)
    folder, version = staging / source.id, layout.Version(store, source.id)
    manifest = check_files(source.folder)
    with writing_in(store), layout.staged(staging):
        folder.mkdir()
        for name in (*manifest.checksums.by_file(), MANIFEST_FILE):
            shutil.copyfile(source.folder / name, folder / name)
        layout.seal(folder)
        check_files(folder)
        with layout.locked(store), uninterrupted():
            layout.install(folder, version)
            layout.point_to(version)
    return manifest


def prune(store: Path, *, keep: int, dry_run: bool = False) -> list[str]:
    """Delete all but the active version and the `keep` newest others, and return the ids deleted.

    A version whose manifest cannot be read is left: it may be half copied, or a newer release's.
    """
    if keep < 0:
        raise ValueError("keep must not be negative")
    layout.locate(store)  # With no active version, there is no telling which one matters.
    with layout.locked(store):
        doomed = [row.id for row in list_versions(store) if row.manifest and not row.active][keep:]
        if not dry_run:
            layout.sweep_staging(store)
            for version_id in doomed:
                layout.discard(layout.Version(store, version_id))
    return doomed
