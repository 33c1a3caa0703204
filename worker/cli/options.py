"""Options that several commands share. Each comes from a flag, then a variable, then the TOML file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.schemas.dialect import FORMATS, REVERB, Dialect
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.wrappers import ENVELOPES
from tailsieve.worker.cli.config import worker_config
from tailsieve.worker.cli.groups import setting

_SNAPSHOT = typer.Option(
    "--snapshot",
    envvar="TAILSIEVE_SNAPSHOT",
    metavar="STORE",
    help="The snapshot store, or STORE@ID for one version.",
)
SnapshotOption = Annotated[str, _SNAPSHOT]
OptionalSnapshotOption = Annotated[str | None, _SNAPSHOT]
NoAbstainOption = Annotated[
    bool,
    typer.Option("--no-abstain", envvar="TAILSIEVE_NO_ABSTAIN", help="Let the score decide every verdict."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
SharedConfigOption = Annotated[
    Path | None,
    worker_config(
        ("snapshot", "no_abstain", "input_format", "field", "envelope").__contains__,
        "The worker's TOML file, for its snapshot and how it reads and judges.",
    ),
]
WorkerConfigOption = Annotated[Path | None, worker_config(lambda _: True, "The worker's TOML file.")]


@dataclass(frozen=True)
class InputOptions:
    input_format: Annotated[
        str,
        setting("input-format", f"The extractor's shape: {', '.join(FORMATS)} (files only).", metavar="NAME"),
    ] = Dialect.format
    field: Annotated[
        list[str] | None,
        setting(
            "field",
            "Where a field lies, as in `subject=head.text`. `relation:=isA` fixes one, and `candidates=PATH` "
            "names a list. Repeat for more.",
            metavar="NAME=PATH",
        ),
    ] = None
    envelope: Annotated[
        str | None,
        setting("envelope", f"What each record is wrapped in: {', '.join(ENVELOPES)}.", metavar="NAME"),
    ] = None

    def dialect(self) -> Dialect:
        return Dialect(
            self.input_format.strip().lower(),
            tuple(self.field or ()),
            self.envelope and self.envelope.strip().lower(),
        )

    def topic_dialect(self) -> Dialect:
        if (dialect := self.dialect()).format == REVERB:
            raise TailsieveError(
                f"ReVerb writes a table. Give its file to `tailsieve judge --input-format {REVERB}`."
            )
        return dialect
