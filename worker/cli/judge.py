"""`tailsieve judge`: a file of candidates in, verdicts out."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.opening import open_validator
from tailsieve.worker.cli.options import InputOptions, NoAbstainOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import echo, echo_json_lines
from tailsieve.worker.settings import BatchLimit


@with_groups
def judge(
    *,
    file: Annotated[
        Path, typer.Argument(help="JSON, JSON Lines, Parquet, or TSV or CSV with a header. `-` is stdin.")
    ],
    snapshot: SnapshotOption,
    shape: InputOptions,
    no_abstain: NoAbstainOption = False,
    batch_size: Annotated[
        int, typer.Option(min=1, help="Rows judged at once. 1 answers each line of a pipe as it comes.")
    ] = BatchLimit.candidates,
    config: SharedConfigOption = None,
) -> None:
    """Print a verdict for each candidate in a file, as JSON Lines, in input order.

    Unreadable rows go to stderr with their line number. The rest are still judged, and the exit code is 1.
    """
    dialect, unreadable = shape.dialect(), 0
    validator = open_validator(snapshot, abstain=not no_abstain)
    from tailsieve.knowledge.sources.lines import BadLine
    from tailsieve.worker.stream.file_records import judge_file

    with progress_bar(wanted=sys.stderr.isatty() and not sys.stdout.isatty()) as progress:
        progress.stage("Judging")
        for judged in judge_file(validator, file, dialect, BatchLimit(batch_size)):
            if isinstance(judged, BadLine):
                echo(str(judged), err=True)
                unreadable += 1
            else:
                echo_json_lines(b"\n".join([*judged.outputs.values.tolist()[: len(judged.verdicts)], b""]))
                progress.advance(len(judged.verdicts))
    if unreadable:
        raise typer.Exit(1)
