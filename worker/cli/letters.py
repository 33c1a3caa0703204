"""`tailsieve dead-letters`: list them, and judge them again after a fix."""

from collections import Counter, deque
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.connection import ConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, NoAbstainOption, SnapshotOption, WorkerConfigOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.serving import OutputFormatSetting, PrefixSetting, TopicSetting
from tailsieve.worker.cli.terminal import echo, echo_json, print_table
from tailsieve.worker.settings import Route, Service

if TYPE_CHECKING:
    from tailsieve.worker.letters.backlog import Backlog

dead_letters = typer.Typer(
    name="dead-letters",
    help="List dead letters, and judge them again after a fix.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="markdown",
)
CauseOption = Annotated[list[str] | None, typer.Option(help="Only letters with this cause. Repeat for more.")]


def _causes(given: list[str] | None) -> list[str]:
    if strange := [cause for cause in given or () if cause not in get_args(Cause)]:
        raise TailsieveError(
            f"--cause {strange[0]!r} is not known. Give one of {', '.join(get_args(Cause))}."
        )
    return given or []


def _mention_strangers(backlog: "Backlog", route: Route) -> None:
    if backlog.strangers:
        message = (
            f"Passed over {backlog.strangers:,} records that are not dead letters of --topic {route.topic}."
        )
        echo(message, err=True)


@dead_letters.command("list")
@with_groups
def list_letters(
    *,
    connection: ConnectionOptions,
    topic: TopicSetting = Route.topic,
    output_prefix: PrefixSetting = None,
    cause: CauseOption = None,
    limit: Annotated[int, typer.Option(min=1, help="The most letters in the table.")] = 20,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print every letter as JSON Lines, to edit for `retry --edited`.")
    ] = False,
    config: WorkerConfigOption = None,
) -> None:
    """Show the dead letters that no retry has answered."""
    from tailsieve.worker.letters.backlog import Backlog, Waiting
    from tailsieve.worker.letters.listing import listed

    route, causes = Route(topic, output_prefix), _causes(cause)
    backlog, counts, last = Backlog(connection.cluster(), route), Counter[str](), deque[Waiting](maxlen=limit)
    with progress_bar(wanted=not as_json) as progress:
        progress.stage(f"Reading {backlog.topic}")
        for batch in backlog.waiting(causes):
            if as_json:
                echo_json(map(listed, batch))
            counts.update(waiting.letter.cause for waiting in batch)
            last.extend(batch)
            progress.advance(len(batch))
    _mention_strangers(backlog, route)
    if not as_json:
        print_table(
            f"{counts.total():,} waiting in {backlog.topic}", ["Cause", "Count"], counts.most_common()
        )
        if last:
            rows = [(each.letter, each.cause, each.detail, each.text[:120]) for each in map(listed, last)]
            print_table(f"The last {len(rows)} read", ["Letter", "Cause", "Detail", "Text"], rows)


@dead_letters.command()
@with_groups
def retry(
    *,
    snapshot: SnapshotOption,
    connection: ConnectionOptions,
    topic: TopicSetting = Route.topic,
    output_prefix: PrefixSetting = None,
    shape: InputOptions,
    cause: CauseOption = None,
    edited: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Try only these lines of `list --json`, with their `text` mended."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Publish and store nothing.")] = False,
    output_format: OutputFormatSetting = Service.output_format,
    no_abstain: NoAbstainOption = False,
    config: WorkerConfigOption = None,
) -> None:
    """Judge the waiting dead letters again, and publish their verdicts beside the worker's, exactly once.

    Letters that still get no verdict keep waiting, and the exit code is 1.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.worker.letters.listing import read_edits
    from tailsieve.worker.letters.retry import Retry

    route, causes, dialect = Route(topic, output_prefix), _causes(cause), shape.topic_dialect()
    edits, validator = (
        read_edits(edited) if edited else None,
        Validator.open(snapshot, abstain=not no_abstain),
    )
    attempt = Retry(connection.cluster(), route, validator, output_format, dialect, edits)
    with progress_bar() as progress:
        progress.stage(f"Retrying {attempt.backlog.topic}")
        outcome = attempt.run(causes, progress.advance, dry_run=dry_run)
    _mention_strangers(attempt.backlog, route)
    echo(f"Letters answered: {outcome.answered:,} ({outcome.tally.describe()}).")
    echo("Nothing was published." if dry_run or not outcome.answered else f"Published to {route.prefix}.*")
    if unused := len(edits or ()) - outcome.edits_used:
        echo(f"Edits passed over, since their letters are not waiting: {unused:,}.")
    if outcome.left:
        rows = [(kind, count, outcome.details[kind]) for kind, count in outcome.left.most_common()]
        print_table(f"{outcome.left.total():,} still waiting", ["Cause", "Count", "The first"], rows)
        raise typer.Exit(1)
