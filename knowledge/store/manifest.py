"""What a version says about itself, and the check that its files agree."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from tailsieve.schemas.errors import TailsieveError

FORMAT = 2
_SECTIONS_OF_FORMAT_1 = ("tables", "exhibits", "conceptualiser", "pairs", "relations", "facts", "places")
MANIFEST_FILE = "manifest.json"
KNOWLEDGE_FILE = "knowledge.lmdb"
MODEL_FILE = "model.msgpack"


class Provenance(Struct, frozen=True):
    """One source of a snapshot's knowledge."""

    name: str
    kind: str
    licence: str
    sha256: str | None = None


class Checksums(Struct, frozen=True):
    """SHA-256 digests. `content` covers the arrays and records, however LMDB laid out its pages.

    `attached` has those of any other files, by name.
    """

    knowledge: str
    model: str
    content: str
    attached: dict[Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")], str] = {}

    def by_file(self) -> dict[str, str]:
        return {**self.attached, MODEL_FILE: self.model, KNOWLEDGE_FILE: self.knowledge}


class Manifest(Struct, frozen=True):
    """A version's `manifest.json`. `sections` has each one's version; format 1 always had the same."""

    format: int
    id: str
    created: datetime
    trained: bool
    checksums: Checksums
    settings: dict[str, Any]
    counts: dict[str, int]
    sources: list[Provenance]
    sections: dict[str, int] = msgspec.field(default_factory=lambda: dict.fromkeys(_SECTIONS_OF_FORMAT_1, 1))


class _Format(Struct):
    """The one field that the manifest of every release has."""

    format: int


class DamagedSnapshot(TailsieveError):
    """A version whose files are not those that were published."""

    def __init__(self, folder: Path, cause: str) -> None:
        super().__init__(
            f"The snapshot in {folder} is damaged: {cause}. Copy or build it again, "
            "or choose another version with `tailsieve snapshots activate`."
        )


def derive_id(manifest: Manifest) -> str:
    """Name a version after all that can change a verdict; times and file names are left out."""
    plain_settings = msgspec.json.decode(msgspec.json.encode(manifest.settings, order="deterministic"))
    checksums = manifest.checksums
    content = [manifest.format, checksums.content, checksums.model, plain_settings, manifest.trained]
    content += [manifest.sections] if manifest.format > 1 else []
    content += [checksums.attached] if checksums.attached else []
    return hashlib.sha256(msgspec.json.encode(content, order="sorted")).hexdigest()[:12]


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_manifest(folder: Path) -> Manifest:
    """Read a version's manifest, without reading its other files."""
    try:
        raw = (folder / MANIFEST_FILE).read_bytes()
        found = msgspec.json.decode(raw, type=_Format).format
        if found > FORMAT:
            raise TailsieveError(
                f"The snapshot in {folder} has format {found}, but this release reads up to "
                f"format {FORMAT}. Upgrade Tailsieve, or build the snapshot with this release."
            )
        manifest = msgspec.json.decode(raw, type=Manifest)
    except FileNotFoundError as error:
        raise DamagedSnapshot(folder, f"{MANIFEST_FILE} is missing") from error
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedSnapshot(folder, f"{MANIFEST_FILE} cannot be read ({error})") from error
    if not folder.name == manifest.id == derive_id(manifest):
        raise DamagedSnapshot(folder, f"{MANIFEST_FILE} does not match the version's id")
    return manifest


def check_files(folder: Path) -> Manifest:
    """Check every byte of a version. LMDB itself crashes on a cut file and serves flipped bits."""
    manifest = read_manifest(folder)
    for name, expected in manifest.checksums.by_file().items():
        try:
            found = file_sha256(folder / name)
        except FileNotFoundError as error:
            raise DamagedSnapshot(folder, f"{name} is missing") from error
        if found != expected:
            raise DamagedSnapshot(folder, f"{name} does not match its checksum")
    return manifest
