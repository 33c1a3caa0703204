"""Shows users' text on a terminal as text: no markup, and no control codes.

Commands print through this module, and need escape nothing themselves. Each string is one line.
"""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tailsieve.worker.printable import printable, printable_json


def echo(line: str = "", *, err: bool = False) -> None:
    typer.echo(printable(line), err=err)


def echo_json(values: Iterable[object]) -> None:
    echo_json_lines(msgspec.json.Encoder().encode_lines(values))


def echo_json_lines(encoded: bytes) -> None:
    typer.echo(printable_json(encoded.decode()).encode() if sys.stdout.isatty() else encoded, nl=False)


class Notes(logging.Handler):
    """Shows the warnings of a command that keeps no log."""

    def emit(self, record: logging.LogRecord) -> None:
        echo(record.getMessage(), err=True)


class _PlainConsole(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Every string passes here, whether it is printed or is part of a table."""
        return super().render_str(printable(text), **options)


def plain_console(*, stderr: bool = False, quiet: bool = False) -> Console:
    return _PlainConsole(markup=False, highlight=False, emoji=False, stderr=stderr, quiet=quiet)


def lines(items: Iterable[str]) -> Text:
    """Several lines, for a console or one cell of a table."""
    return Text("\n".join(map(printable, items)))


def _cell(value: object) -> Text:
    values = value if isinstance(value, list) else [value]
    return lines(f"{each:.2f}" if isinstance(each, float) else str(each) for each in values)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    console, table = plain_console(), Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console.print(title, style="bold")
    console.print(table if table.row_count else "None.", "", sep="\n")
