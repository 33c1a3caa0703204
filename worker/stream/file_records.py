"""A file of candidates as batches, by the worker's own steps."""

import sys
from collections.abc import Iterator
from pathlib import Path

from tailsieve.knowledge.sources.candidates import read_candidate_records
from tailsieve.knowledge.sources.lines import BadLine
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.faults import Fault
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Batch, Sieve
from tailsieve.worker.stream.pacing import Judge
from tailsieve.worker.transports.records import Records

SOURCE_TOPIC = "input"


def judge_file(judge: Judge, file: Path, dialect: Dialect, limit: BatchLimit) -> Iterator[Batch | BadLine]:
    """Each batch, and after it the rows and items that could not be read. A record's offset is its line."""
    sieve = Sieve(judge, dialect=dialect, most_output=sys.maxsize, most_candidates=sys.maxsize)
    for lines, faults in file_chunks(file, dialect, limit):
        for batch in sieve.batches([Records.of(SOURCE_TOPIC, lines.keys(), lines.values())], limit):
            yield batch
            offsets = batch.records.offsets
            faults += [
                BadLine(file, int(offsets[row]), _describe(fault)) for row, fault in batch.items.faults
            ]
        yield from sorted(faults, key=lambda fault: fault.line)


def file_chunks(
    file: Path, dialect: Dialect, limit: BatchLimit
) -> Iterator[tuple[dict[int, bytes], list[BadLine]]]:
    lines: dict[int, bytes] = {}
    faults: list[BadLine] = []
    size = 0
    try:
        for record in read_candidate_records(file, dialect):
            if isinstance(record, tuple):
                lines[record[0]] = record[1]
                size += len(record[1])
            else:
                faults.append(record)
            if len(lines) + len(faults) >= limit.candidates or size >= limit.bytes:
                yield lines, faults
                lines, faults, size = {}, [], 0
    except TailsieveError:
        yield lines, faults  # What was read before the file broke off is still judged.
        raise
    yield lines, faults


def _describe(fault: Fault) -> str:
    place = "" if fault.index is None else f"item {fault.index + 1}: "
    return f"{place}{fault.detail} ({fault.cause})"
