"""The options of commands that read a file or a range of a topic, and commit nothing."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.connection import OptionalConnectionOptions

if TYPE_CHECKING:
    from tailsieve.worker.transports.records import Records


@dataclass(frozen=True)
class RangeOptions:
    since: Annotated[
        str | None, typer.Option("--from", help="In the topic: a time, '7d ago' or an offset.")
    ] = None
    until: Annotated[str | None, typer.Option("--to", help="The same; exclusive.")] = None

    def lots(
        self,
        file: Path | None,
        connection: OptionalConnectionOptions,
        topic: str,
        dialect: Dialect,
        *,
        follow: bool = False,
    ) -> Iterator["Records | str"]:
        """A text tells of a row that cannot be read."""
        from tailsieve.worker.stream.stored import file_lots, topic_lots

        if not file and not connection.bootstrap_servers:
            raise TailsieveError("Name a file, or a topic with --bootstrap-servers and --topic.")
        if file and (self.since or self.until):
            raise TailsieveError("--from and --to are for a topic. Leave out the file, or them.")
        if follow and (file or self.until):
            raise TailsieveError("--follow is for a topic, with no --to.")
        return (
            file_lots(file, dialect)
            if file
            else topic_lots(connection.cluster(), topic, self.since, self.until, follow=follow)
        )
