"""Shows users' text on a terminal as text: no markup, and no control codes."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(_cell, value))
    return f"{value:.2f}" if isinstance(value, float) else printable(str(value))


def plain_console() -> Console:
    return Console(markup=False, highlight=False, emoji=False)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    console, table = plain_console(), Table(box=None, pad_edge=False)
    for heading in header:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console.print(title, style="bold")
    console.print(table if table.row_count else "None.", "", sep="\n")
