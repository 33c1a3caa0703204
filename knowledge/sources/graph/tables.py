"""A plain table of triples, or a taxonomy of two columns, as text or as Parquet."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tailsieve.knowledge.sources.counts import HEADINGS
from tailsieve.knowledge.sources.graph.neo4j import is_neo4j_header, read_neo4j
from tailsieve.knowledge.sources.graph.statements import STATEMENTS, SUBCLASS, Reading, Statement, in_batches
from tailsieve.knowledge.sources.lines import BadLine, read_lines
from tailsieve.knowledge.sources.parquet import parquet_batches
from tailsieve.knowledge.sources.rows import Landmark, Opening, check_width, plain_heading, table_cells
from tailsieve.schemas.errors import TailsieveError

_TRIPLE = (
    ("subject", "head", "source", "s", "subj", "from", "start", "src", "entity1", "node1"),
    (
        "relation",
        "predicate",
        "p",
        "pred",
        "property",
        "rel",
        "relationship",
        "relationtype",
        "type",
        "label",
    ),
    ("object", "tail", "target", "o", "obj", "to", "end", "dst", "entity2", "node2", "value"),
)
_TAXONOMY = HEADINGS["entity"], HEADINGS["class"]
_WANTED = "Start it with a header of subject, relation, object, or of child, parent"
_SAMPLED, _FEWER = 20_000, 0.7
_Rows = Iterator[tuple[int, list[str]]]


class _Places(NamedTuple):
    subject: int
    relation: int | None
    object: int


def _named_places(cells: Iterable[str]) -> _Places | None:
    """A further column of a taxonomy may only be a count: any other may be the relation."""
    headings = list(map(plain_heading, cells))

    def places(kinds: Iterable[Iterable[str]]) -> list[int | None]:
        return [next((headings.index(name) for name in names if name in headings), None) for names in kinds]

    (subject, relation, object), (child, parent) = places(_TRIPLE), places(_TAXONOMY)
    if subject is not None and relation is not None and object is not None:
        return _Places(subject, relation, object)
    others = [each for each in headings if each and each not in HEADINGS["count"]]
    return (
        _Places(child, None, parent)
        if child is not None and parent is not None and len(others) == 2
        else None
    )


def _evident_places(path: Path, first: int, rows: list[list[str]]) -> _Places:
    """With no header, the rows must show that the first is data, and the columns in the usual order."""
    columns = list(zip(*(row for row in rows if len(row) == len(rows[0])), strict=True))
    distinct = [len(set(column)) for column in columns]
    if len(columns) == 3 and not all(cell.replace(".", "").isdecimal() for cell in columns[2]):
        recurs = columns[1].count(rows[0][1]) > 1 or not {rows[0][0], rows[0][2]}.isdisjoint(chain(*rows[1:]))
        if recurs and _FEWER * distinct[1] <= min(distinct):
            return _Places(0, 1, 2)
    elif len(columns) == 2 and not set(rows[0]).isdisjoint(chain(*rows[1:])):
        if _FEWER * distinct[1] <= distinct[0]:
            return _Places(0, None, 1)
        raise BadLine(
            path,
            first,
            "the first column seems to hold the parents. Say which does, in a header of child, parent",
        )
    raise BadLine(
        path, first, f"{', '.join(rows[0])} is no header that is known, nor plainly data. {_WANTED}"
    )


def _sound_rows(path: Path, lines: Iterable[str], header: Landmark) -> _Rows:
    for row in table_cells(path, lines, header):
        if fault := row if isinstance(row, BadLine) else check_width(path, *row, header):
            raise fault
        assert not isinstance(row, BadLine)
        yield row


def _triples(path: Path, rows: _Rows, places: _Places) -> Iterator[Statement]:
    (subject, relation, object), width = places, max(place or 0 for place in places) + 1
    for line, cells in rows:
        cells += [""] * (width - len(cells))
        statement = cells[subject], SUBCLASS if relation is None else cells[relation], cells[object], False
        if "" in statement:
            raise BadLine(path, line, f"the {_Places._fields[statement.index('')]} is empty")
        yield statement


def read_table(path: Path, reading: Reading) -> Iterator[pa.Table]:
    opening = Opening(path, read_lines(path))
    if header := opening.find(lambda cells: is_neo4j_header(cells) or bool(_named_places(cells))):
        opening.warn_of_title(header, 2)
        rows = _sound_rows(path, opening.lines_from(header.line + 1), header)
        places = None if is_neo4j_header(header.cells) else _named_places(header.cells)
        return in_batches(_triples(path, rows, places) if places else read_neo4j(path, header, rows, reading))
    opening.check_text()
    if not (mark := opening.find(lambda cells: len(cells) > 1)):
        raise TailsieveError(f"{path} is no table, and its name gives no other format, as .nt or .ttl would.")
    opening.warn_of_title(mark, 1)
    width = len(mark.cells) - next((at for at, cell in enumerate(reversed(mark.cells)) if cell), 0)
    rows = _sound_rows(
        path, opening.lines_from(mark.line), Landmark(mark.line - 1, mark.separator, [""] * width)
    )
    sample = list(islice(rows, _SAMPLED))
    places = _evident_places(path, mark.line, [cells[:width] for _, cells in sample])
    return in_batches(_triples(path, chain(sample, rows), places))


def read_parquet(path: Path) -> Iterator[pa.Table]:
    done = 0
    for batch in parquet_batches(path):
        if not (places := _named_places(batch.column_names)):
            raise TailsieveError(f"{path} has the columns {', '.join(batch.column_names)}. {_WANTED}.")
        try:
            columns = [
                pa.repeat(SUBCLASS, len(batch))
                if at is None
                else pc.utf8_trim_whitespace(batch[at].cast(pa.string()))
                for at in places
            ]
        except pa.ArrowException as error:
            raise TailsieveError(f"{path}: its terms must be text, numbers or dates ({error}).") from error
        for name, column in zip(_Places._fields, columns, strict=True):
            if (row := pc.index(column.fill_null(""), "").as_py()) >= 0:
                raise BadLine(path, done + row + 1, f"the {name} is empty")
        yield pa.table([*columns, pa.repeat(False, len(batch))], schema=STATEMENTS)
        done += len(batch)
