"""Opens a snapshot for a short command."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tailsieve.knowledge import Validator


def open_validator(ref: str, *, abstain: bool) -> "Validator":
    """Its checksums are taken while the kernels are imported."""
    from tailsieve.knowledge.store import Snapshot

    with ThreadPoolExecutor(1) as thread:
        checked = thread.submit(Snapshot.open, ref)
        from tailsieve.knowledge import Validator

        return Validator(checked.result(), abstain=abstain)
