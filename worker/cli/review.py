"""`tailsieve review`: a page on which a person answers verdicts."""

import gc
import shlex
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.connection import OptionalConnectionOptions
from tailsieve.worker.cli.groups import with_groups
from tailsieve.worker.cli.options import InputOptions, SnapshotOption, WorkerConfigOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.serving import TopicSetting
from tailsieve.worker.cli.source import RangeOptions
from tailsieve.worker.cli.terminal import echo
from tailsieve.worker.security import LOOPBACK
from tailsieve.worker.settings import CHANNELS, Route


def _commands(
    snapshot: str, labels: Path, dialect: Dialect, servers: str, topic: str, config: Path | None
) -> list[str]:
    """Those that train and activate, and then judge the input again."""
    shape = ["--input-format", dialect.format] * (dialect.format != Dialect.format)
    shape += [part for field in dialect.fields for part in ("--field", field)]
    shape += ["--envelope", dialect.envelope] if dialect.envelope else []
    shape += ["--config", str(config)] if config else []
    source, _, channel = topic.rpartition(".")
    where = [
        "--bootstrap-servers",
        servers or "HOST:PORT",
        "--topic",
        source if channel in CHANNELS else topic,
    ]
    return [
        shlex.join(["tailsieve", "train", "--snapshot", snapshot, "--labels", str(labels), "--activate"]),
        shlex.join(
            [
                "tailsieve",
                "replay",
                "--name",
                "reviewed",
                "--snapshot",
                snapshot.partition("@")[0],
                *where,
                *shape,
            ]
        ),
    ]


@with_groups
def review(
    *,
    file: Annotated[
        Path | None, typer.Argument(help="Verdicts, or candidates to judge. Without it, the topic is read.")
    ] = None,
    snapshot: SnapshotOption,
    labels: Annotated[Path, typer.Option(help="The table to add answers to. It is created if missing.")],
    host: Annotated[str, typer.Option(help="The address to serve on.")] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default="any", help="The port to serve on.")
    ] = 0,
    shape: InputOptions,
    topic: TopicSetting = Route.topic,
    bounds: RangeOptions,
    connection: OptionalConnectionOptions,
    config: WorkerConfigOption = None,
) -> None:
    """Serve a page on which to answer verdicts, into the file that `train --labels` reads.

    The topic may hold candidates or verdicts. It joins no group and publishes nothing.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.worker.review.desk import Desk
    from tailsieve.worker.review.labels import LabelFile
    from tailsieve.worker.review.pile import Pile, read_seen
    from tailsieve.worker.review.server import ReviewServer

    dialect = shape.dialect() if file else shape.topic_dialect()
    lots, validator = bounds.lots(file, connection, topic, dialect), Validator.open(snapshot)
    with ReviewServer(host, port) as server, closing(LabelFile(labels)) as answers:
        pile, unreadable, first_fault = Pile(validator), 0, ""
        with progress_bar() as progress:
            progress.stage(f"Reading {file.name if file else topic}")
            for seen in read_seen(validator, lots, dialect):
                if isinstance(seen, str):
                    unreadable, first_fault = unreadable + 1, first_fault or seen
                else:
                    pile.add(seen)
                    progress.advance(len(seen))
                    gc.freeze()  # The pile stays, and is too large to look through again and again.
        if unreadable:
            echo(f"Passed over {unreadable:,} unreadable. The first: {first_fault}", err=True)
        if not pile.firsts:
            raise TailsieveError(f"{file or topic} holds nothing to review.")
        commands = _commands(snapshot, labels, dialect, connection.bootstrap_servers, topic, config)
        server.take(Desk(validator, pile, answers), commands)
        if host not in LOOPBACK:
            echo("The page is not encrypted. On a shared network, use loopback and an SSH tunnel.", err=True)
        echo(f"Open {server.url}")
        echo(f"Each answer is saved in {labels}. Ctrl-C ends the review.")
        with suppress(KeyboardInterrupt):
            server.serve_forever()
