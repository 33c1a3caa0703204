"""`--config`: a TOML file of defaults, beneath flags and TAILSIEVE_* variables."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated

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
    defaults = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in known:
            choices = difflib.get_close_matches(name, known) or known
            raise TailsieveError(f"{path} has the unknown setting {key!r}. Try: {', '.join(choices)}.")
        if not isinstance(value, (str, int, float)):
            raise TailsieveError(f"In {path}, {key!r} must be one string, number or boolean.")
        defaults[name] = value if isinstance(value, bool) else str(value)
    context.default_map = defaults
    return path


ConfigOption = Annotated[
    Path | None,
    typer.Option(
        envvar="TAILSIEVE_CONFIG",
        callback=load_config,
        is_eager=True,
        help="A TOML file of these options. Flags and variables override it.",
    ),
]
