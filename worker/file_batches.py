"""A file of candidates as decoded batches, by the worker's own steps."""

from collections.abc import Iterator
from pathlib import Path

from tailsieve.knowledge.sources.candidates import read_candidate_records
from tailsieve.knowledge.sources.lines import BadLine
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.faults import Fault
from tailsieve.worker.batch import Batch, BatchCodec
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.transports.files import Line

SOURCE_TOPIC = "input"


def read_batches(file: Path, dialect: Dialect, limit: BatchLimit) -> Iterator[tuple[Batch, list[BadLine]]]:
    """Each batch with its unreadable rows and items, in order."""
    codec = BatchCodec(dialect=dialect)
    for lines, faults in _chunks(file, dialect, limit):
        batch = codec.decode(lines)
        for record, entries in batch.entries:
            faults += [BadLine(file, record.offset, _describe(e)) for e in entries if isinstance(e, Fault)]
        yield batch, sorted(faults, key=lambda fault: fault.line)


def _chunks(file: Path, dialect: Dialect, limit: BatchLimit) -> Iterator[tuple[list[Line], list[BadLine]]]:
    lines: list[Line] = []
    faults: list[BadLine] = []
    size = 0
    try:
        for record in read_candidate_records(file, dialect):
            if isinstance(record, tuple):
                lines.append(Line(SOURCE_TOPIC, *record))
                size += len(record[1])
            else:
                faults.append(record)
            if len(lines) + len(faults) >= limit.records or size >= limit.bytes:
                yield lines, faults
                lines, faults, size = [], [], 0
    except TailsieveError:
        yield lines, faults  # What was read before the file broke off is still judged.
        raise
    yield lines, faults


def _describe(fault: Fault) -> str:
    place = "" if fault.index is None else f"item {fault.index + 1}: "
    return f"{place}{fault.detail} ({fault.cause})"
