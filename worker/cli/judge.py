"""`tailsieve judge`: a file of candidates in, verdicts out."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.worker.batch import UNLIMITED, BatchCodec
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, NoAbstainOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import printable
from tailsieve.worker.settings import BatchLimit


@with_groups
def judge(
    *,
    file: Annotated[
        Path, typer.Argument(help="JSON, JSON Lines, or TSV or CSV with a header. `-` is stdin.")
    ],
    snapshot: SnapshotOption,
    shape: InputOptions,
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
    from tailsieve.worker.file_batches import read_batches

    dialect, codec, unreadable = shape.dialect(), BatchCodec(), 0
    validator = Validator.open(snapshot, abstain=not no_abstain)
    with progress_bar(wanted=sys.stderr.isatty() and not sys.stdout.isatty()) as progress:
        progress.stage("Judging")
        for batch, faults in read_batches(file, dialect, BatchLimit(batch_size)):
            verdicts = validator.judge(batch.candidates) if batch.candidates else []
            outputs = codec.encode(batch, verdicts, UNLIMITED)
            sys.stdout.buffer.write(b"".join(o.value + b"\n" for o in outputs if o.channel != "dead-letters"))
            sys.stdout.buffer.flush()
            for fault in faults:
                print(printable(str(fault)), file=sys.stderr)
            unreadable += len(faults)
            progress.advance(len(verdicts))
    if unreadable:
        raise typer.Exit(1)
