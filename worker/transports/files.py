"""JSON Lines in, a folder of JSON Lines out.

Delivery: exactly once across restarts, for one process at a time. A checkpoint holds the input
position and each output's length; opening cuts the outputs back to it. Keys and headers are dropped.
"""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import msgspec
from msgspec import Struct

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import CHANNELS, BatchLimit, Channel
from tailsieve.worker.transports.interface import Output

IDLE_SECONDS = 0.05


class Line(Struct, gc=False):
    """A line as a record. Its offset counts lines from 0, and a blank line is a tombstone."""

    topic: str
    offset: int
    value: bytes | None
    partition: int = 0
    timestamp: int = -1
    key: None = None
    headers: tuple[()] = ()


class Checkpoint(Struct):
    source: str
    position: int
    lines: int
    lengths: dict[Channel, int]


class FileTransport:
    """Reads `source` and writes `folder/CHANNEL.jsonl`. Use it with JSON output."""

    def __init__(self, source: Path, folder: Path, limit: BatchLimit | None = None) -> None:
        self.outputs = {channel: folder / f"{channel}.jsonl" for channel in CHANNELS}
        self._checkpoint = folder / "checkpoint.json"
        self._source = source.resolve()
        self._topic = source.stem
        self._limit = limit or BatchLimit()
        self._staged: list[Output] = []
        self._paused = False
        try:
            with ExitStack() as files:
                self._reader = files.enter_context(source.open("rb"))
                resumed = self._resume()
                folder.mkdir(parents=True, exist_ok=True)
                self._writers = {c: files.enter_context(path.open("ab")) for c, path in self.outputs.items()}
                for channel, writer in self._writers.items():
                    writer.seek(writer.truncate(resumed.lengths[channel]))
                self._reader.seek(resumed.position)
                self._lines = resumed.lines
                self.commit()
                self._files = files.pop_all()
        except OSError as error:
            raise TailsieveError(f"Cannot open {error.filename}: {error.strerror}.") from error

    def poll(self) -> Sequence[Line]:
        batch: list[Line] = []
        size = 0
        for line in () if self._paused else self._reader:
            batch.append(Line(self._topic, self._lines, None if line.isspace() else line.rstrip(b"\r\n")))
            self._lines += 1
            size += len(line)
            if len(batch) >= self._limit.records or size >= self._limit.bytes:
                break
        if not batch:
            time.sleep(IDLE_SECONDS)
        return batch

    def capacity(self) -> Mapping[Channel, int]:
        return dict.fromkeys(CHANNELS, sys.maxsize)

    def publish(self, outputs: Sequence[Output]) -> None:
        self._staged += outputs

    def commit(self) -> None:
        for output in self._staged:
            self._writers[output.channel].write(output.value + b"\n")
        self._staged = []
        for writer in self._writers.values():
            writer.flush()
            os.fsync(writer.fileno())
        lengths = {channel: writer.tell() for channel, writer in self._writers.items()}
        checkpoint = Checkpoint(str(self._source), self._reader.tell(), self._lines, lengths)
        draft = self._checkpoint.with_suffix(".tmp")
        with draft.open("wb") as file:
            file.write(msgspec.json.encode(checkpoint))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._checkpoint)

    def lag(self) -> Mapping[int, int]:
        return {}

    def assigned(self) -> bool:
        return True

    def positions(self) -> Mapping[int, int]:
        return {0: self._lines}

    def pause(self, partitions: set[int]) -> None:
        self._paused |= 0 in partitions

    def drained(self) -> bool:
        return not self._reader.peek(1)

    def close(self) -> None:
        self._files.close()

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
