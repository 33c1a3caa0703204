"""`tailsieve unknowns`: what to add to a snapshot next."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.connection import OptionalConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, JsonOption, SnapshotOption, WorkerConfigOption
from tailsieve.worker.cli.progress import Bar, progress_bar
from tailsieve.worker.cli.serving import TopicSetting
from tailsieve.worker.cli.terminal import echo, echo_json, print_table
from tailsieve.worker.settings import BatchLimit, Cluster, Route

if TYPE_CHECKING:
    from tailsieve.worker.stream.batch import Batch
    from tailsieve.worker.stream.pacing import Judge
    from tailsieve.worker.stream.unknowns import Unknowns

_Batches = Iterator["Batch | str"]  # A text tells of something unreadable.


def _of_file(judge: "Judge", file: Path, dialect: Dialect, progress: Bar) -> _Batches:
    from tailsieve.knowledge.sources.lines import BadLine
    from tailsieve.worker.stream.file_records import judge_file

    progress.stage(f"Reading {file.name}")
    for judged in judge_file(judge, file, dialect, BatchLimit()):
        yield str(judged) if isinstance(judged, BadLine) else judged


def _of_topic(
    judge: "Judge",
    cluster: Cluster,
    topic: str,
    bounds: tuple[str | None, str | None],
    dialect: Dialect,
    progress: Bar,
) -> _Batches:
    from tailsieve.worker.stream.batch import Sieve
    from tailsieve.worker.transports.kafka.ranges import fix_range, read_range

    starts, ends = fix_range(cluster, topic, *bounds)
    progress.stage(f"Reading {topic}", sum(ends.values()) - sum(starts.values()))
    for batch in Sieve(judge, dialect=dialect).batches(
        read_range(cluster, topic, starts, ends), BatchLimit()
    ):
        yield batch
        for row, fault in batch.items.faults:
            partition, offset = batch.records.partitions[row], batch.records.offsets[row]
            yield f"partition {partition}, offset {offset}: {fault.detail}."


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
    since: Annotated[
        str | None, typer.Option("--from", help="In the topic: a time, '7d ago' or an offset.")
    ] = None,
    until: Annotated[str | None, typer.Option("--to", help="The same; exclusive.")] = None,
    connection: OptionalConnectionOptions,
    config: WorkerConfigOption = None,
) -> None:
    """List the commonest relations and classes, in a file or a topic, that the snapshot does not know.

    It joins no group and publishes nothing.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.worker.stream.unknowns import Unknowns

    if not file and not connection.bootstrap_servers:
        raise TailsieveError("Name a file of candidates, or a topic with --bootstrap-servers and --topic.")
    if file and (since or until):
        raise TailsieveError("--from and --to are for a topic. Leave out the file, or them.")
    dialect, first_fault = shape.dialect() if file else shape.topic_dialect(), ""
    validator, found = Validator.open(snapshot), Unknowns()
    with progress_bar() as progress:
        for judged in (
            _of_file(validator, file, dialect, progress)
            if file
            else _of_topic(
                validator, connection.cluster(), Route(topic).topic, (since, until), dialect, progress
            )
        ):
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
