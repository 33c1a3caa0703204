"""JSON Lines in, a folder of JSON Lines out.

Delivery: exactly once across restarts, for one process at a time. A checkpoint holds the input
position and each output's length; opening cuts the outputs back to it. Keys and headers are dropped.
"""

import os
import sys
import time
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec import Struct

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import CHANNELS, UNLIMITED, BatchLimit, Channel
from tailsieve.worker.transports.records import Outputs, Records

IDLE_SECONDS = 0.05


class Checkpoint(Struct):
    source: str
    position: int
    lines: int
    lengths: dict[Channel, int]


class FileTransport:
    """Reads `source` and writes `folder/CHANNEL.jsonl`. Use it with JSON output.

    A record's offset counts lines from 0, and a blank line is a tombstone.
    """

    def __init__(self, source: Path, folder: Path) -> None:
        self.outputs = {channel: folder / f"{channel}.jsonl" for channel in CHANNELS}
        self._checkpoint = folder / "checkpoint.json"
        self._source = source.resolve()
        self._topic = source.stem
        self._line_ends: list[int] = []  # Of the lines that are polled but not committed.
        try:
            with ExitStack() as files:
                self._reader = files.enter_context(source.open("rb"))
                resumed = self._resume()
                folder.mkdir(parents=True, exist_ok=True)
                self._writers = {c: files.enter_context(path.open("ab")) for c, path in self.outputs.items()}
                for channel, writer in self._writers.items():
                    writer.seek(writer.truncate(resumed.lengths[channel]))
                self._position, self._lines = resumed.position, resumed.lines
                self._save()
                self._files = files.pop_all()
        except OSError as error:
            raise TailsieveError(f"Cannot open {error.filename}: {error.strerror}.") from error

    def poll(self, limit: BatchLimit, held: int = 0) -> Records:
        values: list[bytes | None] = []
        del self._line_ends[held:]
        start = end = self._reader.seek(self._line_ends[-1] if held else self._position)
        for line in self._reader:
            values.append(None if line.isspace() else line.rstrip(b"\r\n"))
            self._line_ends.append(end := end + len(line))
            if len(values) >= limit.candidates or end - start >= limit.bytes:
                break
        if not (values or held):
            time.sleep(IDLE_SECONDS)
        return Records.of(self._topic, range(self._lines + held, self._lines + held + len(values)), values)

    def commit(self, records: Records, outputs: Outputs) -> None:
        for channel, value in zip(outputs.channels.tolist(), outputs.values.tolist(), strict=True):
            self._writers[CHANNELS[channel]].write(value + b"\n")
        self._position, self._lines = self._line_ends[len(records) - 1], self._lines + len(records)
        del self._line_ends[: len(records)]
        self._save()

    def keep_alive(self) -> None:
        """A file has no session to lose."""

    def capacity(self) -> Mapping[Channel, int]:
        return UNLIMITED

    def lag(self) -> Mapping[int, int]:
        return {}

    def assigned(self) -> bool:
        return True

    def drained(self) -> bool:
        return self._position >= os.fstat(self._reader.fileno()).st_size

    def close(self) -> None:
        self._files.close()

    def _save(self) -> None:
        for writer in self._writers.values():
            writer.flush()
            os.fsync(writer.fileno())
        lengths = {channel: writer.tell() for channel, writer in self._writers.items()}
        checkpoint = Checkpoint(str(self._source), self._position, self._lines, lengths)
        draft = self._checkpoint.with_suffix(".tmp")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(checkpoint))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._checkpoint)

    def _resume(self) -> Checkpoint:
        lengths = {c: path.stat().st_size if path.exists() else 0 for c, path in self.outputs.items()}
        refusal = TailsieveError(
            f"{self._checkpoint.parent} holds output that is not an unfinished run over {self._source}. "
            "Choose an empty folder."
        )
        if not self._checkpoint.exists():
            if any(lengths.values()):
                raise refusal
            return Checkpoint(str(self._source), 0, 0, lengths)
        try:
            saved = msgspec.json.decode(self._checkpoint.read_bytes(), type=Checkpoint)
        except msgspec.DecodeError as error:
            raise refusal from error
        if (
            saved.source != str(self._source)
            or saved.position > self._source.stat().st_size
            or any(length < saved.lengths.get(channel, sys.maxsize) for channel, length in lengths.items())
        ):
            raise refusal
        return saved
