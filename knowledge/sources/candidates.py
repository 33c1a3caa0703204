"""A file of candidates, JSON Lines or a table, as the JSON records that a topic would hold."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import msgspec

from tailsieve.knowledge.sources.corpus import JSON_SUFFIXES
from tailsieve.knowledge.sources.lines import BadLine, content_suffix, read_lines
from tailsieve.knowledge.sources.tables import read_candidate_rows


def read_candidate_records(path: Path) -> Iterator[tuple[int, bytes] | BadLine]:
    """Stream each record with its line number. JSON is passed on unchecked, for the record decoder."""
    rest = read_lines(path)
    blanks, first = next(((n, line) for n, line in enumerate(rest) if line.strip()), (0, None))
    if first is None:
        return
    lines = chain(["\n"] * blanks, [first], rest)
    if _is_table(path, first):
        for row in read_candidate_rows(path, lines):
            yield row if isinstance(row, BadLine) else (row.line, msgspec.json.encode(row.fields))
    else:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield number, line.rstrip("\r\n").encode(errors="surrogateescape")


def _is_table(path: Path, first_line: str) -> bool:
    if content_suffix(path) in JSON_SUFFIXES or first_line.lstrip().startswith(("{", "[")):
        return False
    return content_suffix(path) in (".tsv", ".csv") or "\t" in first_line or "," in first_line
