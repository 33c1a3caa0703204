"""Tables of two terms and a count, which may be huge and need no header."""

import csv
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from tailsieve.knowledge.sources.cells import CountColumn
from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, is_utf8, read_lines
from tailsieve.knowledge.sources.rows import Landmark, Opening, plain_heading, split_line, unsplittable
from tailsieve.schemas.checks import MAX_TERM
from tailsieve.schemas.errors import TailsieveError

log = logging.getLogger(__name__)

HEADINGS = {
    "class": ("class", "parent", "superclass", "broader", "hypernym", "category", "type", "concept"),
    "entity": ("entity", "child", "subclass", "narrower", "hyponym", "instance", "member"),
    "attribute": ("attribute", "property"),
    "count": ("count", "counts", "frequency", "freq", "relations", "weight", "n"),
}
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d\W]*(?:e[-+]?\d+)?", re.IGNORECASE)


class _Columns(NamedTuple):
    first_line: int
    separator: str
    places: tuple[int, ...]  # Of the two terms and the count.
    width: int
    header: list[str] | None


def _named_places(cells: list[str], columns: tuple[str, str]) -> tuple[int, ...] | None:
    """Where a header puts the two terms and the count. Of three columns, one term may have any name."""
    headings = [plain_heading(cell) if cell.isprintable() else "" for cell in cells]
    named = [
        [at for at, each in enumerate(headings) if each in HEADINGS[name]] for name in (*columns, "count")
    ]
    if all(len(places) == 1 for places in named):
        return tuple(places[0] for places in named)
    others = [at for at, cell in enumerate(cells) if cell and at not in named[2]]
    if len(named[2]) != 1 or len(others) != 2 or any(map(_NUMBER.fullmatch, cells)):
        return None
    swapped = others[0] in named[1] or others[1] in named[0]
    if swapped == (others[0] in named[0] or others[1] in named[1]):
        raise ValueError(
            f"the header does not say which column is the {columns[0]}. Write: {', '.join(columns)}, count"
        )
    return (*(others[::-1] if swapped else others), named[2][0])


def _row_places(cells: list[str]) -> tuple[int, ...] | None:
    """The same for a first row of data, which a spreadsheet may have padded with empty columns."""
    filled = [at for at, cell in enumerate(cells) if cell]
    if (
        len(filled) < 2
        or (last := filled[-1]) < 2
        or filled[0] < last - 2
        or not _NUMBER.fullmatch(cells[last])
    ):
        return None
    return last - 2, last - 1, last


def _find_columns(path: Path, opening: Opening, columns: tuple[str, str]) -> _Columns | None:
    try:
        mark = opening.find(lambda cells: bool(_named_places(cells, columns) or _row_places(cells)))
    except ValueError as error:
        raise TailsieveError(f"{path}: {error}.") from error
    if mark and (places := _named_places(mark.cells, columns)):
        opening.warn_of_title(mark, 3)
        return _Columns(mark.line + 1, mark.separator, places, len(mark.cells), mark.cells)
    if mark and (places := _row_places(mark.cells)):
        # With no header, a line of several cells, or with a quote left open, is a row, however bad.
        rows = (
            number for number, cells in opening.above(mark) if len(cells) > 1 or "".join(cells).count('"') % 2
        )
        first = next(rows, mark.line)
        opening.warn_of_title(Landmark(first, mark.separator, []), 1)
        return _Columns(first, mark.separator, places, places[2] + 1, None)
    opening.check_text()
    mark = opening.find(lambda cells: len(cells) > 1) or opening.find(lambda _: True)
    return mark and _Columns(next(opening.filled())[0], mark.separator, (0, 1, 2), 3, None)


def read_counts(path: Path, columns: tuple[str, str]) -> Iterator[tuple[str, str, float]]:
    """Stream two terms and a count from each line. `columns` names the terms.

    Extractors do emit blank terms. Such a row states nothing, so it is left out, with a warning.
    """
    opening = Opening(path, read_lines(path))
    if (found := _find_columns(path, opening, columns)) is None:
        log.warning("%s is empty.", path)
        return
    first, separator, places, width, header = found
    pick, is_bare = itemgetter(*places), width == 3
    counts = CountColumn(lambda: _count_cells(path, found))
    blanks = first_blank = 0
    for number, line in enumerate(opening.lines_from(first), first):
        cells = line.split(separator)
        if is_bare and len(cells) == 3 and line.isascii() and '"' not in line and len(line) < MAX_TERM:
            left, right, count = pick(cells)
            left, right, count = left.strip(), right.strip(), count.strip()
            if left and right and count.isdigit() and len(count) <= 12:
                yield left, right, float(count)
                continue
        try:
            cells = _cells(line, found)
            if not any(cells) or cells == header:
                continue
            left, right, value = _row(cells, found, columns, counts)
        except csv.Error as error:
            raise BadLine(path, number, unsplittable(error)) from error
        except ValueError as error:
            raise BadLine(path, number, str(error)) from error
        if left and right:
            yield left, right, value
        else:
            blanks, first_blank = blanks + 1, first_blank or number
    if blanks:
        message = "%s: left out %d row(s) with a blank %s or %s, the first on line %d."
        log.warning(message, path, blanks, *columns, first_blank)


def _count_cells(path: Path, found: _Columns) -> Iterator[str]:
    if found.separator == ",":
        yield "0.5"  # A spreadsheet that separates with commas writes a decimal point.
    elif path.is_file():
        for line in islice(read_lines(path), found.first_line - 1, None):
            with suppress(ValueError, IndexError, csv.Error):
                yield _cells(line, found)[found.places[2]]


def _cells(line: str, found: _Columns) -> list[str]:
    """Probase's TSV has bare quotes, so there a quote counts only if it is well formed."""
    if not is_utf8(line):
        raise ValueError(NOT_UTF8)
    line = line.removeprefix("\ufeff")  # Where files were joined.
    if found.separator != "\t":
        return split_line(line, found.separator)
    bare = [cell.strip() for cell in line.split("\t")]
    try:
        cells = split_line(line, "\t") if '"' in line else bare
    except csv.Error:
        return bare
    return cells if len(cells) > max(found.places) else bare


def _row(
    cells: list[str], found: _Columns, columns: tuple[str, str], counts: CountColumn
) -> tuple[str, str, float]:
    stray = cells[found.width :] + ([] if found.header else cells[: found.places[0]])
    if len(cells) <= max(found.places) or any(stray):
        wanted = found.header or (*columns, "count")
        remedy = ". Give a taxonomy with no counts to --graph" * (len(cells) == 2 and columns[0] == "class")
        raise ValueError(
            f"expected {len(wanted)} columns ({', '.join(wanted)}) but found {len(cells)}{remedy}"
        )
    left, right, count = (cells[place] for place in found.places)
    if max(len(left), len(right)) > MAX_TERM:
        raise ValueError(f"a term is over the limit of {MAX_TERM:,} characters")
    try:
        value = counts.read(count)
    except ValueError as error:
        raise ValueError(f"the count is {count!r}, but {error}") from error
    return left, right, value
