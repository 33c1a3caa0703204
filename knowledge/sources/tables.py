"""Tables of seeds, labels and candidates. No row is ever dropped in silence."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

from tailsieve.knowledge.sources.cells import DateColumn, read_label, read_number, read_truth
from tailsieve.knowledge.sources.lines import BadLine, read_lines
from tailsieve.knowledge.sources.rows import Row, read_rows
from tailsieve.knowledge.tables.catalogue import Catalogue, read_relations
from tailsieve.knowledge.text.values import Dates
from tailsieve.schemas.checks import TERMS, check_limits
from tailsieve.schemas.dialect import Translator
from tailsieve.schemas.events import Candidate, Triple
from tailsieve.schemas.faults import RefusalError

_Readers = dict[str, Callable[[str], Any]]
_NOT_TEXT = re.compile(r"'*(?:[-=+@]|\d{5}$|\d\d?(?:[-./]\d\d?[-./]|[-/ ][A-Za-z]+[-/ ]\d\d$))")


@dataclass(frozen=True)
class Labelled:
    """A candidate, and whether it holds."""

    candidate: Candidate
    good: bool
    place: str = field(default="a label", compare=False)  # Its file and line.


def read_seeds(path: Path) -> list[tuple[int, Triple]]:
    """Read each line's number, `subject`, `relation` and `object`; other columns are ignored."""
    return [(row.line, Triple(*map(row.fields.__getitem__, TERMS))) for row in _whole_table(path, {})]


def read_labels(path: Path) -> list[Labelled]:
    """Read a triple, its `label` and an optional `sentence`; other columns are ignored."""
    return [
        Labelled(_candidate(_unmarked(row)), row.fields["label"], f"{path}, line {row.line}")
        for row in _whole_table(path, {"label": read_label})
    ]


def as_cell(text: str) -> str:
    """With an apostrophe before what a spreadsheet would run, or what would be read as an unclear date."""
    return f"'{text}" if _NOT_TEXT.match(text) else text


def _unmarked(row: Row) -> Row:
    marked = {
        name: cell[1:]
        for name, cell in row.fields.items()
        if isinstance(cell, str) and cell[0] == "'" and _NOT_TEXT.match(cell[1:])
    }
    return Row(row.line, row.fields | marked)


def read_candidate_rows(path: Path, lines: Iterable[str], translator: Translator) -> Iterator[Row | BadLine]:
    """Stream the fields of each row of a table's lines. A bad row is yielded, not raised."""
    known = (*Candidate.__struct_fields__, *translator.other_columns())
    remedy = ". For other names, give --input-format or --field"
    read = partial(read_rows, path, required=translator.columns(), known=known, remedy=remedy)
    readers: _Readers = {
        translator.column_of("confidence"): read_number,
        translator.column_of("negated"): read_truth,
    }
    for column in (objects := {names[-1] for names in translator.columns() if names}):
        # A pipe cannot be read twice, so its dates must each be clear.
        dates = DateColumn(lambda: _column(read(read_lines(path)), objects) if path.is_file() else ())
        readers[column] = dates.settled
    for row in read(lines):
        yield row if isinstance(row, BadLine) else _with_values(path, row, readers)


def _column(rows: Iterable[Row | BadLine], names: Iterable[str]) -> Iterator[str]:
    return (row.fields.get(name, "") for row in rows if isinstance(row, Row) for name in names)


def _candidate(row: Row) -> Candidate:
    fields = row.fields
    return Candidate(fields["subject"], fields["relation"], fields["object"], sentence=fields.get("sentence"))


def _with_values(path: Path, row: Row, readers: _Readers) -> Row | BadLine:
    fields = dict(row.fields)
    for name, read in readers.items():
        if (text := fields.get(name)) is not None:
            try:
                fields[name] = value = read(text)
            except ValueError as error:
                return BadLine(path, row.line, f"`{name}` is {text!r}, but {error}")
            if isinstance(value, str) and value != text:
                fields[f"original_{name}"] = text
    if _is_day_number(fields.get("relation", ""), object := fields.get("object", "")):
        cause = f"`object` is {object!r}, which may be a spreadsheet's number for a day. Format it as a date"
        return BadLine(path, row.line, cause)
    return Row(row.line, fields)


@cache
def _built_in() -> Catalogue:
    return Catalogue(read_relations())


def _is_day_number(relation: str, object: str) -> bool:
    senses = _built_in().senses(relation) if len(object) == 5 and object.isdecimal() else None
    return isinstance(senses, list) and any(isinstance(sense.relation.value, Dates) for sense in senses)


def _whole_table(path: Path, readers: _Readers) -> Sequence[Row]:
    """Every row, with the triple's columns and those of `readers`. The first bad row is raised."""
    given = list(read_rows(path, read_lines(path), [(*TERMS, *readers)], ["sentence"]))
    readers = {"object": DateColumn(lambda: _column(given, ["object"])).settled, **readers}
    rows = []
    for each in given:
        row = each if isinstance(each, BadLine) else _with_values(path, each, readers)
        if isinstance(row, BadLine):
            raise row
        try:
            check_limits(_candidate(row))
        except RefusalError as error:
            raise BadLine(path, row.line, str(error)) from error
        rows.append(row)
    return rows
