"""`tailsieve export`: accepted facts into RDF or Neo4j."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.config import worker_config
from tailsieve.worker.cli.connection import OptionalConnectionOptions
from tailsieve.worker.cli.groups import setting, with_groups
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.source import RangeOptions
from tailsieve.worker.cli.terminal import echo
from tailsieve.worker.security import read_secret
from tailsieve.worker.settings import Route

if TYPE_CHECKING:
    from tailsieve.worker.export.facts import Sink

_AT_ONCE = 5000


@dataclass(frozen=True)
class TargetOptions:
    out: Annotated[
        str, typer.Option(help="A file such as facts.nt, a folder for Neo4j's CSV, or neo4j://HOST:PORT.")
    ]
    format: Annotated[
        Literal["ntriples", "neo4j-csv", "neo4j"] | None,
        typer.Option(show_default="from --out", help="What to write."),
    ] = None
    base_iri: Annotated[str, typer.Option(help="Starts the IRIs of things that have none.")] = (
        "urn:tailsieve:"
    )
    node_label: Annotated[str, typer.Option(help="The label of Neo4j's nodes.")] = "Entity"
    neo4j_user: Annotated[str, setting("neo4j-user", "The user to log in as.")] = "neo4j"
    neo4j_password_file: Annotated[
        str | None,
        setting("neo4j-password-file", "Holds the password. Or TAILSIEVE_NEO4J_PASSWORD.", metavar="FILE"),
    ] = None
    neo4j_database: Annotated[str | None, setting("neo4j-database", "Another than the user's own.")] = None

    def sink(self, *, allow_cleartext: bool) -> "Sink":
        if not self.node_label.isidentifier():
            raise TailsieveError("Write --node-label with letters, digits and _ alone.")
        suffix = Path(self.out).suffix.lower()
        format = self.format or (
            "neo4j" if "://" in self.out else {".nt": "ntriples", "": "neo4j-csv"}.get(suffix)
        )
        if format is None or self.out == "-" or ("://" in self.out) != (format == "neo4j"):
            raise TailsieveError(
                f"--out {self.out}: give a file that ends in .nt, a folder, or neo4j://HOST:PORT."
            )
        if format == "ntriples":
            from tailsieve.worker.export.rdf import ntriples_sink

            return ntriples_sink(Path(self.out), self.base_iri)
        if format == "neo4j-csv":
            from tailsieve.worker.export.import_files import import_files_sink

            return import_files_sink(Path(self.out), self.node_label)
        from tailsieve.worker.export.server import Neo4jSink

        password = read_secret("neo4j-password", self.neo4j_password_file)
        return Neo4jSink(
            self.out,
            self.neo4j_user,
            password,
            self.neo4j_database,
            self.node_label,
            allow_cleartext=allow_cleartext,
        )


@with_groups
def export(
    *,
    file: Annotated[
        Path | None, typer.Argument(help="Verdicts, as `judge` prints them. Without it, the topic is read.")
    ] = None,
    target: TargetOptions,
    topic: Annotated[str, typer.Option(help="A topic of verdicts.")] = Route().outputs["accepted"],
    follow: Annotated[bool, typer.Option("--follow", help="Go on with the topic until stopped.")] = False,
    bounds: RangeOptions,
    connection: OptionalConnectionOptions,
    config: Annotated[
        Path | None,
        worker_config(lambda name: name != "topic", "The worker's TOML file, for its connection."),
    ] = None,
) -> None:
    """Write accepted facts under their canonical names, each once, with their score, snapshot and source.

    Running it again, or after a kill, adds no duplicate. A record that is no verdict makes the exit code 1.
    """
    from tailsieve.worker.export.facts import fact_of
    from tailsieve.worker.stream.stored import place_of, read_verdict

    lots, counts = bounds.lots(file, connection, topic, Dialect(), follow=follow), Counter[str]()
    with (
        closing(target.sink(allow_cleartext=connection.allow_cleartext_password)) as sink,
        progress_bar() as progress,
    ):
        progress.stage("Exporting")
        for lot in lots:
            if isinstance(lot, str):
                raise TailsieveError(f"{lot} Give verdicts, as `tailsieve judge` prints them.")
            verdicts = {row: read_verdict(value) for row, value in enumerate(lot.values) if value}
            for row in (row for row, each in verdicts.items() if not each):
                if not counts["read"] and not any(verdicts.values()):
                    remedy = "Judge them first" if file else f"Did you mean --topic {topic}.accepted?"
                    raise TailsieveError(f"{file or topic} holds no verdicts. {remedy}{'.' * bool(file)}")
                echo(f"{place_of(lot, row)}: this is no verdict.", err=True)
                counts["unreadable"] += 1
            facts = [fact_of(each) for each in verdicts.values() if each and each.decision == "accept"]
            added = sum(
                sink.write(facts[first : first + _AT_ONCE]) for first in range(0, len(facts), _AT_ONCE)
            )
            counts.update(read=len(verdicts), accepted=len(facts), added=added)
            progress.advance(len(lot))
    echo(
        f"Read {counts['read']:,} verdicts, of which {counts['accepted']:,} accept. "
        f"Added {counts['added']:,} new facts."
    )
    if counts["unreadable"]:
        raise typer.Exit(1)
