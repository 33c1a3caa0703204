"""`tailsieve replay`: a bounded backfill that exits when it is done."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from tailsieve.worker.cli.config import load_config
from tailsieve.worker.cli.connection import ConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.serving import ServingOptions, SnapshotSetting, TopicSetting
from tailsieve.worker.replay.plan import Request
from tailsieve.worker.service.logs import start_logging
from tailsieve.worker.service.shutdown import stop_on_signal
from tailsieve.worker.settings import Route

if TYPE_CHECKING:
    from tailsieve.worker.replay.backfill import Summary

_LIVE_ONLY = ("output_prefix", "group", "start", "until_drained")
_CHANGES_SHOWN = 40


def _load_live_settings(context: typer.Context, path: Path | None) -> Path | None:
    """The live worker's file, less whatever could aim a replay at the live group or topics."""
    root: Any = context.find_root()
    live = typer.Context(root.command.get_command(root, "run"))
    load_config(live, path)
    context.default_map = {
        name: value for name, value in (live.default_map or {}).items() if name not in _LIVE_ONLY
    }
    return path


def _show(summary: "Summary") -> None:
    console, tally, changes = (
        Console(markup=False, highlight=False, emoji=False, soft_wrap=True),
        summary.tally,
        summary.changes,
    )
    decisions = {
        kind: sum(count for (own, _), count in tally.verdicts.items() if own == kind)
        for kind in ("accept", "reject", "abstain")
    }
    console.print(f"Range: {summary.plan.size:,} offsets, on snapshot {summary.plan.snapshot}.")
    console.print(
        f"This run: {tally.records:,} records; "
        f"{decisions['accept']:,} accepted, {decisions['reject']:,} rejected, "
        f"{decisions['abstain']:,} abstained, {tally.dead_letters.total():,} dead-lettered, "
        f"{tally.tombstones:,} tombstones."
    )
    console.print(f"Published to {summary.prefix}.*" if summary.prefix else "Nothing was published.")
    if changes.compared:
        console.print(f"{changes.counts.total():,} of {changes.compared:,} decisions change.")
    if changes.counts:
        table = Table("Relation and class", "Old", "New", "Count", "Examples", box=None, pad_edge=False)
        for change, count in changes.counts.most_common(_CHANGES_SHOWN):
            table.add_row(*change, f"{count:,}", "\n".join(changes.examples[change]))
        console.print(table, soft_wrap=False)


@with_groups
def replay(
    *,
    name: Annotated[str, typer.Option(help="Names the replay. Give the same one to resume it.")],
    snapshot: SnapshotSetting,
    connection: ConnectionOptions,
    topic: TopicSetting = Route.topic,
    since: Annotated[
        str | None, typer.Option("--from", help="ISO 8601, '7d ago', an offset, or 0:15,1:9 by partition.")
    ] = None,
    until: Annotated[
        str | None,
        typer.Option("--to", help="The same; exclusive.", show_default="the end, at the first start"),
    ] = None,
    output_prefix: Annotated[
        str | None,
        typer.Option(help="Never taken from variables or a file.", show_default="TOPIC.replay.NAME"),
    ] = None,
    compare_with: Annotated[
        str | None, typer.Option(metavar="OLD", help="Report the decisions that differ from this snapshot's.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Publish and store nothing.")] = False,
    serving: ServingOptions,
    config: Annotated[
        Path | None,
        typer.Option(
            envvar="TAILSIEVE_CONFIG",
            callback=_load_live_settings,
            is_eager=True,
            help="The worker's TOML file.",
        ),
    ] = None,
) -> None:
    """Judge a range of a topic, exactly once, without touching the live group."""
    cluster, service = connection.cluster(), serving.service()
    request = Request(since, until, output_prefix, service.output_format, service.no_abstain)
    start_logging(service.log_format)
    with stop_on_signal(service.shutdown_timeout) as stopping, progress_bar() as progress:
        from tailsieve.worker.replay.backfill import Backfill

        backfill = Backfill(name, snapshot, cluster, topic, request, service, compare_with)
        summary = (backfill.rehearse if dry_run else backfill.run)(stopping, progress)
    _show(summary)
    if summary.resets:
        typer.echo("Retention deleted part of the range before it was judged.", err=True)
    if not summary.finished:
        typer.echo(
            "Stopped before the end." + ("" if dry_run else " Run the same command to resume."), err=True
        )
    if summary.resets or not summary.finished:
        raise typer.Exit(1)
