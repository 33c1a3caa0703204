"""Finds a table's separator and header, and reads its rows by column name."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, is_utf8
from tailsieve.schemas.errors import TailsieveError

log = logging.getLogger(__name__)

SEPARATORS = "\t;,|"
_TITLE_LINES, _TITLE_CHARACTERS = 20, 100_000  # How far down a header is looked for.
_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"}


class Row(Struct, frozen=True):
    """A row's first line's number, and its values by column, less the empty ones."""

    line: int
    fields: dict[str, Any]


class Landmark(NamedTuple):
    """The line at which a table starts, as its separator splits it."""

    line: int
    separator: str
    cells: list[str]


def plain_heading(cell: str) -> str:
    """`Subject Type`, `subjectType` and `subject_type` are one heading."""
    return re.sub(r"[\W_]", "", cell.casefold())


def split_line(line: str, separator: str) -> list[str]:
    """One line's cells, trimmed."""
    cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _split_somehow(line: str, separator: str) -> list[str]:
    try:
        return split_line(line, separator)
    except csv.Error:
        return [cell.strip() for cell in line.split(separator)]


def unsplittable(error: csv.Error) -> str:
    advice = (
        "" if "limit" in str(error) else '. Put a cell with a quote inside quotes, and write its own as ""'
    )
    return f"it cannot be split ({error}){advice}"


class Opening:
    """A file's first lines, held back until it is known how to split them."""

    def __init__(self, path: Path, lines: Iterable[str]) -> None:
        if path.suffix.lower() in _WORKBOOKS:
            raise TailsieveError(f"{path} is not a text table. Save it as CSV UTF-8.")
        self._path, self._rest = path, iter(lines)
        self._head: list[tuple[int, str]] = []  # Without the blank lines.
        self._read = self._size = 0

    def filled(self) -> Iterator[tuple[int, str]]:
        """Reads no further than it is asked to, since a pipe may have no more yet."""
        yield from self._head
        while len(self._head) < _TITLE_LINES and self._size < _TITLE_CHARACTERS:
            if (line := next(self._rest, None)) is None:
                return
            self._read += 1
            if line.strip(f' \r\n"{SEPARATORS}'):
                self._size += len(line)
                self._head.append((self._read, line))
                yield self._read, line

    def find(self, starts_table: Callable[[list[str]], bool]) -> Landmark | None:
        for number, line in self.filled():
            for separator in SEPARATORS:
                if starts_table(cells := _split_somehow(line, separator)):
                    return Landmark(number, separator, cells)
        return None

    def check_text(self) -> None:
        for number, line in self._head:
            if not is_utf8(line) or "\0" in line:
                raise BadLine(self._path, number, NOT_UTF8)

    def above(self, mark: Landmark) -> list[tuple[int, list[str]]]:
        """The filled cells of each line above the table."""
        split = ((at, _split_somehow(line, mark.separator)) for at, line in self._head if at < mark.line)
        return [(number, list(filter(None, cells))) for number, cells in split]

    def warn_of_title(self, mark: Landmark, least_cells: int) -> None:
        if doubtful := [number for number, cells in self.above(mark) if len(cells) >= least_cells]:
            message = "%s: the table starts on line %d, so line %d was taken for a title, and left out."
            log.warning(message, self._path, mark.line, doubtful[0])

    def lines_from(self, first: int) -> Iterator[str]:
        held = dict(self._head)
        return chain((held.get(number, "\n") for number in range(first, self._read + 1)), self._rest)


def read_rows(
    path: Path,
    lines: Iterable[str],
    required: Sequence[Sequence[str]],
    known: Iterable[str],
    remedy: str = "",
) -> Iterator[Row | BadLine]:
    """Stream the rows under a header that has one of the `required` sets of columns.

    Those and the `known` columns match in any case and spacing. A bad row is yielded, not raised.
    """
    ours = {plain_heading(name): name for name in (*known, *chain.from_iterable(required))}

    def lacking(cells: list[str]) -> tuple[Sequence[str], list[str]]:
        found = set(map(plain_heading, cells))
        gaps = ((names, [name for name in names if plain_heading(name) not in found]) for names in required)
        return min(gaps, key=lambda gap: len(gap[1]))

    opening = Opening(path, lines)
    if (header := opening.find(lambda cells: not lacking(cells)[1])) is None:
        opening.check_text()
        nearest = opening.find(lambda cells: len((gap := lacking(cells))[1]) < len(gap[0]) - 1)
        if (nearest := nearest or opening.find(lambda _: True)) is None:
            raise TailsieveError(f"{path} is empty. It needs a header with: {', '.join(required[0])}.")
        wanted, missing = lacking(nearest.cells)
        cause = f"the header lacks {', '.join(missing)}. The first row must name: {', '.join(wanted)}{remedy}"
        raise BadLine(path, nearest.line, cause)
    opening.warn_of_title(header, 3)
    names, wanted = _column_names(path, header, ours), lacking(header.cells)[0]
    for row in table_cells(path, opening.lines_from(header.line + 1), header):
        if isinstance(row, BadLine):
            yield row
        elif fault := check_width(path, *row, header):
            yield fault
        else:
            fields = {name: cell for name, cell in zip(names, row[1], strict=False) if cell}
            missing = [name for name in wanted if name not in fields]
            yield BadLine(path, row[0], f"the {missing[0]} is empty") if missing else Row(row[0], fields)


def check_width(path: Path, line: int, cells: list[str], header: Landmark) -> BadLine | None:
    if not any(cells[len(header.cells) :]):
        return None
    cause = f"it has {len(cells)} columns, but the header has {len(header.cells)}"
    return BadLine(path, line, f"{cause}. Put a cell that holds {header.separator!r} inside quotes")


def _column_names(path: Path, header: Landmark, ours: Mapping[str, str]) -> list[str]:
    """The user's own columns keep their spelling."""
    if not all(map(is_utf8, header.cells)):
        raise BadLine(path, header.line, NOT_UTF8)
    names: dict[str, None] = {}
    for place, cell in enumerate(header.cells, 1):
        name = ours.get(plain_heading(cell), cell)
        if name in names and name in ours.values():
            raise BadLine(path, header.line, f"the header names {name!r} twice")
        names[f"{name or 'column'}_{place}" if name in names or not name else name] = None
    return list(names)


def table_cells(
    path: Path, lines: Iterable[str], header: Landmark
) -> Iterator[tuple[int, list[str]] | BadLine]:
    """The rows under CSV quoting, less blank ones and the header's repeats in joined files."""
    latest = ""
    reader = csv.reader(
        ((latest := line) for line in lines), delimiter=header.separator, strict=True, skipinitialspace=True
    )
    while True:
        number = header.line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            last = header.line + reader.line_num
            # TSV is often written with no quoting at all.
            cells = latest.split("\t") if header.separator == "\t" and last == number else []
            if len(cells) != len(header.cells):
                extent = f"the row runs to line {last}, and " if last > number else ""
                yield BadLine(path, number, extent + unsplittable(error))
                continue
        cells = [cell.strip() for cell in cells]
        if not all(map(is_utf8, cells)):
            yield BadLine(path, number, NOT_UTF8)
        elif any(cells) and [cells[0].removeprefix("\ufeff"), *cells[1:]] != header.cells:
            yield number, cells
