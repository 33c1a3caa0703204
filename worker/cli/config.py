"""`--config`: a TOML file of defaults, beneath flags and TAILSIEVE_* variables."""

import difflib
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from tailsieve.schemas.errors import TailsieveError


def load_config(context: typer.Context, path: Path | None) -> Path | None:
    """Makes the file's values the command's defaults, so that they are checked as flags are."""
    if path is None:
        return None
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise TailsieveError(f"Cannot read the settings in {path}: {error}.") from error

    known = sorted({str(option.name) for option in context.command.params} - {"config", "help"})
    defaults: dict[str, object] = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in known:
            choices = difflib.get_close_matches(name, known) or known
            raise TailsieveError(f"{path} has the unknown setting {key!r}. Try: {', '.join(choices)}.")
        if name == "field":
            defaults[name] = list(map(str, value if isinstance(value, list) else [value]))
            continue
        if not isinstance(value, (str, int, float)):
            raise TailsieveError(f"In {path}, {key!r} must be one string, number or boolean.")
        defaults[name] = value if isinstance(value, bool) else str(value)
    context.default_map = defaults
    return path


def worker_config(takes: Callable[[str], bool], text: str) -> Any:
    """A `--config` that reads the live worker's file, and takes from it only some settings."""

    def load(context: typer.Context, path: Path | None) -> Path | None:
        if path is not None:
            root: Any = context.find_root()
            worker = typer.Context(root.command.get_command(root, "run"))
            load_config(worker, path)
            context.default_map = {
                name: value for name, value in (worker.default_map or {}).items() if takes(name)
            }
        return path

    return typer.Option("--config", envvar="TAILSIEVE_CONFIG", callback=load, is_eager=True, help=text)


ConfigOption = Annotated[
    Path | None,
    typer.Option(
        envvar="TAILSIEVE_CONFIG",
        callback=load_config,
        is_eager=True,
        help="A TOML file of these options. Flags and variables override it.",
    ),
]
