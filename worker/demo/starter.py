"""The demo's snapshot: built once from the starter knowledge, and again when the builder changes."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import tailsieve.knowledge
from tailsieve.knowledge.compiled import cache_home
from tailsieve.knowledge.store import prune, verify
from tailsieve.knowledge.store.space import writing_in
from tailsieve.schemas.errors import TailsieveError

if TYPE_CHECKING:
    from tailsieve.knowledge.build import Progress


def cached() -> str | None:
    """`STORE@ID` of an intact snapshot that this code built, if there is one."""
    try:
        ref = f"{_folder() / 'store'}@{_receipt().read_text(encoding='ascii')}"
        verify(ref)
    except (OSError, UnicodeError, TailsieveError):
        return None
    return ref


def build(progress: "Progress") -> str:
    from tailsieve.knowledge.build import Recipe, build_snapshot

    store, receipt = _folder() / "store", _receipt()
    published = build_snapshot(store, Recipe(starter=True), activate=True, progress=progress)
    with writing_in(receipt.parent):
        receipt.write_text(published.id, encoding="ascii")
    prune(store, keep=1)
    return f"{store}@{published.id}"


def _folder() -> Path:
    """In the user's cache or, if that cannot be written, among their temporary files."""
    with suppress(OSError):
        folder = cache_home() / "demo"
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            return folder
    private = Path(tempfile.gettempdir(), f"tailsieve-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    if private.lstat().st_uid != os.getuid():
        raise TailsieveError(f"{private} belongs to another user. Set XDG_CACHE_HOME to a writable folder.")
    return private / "demo"


def _receipt() -> Path:
    """The file that holds the id of what this source code builds."""
    sources = sorted(Path(tailsieve.knowledge.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return _folder() / f"built-by-{digest.hexdigest()[:16]}"
