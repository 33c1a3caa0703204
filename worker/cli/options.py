"""Options that several commands share. Each comes from a flag, then a variable, then the TOML file."""

from pathlib import Path
from typing import Annotated, Any

import typer

from tailsieve.worker.cli.config import load_config

SHARED_SETTINGS = ("snapshot", "no_abstain")


def load_shared_settings(context: typer.Context, path: Path | None) -> Path | None:
    """Read the worker's settings file, and take from it only what every command shares."""
    if path is not None:
        root: Any = context.find_root()
        worker = typer.Context(root.command.get_command(root, "run"))
        load_config(worker, path)
        settings = worker.default_map or {}
        context.default_map = {name: settings[name] for name in SHARED_SETTINGS if name in settings}
    return path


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
SharedConfigOption = Annotated[
    Path | None,
    typer.Option(
        "--config",
        envvar="TAILSIEVE_CONFIG",
        callback=load_shared_settings,
        is_eager=True,
        help="The worker's TOML file, for its `snapshot` and `no-abstain`.",
    ),
]
