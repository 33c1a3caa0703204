"""`tailsieve replay`: a bounded backfill that exits when it is done."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.worker.cli.config import worker_config
from tailsieve.worker.cli.connection import ConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.serving import ServingOptions, SnapshotSetting, TopicSetting
from tailsieve.worker.cli.terminal import echo, print_table
from tailsieve.worker.replay.plan import Request
from tailsieve.worker.service.logs import start_logging
from tailsieve.worker.service.shutdown import stop_on_signal
from tailsieve.worker.settings import Route

if TYPE_CHECKING:
    from tailsieve.worker.replay.backfill import Summary

# What could aim a replay at the live group or topics.
_LIVE_ONLY = ("output_prefix", "group", "start", "until_drained")
_CHANGES_SHOWN = 40


def _show(summary: "Summary") -> None:
    tally, changes = summary.tally, summary.changes
    echo(f"Range: {summary.plan.size:,} offsets, on snapshot {summary.plan.snapshot}.")
    echo(f"This run: {tally.records:,} records; {tally.describe()}, {tally.tombstones:,} tombstones.")
    echo(f"Published to {summary.prefix}.*" if summary.prefix else "Nothing was published.")
    if changes.compared:
        echo(f"{changes.counts.total():,} of {changes.compared:,} decisions change.")
    if changes.counts:
        commonest = changes.counts.most_common(_CHANGES_SHOWN)
        rows = [(*change, f"{count:,}", changes.examples[change]) for change, count in commonest]
        print_table("Changes", ["Relation and class", "Old", "New", "Count", "Examples"], rows)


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
    shape: InputOptions,
    serving: ServingOptions,
    config: Annotated[
        Path | None, worker_config(lambda name: name not in _LIVE_ONLY, "The worker's TOML file.")
    ] = None,
) -> None:
    """Judge a range of a topic, exactly once, without touching the live group."""
    cluster, service = connection.cluster(), serving.service(shape.topic_dialect())
    wrapped = f" --envelope {service.dialect.envelope}" if service.dialect.envelope else ""
    shape_given = service.dialect.format + wrapped, " ".join(sorted(service.dialect.fields))
    request = Request(since, until, output_prefix, service.output_format, service.no_abstain, *shape_given)
    start_logging(service.log_format)
    with stop_on_signal(service.shutdown_timeout) as stopping, progress_bar() as progress:
        from tailsieve.worker.replay.backfill import Backfill

        backfill = Backfill(name, snapshot, cluster, topic, request, service, compare_with)
        summary = (backfill.rehearse if dry_run else backfill.run)(stopping, progress)
    _show(summary)
    if summary.resets:
        echo("Retention deleted part of the range before it was judged.", err=True)
    if not summary.finished:
        echo("Stopped before the end." + ("" if dry_run else " Run the same command to resume."), err=True)
    if summary.resets or not summary.finished:
        raise typer.Exit(1)
