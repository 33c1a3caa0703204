"""Neo4j's CSV: APOC's export, and the files of `neo4j-admin database import`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from tailsieve.knowledge.sources.graph.statements import ALIAS, BLANK, LABEL, TYPE, Reading, Statement
from tailsieve.knowledge.sources.lines import BadLine
from tailsieve.knowledge.sources.rows import Landmark, plain_heading

_APOC = {"_id": "ID", "_labels": "LABEL", "_start": "START_ID", "_end": "END_ID", "_type": "TYPE"}
_HEADING = re.compile(r"(.*?)(?::(\w+)(\[\])?(?:\((.*?)\))?(?:\{.*\})?)?", re.DOTALL)
_NAMES, _ALIASES = ("name", "title", "label", "fullname", "id"), ("alias", "aliases", "synonyms", "aka")
_ENDINGS = ("end", "enddate", "endtime", "endyear", "until", "validto", "validuntil")


class _Column(NamedTuple):
    name: str
    kind: str
    is_list: bool
    space: str


def _column(heading: str) -> _Column:
    if heading in _APOC:
        return _Column("", _APOC[heading], False, "")
    found = _HEADING.fullmatch(heading)
    assert found
    return _Column(found[1], (found[2] or "").upper(), bool(found[3]), found[4] or "")


def is_neo4j_header(cells: list[str]) -> bool:
    return any(_column(cell).kind in ("ID", "START_ID") for cell in cells)


def _values(column: _Column, cell: str) -> list[str]:
    if cell.startswith("["):  # APOC writes a list as JSON.
        with suppress(msgspec.DecodeError):
            return list(map(str, msgspec.json.decode(cell, type=list[str | int | float])))
    return [each.strip() for each in cell.split(";")] if column.is_list else [cell]


def _node(node: str, filled: dict[_Column, str]) -> Iterator[Statement]:
    by_heading = {plain_heading(column.name): column for column in filled}
    named = next((by_heading[name] for name in _NAMES if name in by_heading), None)
    for column, cell in filled.items():
        if column.kind == "LABEL":  # One such as `__Entity__` is a tool's own mark.
            labels = (each.strip("` ") for each in re.split("[:;]", cell))
            yield from ((node, TYPE, each, False) for each in labels if each and each[0] != "_")
        elif column is named:
            yield node, LABEL, cell, False
        elif column.name and column.kind != "IGNORE":
            is_alias = column.kind == "ID" or plain_heading(column.name) in _ALIASES
            yield from (
                (node, ALIAS if is_alias else column.name, each, False) for each in _values(column, cell)
            )
        elif column.kind == "ID" and not (named or cell.isdecimal()):
            yield node, LABEL, cell, False


def read_neo4j(
    path: Path, header: Landmark, rows: Iterable[tuple[int, list[str]]], reading: Reading
) -> Iterator[Statement]:
    columns, is_apoc, line = list(map(_column, header.cells)), not _APOC.keys().isdisjoint(header.cells), 0
    is_first = True
    for line, cells in rows:
        filled = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
        own = {column.kind: (column.space, cell) for column, cell in filled.items()}
        if is_apoc and is_first and "ID" in own and reading.has_relationships:
            reading.exports, reading.has_relationships = reading.exports + 1, False
        scope, is_first = f"{BLANK}neo4j/{reading.exports if is_apoc else ''}/", False
        ids = {kind: scope + "/".join(own[kind]) for kind in ("ID", "START_ID", "END_ID") if kind in own}
        if "START_ID" in ids or "ID" not in ids:
            if lacking := [kind for kind in ("START_ID", "END_ID", "TYPE") if kind not in own]:
                raise BadLine(path, line, f"it has no :ID, so it is a relationship, but has no :{lacking[0]}")
            reading.has_relationships |= is_apoc
            properties = [plain_heading(column.name) for column in filled if column.name]
            reading.left_out["properties of relationships"] += len(properties)
            yield ids["START_ID"], own["TYPE"][1], ids["END_ID"], any(each in _ENDINGS for each in properties)
        else:
            yield from _node(ids["ID"], filled)
    if not (line or is_apoc):
        raise BadLine(
            path, header.line, "it has a header and no rows. If those are in another file, join the two"
        )
