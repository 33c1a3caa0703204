"""TSV and CSV tables: counts, seeds, labels and candidates. No row is ever dropped in silence."""

import csv
import logging
import math
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, content_suffix, is_utf8, read_lines
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Triple

T = TypeVar("T")
log = logging.getLogger(__name__)

TRIPLE_COLUMNS = ("subject", "relation", "object")
_COUNT_HEADINGS = {"count", "counts", "frequency", "freq", "relations", "weight", "n"}
_LABELS = {"1": True, "0": False}
_TYPED_COLUMNS: dict[str, type] = {"confidence": float, "negated": bool}


class Labelled(Struct, frozen=True):
    """A candidate, and whether it holds."""

    candidate: Candidate
    good: bool


class Row(Struct, frozen=True):
    """A row of a table with a header: its first line's number, and its values by column."""

    line: int
    fields: dict[str, Any]


def read_counts(path: Path, columns: tuple[str, str]) -> Iterator[tuple[str, str, float]]:
    """Stream two terms and a count from each row. `columns` names the terms.

    A header is optional. One that names the terms in the other order is followed.
    Extractors do emit blank terms. Such a row states nothing, so it is left out, with a warning.
    """
    delimiter, lines = _sniff(path, read_lines(path))
    first_row, swapped = True, False
    blanks = first_blank = 0
    for number, line in enumerate(lines, 1):
        if not is_utf8(line):
            raise BadLine(path, number, NOT_UTF8)
        try:
            cells = _count_cells(line, delimiter)
        except csv.Error as error:
            raise BadLine(path, number, _quoting_fault(error)) from error
        if not any(cells):
            continue
        if len(cells) != 3:
            cause = f"expected 3 columns ({', '.join(columns)}, count) but found {len(cells)}"
            raise BadLine(path, number, cause)
        left, right, count = cells
        if first_row:
            first_row = False
            if count.lower() in _COUNT_HEADINGS:
                swapped = left.lower() == columns[1] or right.lower() == columns[0]
                continue
        if swapped:
            left, right = right, left
        value = _count(path, number, count)
        if left and right:
            yield left, right, value
        else:
            blanks, first_blank = blanks + 1, first_blank or number
    if blanks:
        message = "%s: left out %d row(s) with a blank %s or %s, the first on line %d."
        log.warning(message, path, blanks, *columns, first_blank)


def read_seeds(path: Path) -> list[tuple[int, Triple]]:
    """Read each line's number, `subject`, `relation` and `object`; other columns are ignored."""
    rows = _or_raise(_named_rows(path, read_lines(path), TRIPLE_COLUMNS))
    return [(row.line, Triple(*(row.fields[name] for name in TRIPLE_COLUMNS))) for row in rows]


def read_labels(path: Path) -> list[Labelled]:
    """Read a triple, its `label` and an optional `sentence`; other columns are ignored."""
    labelled = []
    for row in _or_raise(_named_rows(path, read_lines(path), (*TRIPLE_COLUMNS, "label"))):
        fields = row.fields
        if fields["label"] not in _LABELS:
            raise BadLine(path, row.line, f"the label is {fields['label']!r}, but must be 1 or 0")
        candidate = Candidate(
            fields["subject"], fields["relation"], fields["object"], sentence=fields.get("sentence")
        )
        labelled.append(Labelled(candidate, _LABELS[fields["label"]]))
    return labelled


def read_candidate_rows(path: Path, lines: Iterable[str]) -> Iterator[Row | BadLine]:
    """Stream the fields of each candidate in a table's lines. A bad row is yielded, not raised."""
    for row in _named_rows(path, lines, TRIPLE_COLUMNS):
        yield row if isinstance(row, BadLine) else _with_types(path, row)


def _with_types(path: Path, row: Row) -> Row | BadLine:
    for name, kind in _TYPED_COLUMNS.items():
        if name in row.fields:
            text = row.fields[name]
            try:
                row.fields[name] = msgspec.convert(text, kind, strict=False)
            except msgspec.ValidationError:
                expected = "true or false" if kind is bool else "a number"
                return BadLine(path, row.line, f"`{name}` is {text!r}, but must be {expected}")
    return row


