"""`tailsieve judge`: a file of candidates in, verdicts out, by the worker's own steps."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.schemas.decoding import Fault
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.batch import BatchCodec
from tailsieve.worker.cli.options import NoAbstainOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.settings import CHANNELS, BatchLimit
from tailsieve.worker.transports.files import Line

if TYPE_CHECKING:
    from tailsieve.knowledge.sources.lines import BadLine

SOURCE_TOPIC = "input"
_UNLIMITED = dict.fromkeys(CHANNELS, sys.maxsize)


def judge(
    file: Annotated[Path, typer.Argument(help="JSON Lines, or TSV or CSV with a header. `-` is stdin.")],
    snapshot: SnapshotOption,
    no_abstain: NoAbstainOption = False,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Rows judged at once. 1 answers each line of a pipe as it comes.")
    ] = BatchLimit.records,
    config: SharedConfigOption = None,
) -> None:
    """Print a verdict for each candidate in a file, as JSON Lines, in input order.

    Unreadable rows go to stderr with their line number. The rest are still judged, and the exit code is 1.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.knowledge.sources.candidates import read_candidate_records
    from tailsieve.knowledge.sources.lines import BadLine

    validator = Validator.open(snapshot, abstain=not no_abstain)
    codec = BatchCodec()
    unreadable = 0
    for lines, faults in _batches(read_candidate_records(file), BatchLimit(batch_size)):
        batch = codec.decode(lines)
        verdicts = validator.judge(batch.candidates) if batch.candidates else []
        outputs = codec.encode(batch, verdicts, _UNLIMITED)
        sys.stdout.buffer.write(b"".join(o.value + b"\n" for o in outputs if o.channel != "dead-letters"))
        sys.stdout.buffer.flush()
        for record, entries in batch.entries:
            faults += [BadLine(file, record.offset, _describe(e)) for e in entries if isinstance(e, Fault)]
        for fault in sorted(faults, key=lambda fault: fault.line):
            typer.echo(fault, err=True)
        unreadable += len(faults)
    if unreadable:
        raise typer.Exit(1)


def _batches(
    records: Iterable["tuple[int, bytes] | BadLine"], limit: BatchLimit
) -> Iterator[tuple[list[Line], list["BadLine"]]]:
    lines: list[Line] = []
    faults: list[BadLine] = []
    size = 0
    try:
        for record in records:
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
