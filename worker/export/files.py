"""Files that only grow, and hold each entry once however often an export runs or is killed.

SQLite keeps the keys that are written and each file's length, and commits after the files are on disk.
Opening cuts the files back to those lengths.
"""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.export.facts import Fact


class Entry(NamedTuple):
    """`text` is asked for only if the key is new. `file` is a place among the files."""

    key: tuple[str, ...]
    file: int
    text: Callable[[], bytes]
    is_fact: bool = False


def digest(key: Iterable[str]) -> bytes:
    return hashlib.blake2b("\0".join(key).encode(), digest_size=16).digest()


class FileSink:
    def __init__(
        self, state: Path, headers: Mapping[Path, bytes], entries: Callable[[Fact], Iterable[Entry]]
    ) -> None:
        sizes = [path.stat().st_size if path.exists() else 0 for path in headers]
        if any(sizes) and not state.exists():
            raise TailsieveError(
                f"{next(iter(headers))} exists, and no export left {state.name} beside it. "
                "Choose another --out."
            )
        state.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as cleanup:
            self._state, self._entries = sqlite3.connect(state, timeout=0), entries
            cleanup.callback(self._state.close)
            lengths = self._resume(state, sizes)
            self._files = [cleanup.enter_context(path.open("ab")) for path in headers]
            for place, (file, header) in enumerate(zip(self._files, headers.values(), strict=True)):
                if not file.seek(file.truncate(lengths.get(place, 0))):
                    file.write(header)
            self._commit()
            self._cleanup = cleanup.pop_all()

    def _resume(self, state: Path, sizes: list[int]) -> dict[int, int]:
        try:
            self._state.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA cache_size = -100000; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS seen (key BLOB PRIMARY KEY) WITHOUT ROWID;"
                "CREATE TABLE IF NOT EXISTS length (file INTEGER PRIMARY KEY, bytes INTEGER); COMMIT;"
            )
        except sqlite3.Error as error:
            raise TailsieveError(f"Cannot use {state} ({error}). Is another export writing there?") from error
        if not any(sizes):  # The user has taken the files away.
            self._state.executescript("BEGIN; DELETE FROM seen; DELETE FROM length; COMMIT;")
        lengths = dict(self._state.execute("SELECT * FROM length").fetchall())
        if any(size < lengths.get(place, 0) for place, size in enumerate(sizes)):
            raise TailsieveError(
                f"The export beside {state} is shorter than it was left. Delete it, or choose another --out."
            )
        return lengths

    def _commit(self) -> None:
        for place, file in enumerate(self._files):
            file.flush()
            os.fsync(file.fileno())
            self._state.execute("REPLACE INTO length VALUES (?, ?)", (place, file.tell()))
        self._state.commit()

    def write(self, facts: Sequence[Fact]) -> int:
        added, met = 0, set()
        for entry in (each for fact in facts for each in self._entries(fact) if each.key not in met):
            met.add(entry.key)
            if self._state.execute("INSERT OR IGNORE INTO seen VALUES (?)", (digest(entry.key),)).rowcount:
                self._files[entry.file].write(entry.text())
                added += entry.is_fact
        self._commit()
        return added

    def close(self) -> None:
        self._cleanup.close()
