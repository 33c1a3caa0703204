"""`tailsieve unknowns`: what to add to a snapshot next."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.worker.cli.connection import OptionalConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, JsonOption, SnapshotOption, WorkerConfigOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.serving import TopicSetting
from tailsieve.worker.cli.source import RangeOptions
from tailsieve.worker.cli.terminal import echo, echo_json, print_table
from tailsieve.worker.settings import Route

if TYPE_CHECKING:
    from tailsieve.worker.stream.unknowns import Unknowns


def _show(found: "Unknowns", limit: int, nearest: Callable[[str], str | None], *, as_json: bool) -> None:
    rankings = {"relations": found.relations, "classes": found.classes}
    lists = {kind: ranking.commonest(limit) for kind, ranking in rankings.items()}
    for each in lists["relations"]:
        each.nearest = nearest(each.name)
    if as_json:
        exact = all(ranking.exact for ranking in rankings.values())
        counts = {"candidates": found.candidates, "unreadable": found.unreadable, "exact": exact}
        echo_json([counts | lists])
        return
    echo(f"Candidates read: {found.candidates:,}")
    echo()
    for kind, ranking in rankings.items():
        count = "Count" if ranking.exact else "At least"
        header = ["Name", count, "Example", *["Nearest"] * any(each.nearest for each in lists[kind])]
        rows = [
            (each.name, f"{each.count:,}", each.example, each.nearest or "")[: len(header)]
            for each in lists[kind]
        ]
        print_table(f"Uses of unknown {kind}: {ranking.total:,}", header, rows)
    if found.relations.total:
        echo("Load a relation with `build --graph`. Declare one, or another name, with `build --relations`.")
    if found.classes.total:
        echo("Give a class members with `build --isa` or `--corpus`.")


@with_groups
def unknowns(
    *,
    file: Annotated[
        Path | None, typer.Argument(help="Candidates, as for `judge`. Without it, the topic is read.")
    ] = None,
    snapshot: SnapshotOption,
    shape: InputOptions,
    limit: Annotated[int, typer.Option(min=1, help="The most names of each kind to show.")] = 20,
    as_json: JsonOption = False,
    topic: TopicSetting = Route.topic,
    bounds: RangeOptions,
    connection: OptionalConnectionOptions,
    config: WorkerConfigOption = None,
) -> None:
    """List the commonest relations and classes, in a file or a topic, that the snapshot does not know.

    It joins no group and publishes nothing.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.worker.stream.stored import judge_lots
    from tailsieve.worker.stream.unknowns import Unknowns

    dialect, first_fault = shape.dialect() if file else shape.topic_dialect(), ""
    lots = bounds.lots(file, connection, Route(topic).topic, dialect)
    validator, found = Validator.open(snapshot), Unknowns()
    with progress_bar() as progress:
        progress.stage(f"Reading {file.name if file else topic}")
        for judged in judge_lots(validator, lots, dialect):
            if isinstance(judged, str):
                found.unreadable += 1
                first_fault = first_fault or judged
            else:
                found.add(judged.items.candidates, judged.verdicts)
                progress.advance(len(judged.records))
    if first_fault:
        echo(f"Passed over {found.unreadable:,} unreadable. The first: {first_fault}", err=True)
        if not found.candidates:
            raise typer.Exit(1)
    _show(found, limit, validator.nearest_relation, as_json=as_json)
