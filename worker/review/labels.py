"""The labels file, to which each answer is added at once, in the file's own columns."""

import csv
import fcntl
import io
import os
from collections.abc import Sequence
from pathlib import Path

from tailsieve.knowledge.sources.lines import content_suffix, read_lines
from tailsieve.knowledge.sources.parquet import PARQUET_SUFFIXES
from tailsieve.knowledge.sources.rows import Opening, plain_heading
from tailsieve.knowledge.sources.tables import Labelled, as_cell, read_labels
from tailsieve.schemas.checks import TERMS
from tailsieve.schemas.errors import TailsieveError

_NEEDED = (*TERMS, "label")


class LabelFile:
    def __init__(self, path: Path) -> None:
        if content_suffix(path) != path.suffix.lower() or path.suffix.lower() in PARQUET_SUFFIXES:
            raise TailsieveError(
                f"Answers cannot be added to {path}. Give --labels a plain .tsv or .csv file."
            )
        self.path, self._file = path, path.open("a+b", buffering=0)
        self._separator, self._columns = (
            "," if path.suffix.lower() == ".csv" else "\t",
            [*_NEEDED, "sentence"],
        )
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.rows = self._read()
        except BaseException as error:
            self.close()
            if isinstance(error, BlockingIOError):
                raise TailsieveError(
                    f"Another review is writing to {path}. Stop it, or give another file."
                ) from None
            raise
        self._added: list[tuple[int, bytes, int]] = []  # Each answer's place, text and number of rows.

    def _read(self) -> list[Labelled]:
        if not self.path.stat().st_size:
            self._append(self._lines([self._columns]))
        rows = read_labels(self.path)
        header = Opening(self.path, read_lines(self.path)).find(
            lambda cells: {*_NEEDED} <= {*map(plain_heading, cells)}
        )
        assert header
        self._separator, self._columns = header.separator, list(map(plain_heading, header.cells))
        return rows

    @property
    def takes_sentences(self) -> bool:
        return "sentence" in self._columns

    def _lines(self, rows: Sequence[Sequence[str]]) -> bytes:
        csv.writer(text := io.StringIO(), delimiter=self._separator, lineterminator="\n").writerows(rows)
        return text.getvalue().encode()

    def _append(self, text: bytes) -> int:
        """Gives where it starts."""
        status = os.fstat(self._file.fileno())
        if not (self.path.exists() and os.path.samestat(status, self.path.stat())):
            raise TailsieveError(f"Another program has replaced {self.path}. Start the review again.")
        is_open = status.st_size and os.pread(self._file.fileno(), 1, status.st_size - 1) not in b"\r\n"
        text = b"\n" * bool(is_open) + text
        if self._file.write(text) < len(text):
            self._file.truncate(status.st_size)
            raise TailsieveError(f"There is no room for the answer in {self.path}. Free some disk space.")
        os.fsync(self._file.fileno())
        return status.st_size + bool(is_open)

    def add(self, rows: Sequence[Labelled]) -> None:
        def cell(row: Labelled, name: str) -> str:
            text = getattr(row.candidate, name) if name in (*TERMS, "sentence") else ""
            return (
                str(int(row.good))
                if name == "label"
                else as_cell(" ".join((text or "").replace("\0", " ").split()))
            )

        text = self._lines([[cell(row, name) for name in self._columns] for row in rows])
        self._added.append((self._append(text), text, len(rows)))
        self.rows += rows

    def take_back(self) -> None:
        """The last answer."""
        start, text, count = self._added[-1]
        if os.pread(self._file.fileno(), len(text) + 1, start) != text:
            raise TailsieveError(f"Another program has changed {self.path}. Mend the answer there.")
        self._file.truncate(start)
        os.fsync(self._file.fileno())
        del self._added[-1], self.rows[-count:]

    def close(self) -> None:
        self._file.close()
