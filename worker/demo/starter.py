"""The demo's snapshot: built once from the starter knowledge, and again when the builder changes."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

import tailsieve.knowledge
from tailsieve.knowledge.store import prune, verify
from tailsieve.schemas.errors import TailsieveError

if TYPE_CHECKING:
    from tailsieve.knowledge.build import Progress


def cached() -> str | None:
    """`STORE@ID` of an intact snapshot that this code built, if there is one."""
    try:
        ref = f"{_folder() / 'store'}@{_receipt().read_text(encoding='ascii')}"
        verify(ref)
    except (FileNotFoundError, TailsieveError):
        return None
    return ref


def build(progress: "Progress") -> str:
    from tailsieve.knowledge.build import Recipe, build_snapshot

    store, receipt = _folder() / "store", _receipt()
    published = build_snapshot(store, Recipe(starter=True), activate=True, progress=progress)
    receipt.write_text(published.id, encoding="ascii")
    prune(store, keep=1)
    return f"{store}@{published.id}"


def _folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tailsieve" / "demo"


def _receipt() -> Path:
    """The file that holds the id of what this source code builds."""
    sources = sorted(Path(tailsieve.knowledge.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return _folder() / f"built-by-{digest.hexdigest()[:16]}"
