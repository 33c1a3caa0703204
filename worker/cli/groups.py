"""Lets commands share groups of options, each declared once as a dataclass."""

import dataclasses
import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, get_type_hints

import typer


def setting(name: str, text: str, **details: Any) -> Any:
    """An option that a `TAILSIEVE_*` variable can also give."""
    variable = "TAILSIEVE_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, show_envvar=False, help=text, **details)


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Each parameter whose type is a dataclass becomes one option for each of its fields."""
    only, hints = inspect.Parameter.KEYWORD_ONLY, get_type_hints(command, include_extras=True)
    groups = {
        name: kind
        for name, kind in hints.items()
        if isinstance(kind, type) and dataclasses.is_dataclass(kind)
    }
    parameters = []
    for name, parameter in inspect.signature(command).parameters.items():
        members = inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        parameters += [member.replace(kind=only) for member in members]

    @wraps(command)
    def expanded(**given: Any) -> None:
        built = {
            name: kind(**{field.name: given.pop(field.name) for field in dataclasses.fields(kind)})
            for name, kind in groups.items()
        }
        command(**built, **given)

    expanded.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    expanded.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return expanded
