"""`tailsieve unknowns`: what to add to a snapshot next."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.faults import Fault
from tailsieve.worker.batch import Batch, BatchCodec
from tailsieve.worker.cli.connection import OptionalConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, JsonOption, SnapshotOption, WorkerConfigOption
from tailsieve.worker.cli.progress import Bar, progress_bar
from tailsieve.worker.cli.serving import TopicSetting
from tailsieve.worker.cli.terminal import print_table, printable
from tailsieve.worker.settings import BatchLimit, Cluster, Route

if TYPE_CHECKING:
    from tailsieve.worker.unknowns import Unknowns

_Batches = Iterator[tuple[Batch, list[str]]]  # With what was unreadable.


def _of_file(file: Path, dialect: Dialect, progress: Bar) -> _Batches:
    from tailsieve.worker.file_batches import read_batches

    progress.stage(f"Reading {file.name}")
    return ((batch, list(map(str, faults))) for batch, faults in read_batches(file, dialect, BatchLimit()))


def _of_topic(
    cluster: Cluster, topic: str, bounds: tuple[str | None, str | None], dialect: Dialect, progress: Bar
) -> _Batches:
    from tailsieve.worker.transports.kafka.ranges import fix_range, read_range

    codec, (starts, ends) = BatchCodec(dialect=dialect), fix_range(cluster, topic, *bounds)
    progress.stage(f"Reading {topic}", sum(ends.values()) - sum(starts.values()))
    for batch in map(codec.decode, read_range(cluster, topic, starts, ends)):
        yield (
            batch,
            [
                f"partition {record.partition}, offset {record.offset}: {entry.detail}."
                for record, entries in batch.entries
                for entry in entries
                if isinstance(entry, Fault)
            ],
        )


def _show(found: "Unknowns", limit: int, *, as_json: bool) -> None:
    rankings = {"relations": found.relations, "classes": found.classes}
    if as_json:
        lists = {kind: ranking.commonest(limit) for kind, ranking in rankings.items()}
        exact = all(ranking.exact for ranking in rankings.values())
        counts = {"candidates": found.candidates, "unreadable": found.unreadable, "exact": exact}
        typer.echo(msgspec.json.encode(counts | lists))
        return
    typer.echo(f"Candidates read: {found.candidates:,}\n")
    for kind, ranking in rankings.items():
        count = "Count" if ranking.exact else "At least"
        rows = [(each.name, f"{each.count:,}", each.example) for each in ranking.commonest(limit)]
        print_table(f"Uses of unknown {kind}: {ranking.total:,}", ["Name", count, "Example"], rows)
    if found.relations.total:
        typer.echo("Declare a relation, or another name for one, with `build --relations` and `--seeds`.")
    if found.classes.total:
        typer.echo("Give a class members with `build --isa` or `--corpus`.")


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
    from tailsieve.worker.unknowns import Unknowns

    if not file and not connection.bootstrap_servers:
        raise TailsieveError("Name a file of candidates, or a topic with --bootstrap-servers and --topic.")
    if file and (since or until):
        raise TailsieveError("--from and --to are for a topic. Leave out the file, or them.")
    dialect, first_fault = shape.dialect() if file else shape.topic_dialect(), ""
    validator, found = Validator.open(snapshot), Unknowns()
    with progress_bar() as progress:
        for batch, faults in (
            _of_file(file, dialect, progress)
            if file
            else _of_topic(connection.cluster(), Route(topic).topic, (since, until), dialect, progress)
        ):
            found.add(batch.candidates, validator.judge(batch.candidates) if batch.candidates else [])
            found.unreadable += len(faults)
            first_fault = first_fault or next(iter(faults), "")
            progress.advance(batch.tally.records)
    if first_fault:
        typer.echo(
            f"Passed over {found.unreadable:,} unreadable. The first: {printable(first_fault)}", err=True
        )
        if not found.candidates:
            raise typer.Exit(1)
    _show(found, limit, as_json=as_json)