def _named_rows(path: Path, lines: Iterable[str], required: tuple[str, ...]) -> Iterator[Row | BadLine]:
    """Rows by their header's names, less their empty cells. A fault in the header is raised."""
    rows = _cells(path, lines)
    header = next(_or_raise(rows), None)
    if header is None:
        raise TailsieveError(f"{path} is empty. It needs a header with: {', '.join(required)}.")
    names = _column_names(path, *header, required)
    for row in rows:
        if isinstance(row, BadLine):
            yield row
            continue
        number, cells = row
        if len(cells) > len(names) and any(cells[len(names) :]):
            yield BadLine(path, number, f"it has {len(cells)} columns, but the header has {len(names)}")
            continue
        fields = {name: cell for name, cell in zip(names, cells, strict=False) if cell}
        missing = [name for name in required if name not in fields]
        yield BadLine(path, number, f"the {missing[0]} is empty") if missing else Row(number, fields)


def _column_names(path: Path, line: int, cells: list[str], required: tuple[str, ...]) -> list[str]:
    """Our own columns match in any case. The user's others keep their spelling."""
    ours = {*required, *Candidate.__struct_fields__}
    names = [
        cell.lower() if cell.lower() in ours else cell or f"column_{place}"
        for place, cell in enumerate(cells, 1)
    ]
    if missing := [name for name in required if name not in names]:
        cause = f"the header lacks {', '.join(missing)}. The first row must name: {', '.join(required)}"
        raise BadLine(path, line, cause)
    if repeated := [name for name in names if names.count(name) > 1]:
        raise BadLine(path, line, f"the header names {repeated[0]!r} twice")
    return names


def _cells(path: Path, lines: Iterable[str]) -> Iterator[tuple[int, list[str]] | BadLine]:
    """The rows that are not blank, under CSV quoting, each with the number of its first line."""
    delimiter, lines = _sniff(path, lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
    while True:
        number = reader.line_num + 1
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            extent = f"the row runs to line {reader.line_num}, and " if reader.line_num > number else ""
            yield BadLine(path, number, extent + _quoting_fault(error))
            continue
        if not all(map(is_utf8, cells)):
            yield BadLine(path, number, NOT_UTF8)
        elif any(cells):
            yield number, cells


def _count_cells(line: str, delimiter: str) -> list[str]:
    """Split one line. Probase's TSV has bare quotes, so there a quote counts only if it is well formed."""
    if '"' not in line:
        cells = line.split(delimiter)
    else:
        try:
            cells = next(csv.reader([line], delimiter=delimiter, strict=True))
        except csv.Error:
            if delimiter != "\t":
                raise
            cells = []
        if len(cells) != 3 and delimiter == "\t":
            cells = line.split(delimiter)
    return [cell.strip() for cell in cells]


def _sniff(path: Path, lines: Iterable[str]) -> tuple[str, Iterator[str]]:
    """The delimiter, from the first line that is not blank, and all the lines again."""
    rest = iter(lines)
    head = []
    for line in rest:
        head.append(line)
        if line.strip():
            break
    first = head[-1] if head else ""
    tabbed = "\t" in first or ("," not in first and content_suffix(path) != ".csv")
    return "\t" if tabbed else ",", chain(head, rest)


def _count(path: Path, line: int, text: str) -> float:
    try:
        count = float(text)
    except ValueError:
        count = math.nan
    if not 0 <= count < math.inf:
        raise BadLine(path, line, f"the count is {text!r}, but must be a number, 0 or more")
    return count


def _quoting_fault(error: csv.Error) -> str:
    return f'it cannot be split ({error}). Put a cell with a quote inside quotes, and write its own as ""'


def _or_raise(rows: Iterable[T | BadLine]) -> Iterator[T]:
    for row in rows:
        if isinstance(row, BadLine):
            raise row
        yield row
