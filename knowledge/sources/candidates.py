"""A file of candidates, JSON or a table, as the records that a topic would hold."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path

import msgspec

from tailsieve.knowledge.sources import reverb
from tailsieve.knowledge.sources.corpus import JSON_SUFFIXES
from tailsieve.knowledge.sources.lines import (
    LONGEST_LINE,
    NOT_UTF8,
    BadLine,
    content_suffix,
    read_lines,
    too_long,
)
from tailsieve.knowledge.sources.parquet import PARQUET_SUFFIXES, parquet_rows
from tailsieve.knowledge.sources.rows import SEPARATORS, Opening, Row, plain_heading
from tailsieve.knowledge.sources.tables import read_candidate_rows
from tailsieve.schemas.checks import brackets_of
from tailsieve.schemas.dialect import REVERB, Dialect, Translator
from tailsieve.schemas.events import Candidate

Records = Iterator[tuple[int, bytes] | BadLine]
_OPENS_JSON = re.compile(r'\s*(\{|"\s*[\[{]\s*[\\\[{]|\[\s*([\[{"\]]|$))')
_ONE_RECORD = re.compile(r"\0\0|\s*(```|<think)")  # A topic's value, or a language model's answer.


def read_candidate_records(path: Path, dialect: Dialect) -> Records:
    """Stream each record with its line number. JSON is passed on unchecked, for the record decoder."""
    if path.suffix.lower() in PARQUET_SUFFIXES:
        yield from _parquet_records(path, Translator(dialect))
        return
    opening, suffix = Opening(path, read_lines(path)), content_suffix(path)
    if (found := next(opening.filled(), None)) is None:
        return
    number, first = found
    if _ONE_RECORD.match(first):
        yield number, "".join(opening.lines_from(number)).encode(errors="surrogateescape")
        return
    if "\0" in first:
        raise BadLine(path, number, NOT_UTF8)
    if dialect.format == REVERB:
        yield from _encoded(reverb.read_rows(path, opening.lines_from(1)))
    elif reverb.is_row(first):
        raise BadLine(path, number, f"this has the shape of ReVerb's output. Give --input-format {REVERB}")
    elif _is_table(suffix, opening):
        yield from _encoded(read_candidate_rows(path, opening.lines_from(1), Translator(dialect)))
    else:
        is_indented = _is_indented(opening)
        lines = (
            line.removeprefix("\ufeff").encode(errors="surrogateescape") for line in opening.lines_from(1)
        )
        filled = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
        for number, record in _joined(path, filled) if is_indented else filled:
            yield number, record.rstrip(b"\r\n")


def _parquet_records(path: Path, translator: Translator) -> Records:
    """A row's lists and structs stay as they are, and its known columns match in any case."""
    ours = {plain_heading(name): name for name in (*Candidate.__struct_fields__, *translator.other_columns())}
    name_of = cache(lambda heading: ours.get(plain_heading(heading), heading))
    for number, row in enumerate(parquet_rows(path), 1):
        yield (
            number,
            msgspec.json.encode(
                {name_of(name): cell for name, cell in row.items() if cell is not None}, enc_hook=str
            ),
        )


def _is_table(suffix: str, opening: Opening) -> bool:
    if suffix in JSON_SUFFIXES:
        return False
    for _, line in opening.filled():
        if _OPENS_JSON.match(line):
            return False
        if any(separator in line for separator in SEPARATORS):
            return True
    return suffix in (".tsv", ".csv")


def _is_indented(opening: Opening) -> bool:
    """A first line that is left open may have been cut short, so the next must follow on from it."""
    first = next(opening.filled())[1].strip()
    if not first.endswith(("{", "[", ",")):
        return False
    openings = ' \t"{[' if first.startswith("[") or first.endswith("[") else ' \t"'
    return any(line[0] in openings for _, line in islice(opening.filled(), 1, 2))


def _encoded(rows: Iterable[Row | BadLine]) -> Records:
    return (row if isinstance(row, BadLine) else (row.line, msgspec.json.encode(row.fields)) for row in rows)


def _joined(path: Path, lines: Iterator[tuple[int, bytes]]) -> Iterator[tuple[int, bytes]]:
    """JSON that is spread over lines: a record runs until its brackets close."""
    for number, first in lines:
        record, depth = bytearray(), 0
        for _, line in chain([(number, first)], lines):
            record += line
            if len(record) > LONGEST_LINE:
                raise too_long(path, number)
            depth += sum(1 if bracket in b"[{" else -1 for bracket in brackets_of(line))
            if depth <= 0:
                break
        yield number, bytes(record)
