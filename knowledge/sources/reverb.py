"""ReVerb's table: 18 columns between tabs, with no header and no quoting."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from tailsieve.knowledge.sources.cells import read_number
from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, is_utf8
from tailsieve.knowledge.sources.rows import Row

_WIDTH = 18
_SPANS, _CONFIDENCE, _SENTENCE = slice(5, 11), 11, 12


def is_row(line: str) -> bool:
    cells = line.split("\t", _WIDTH)
    return len(cells) >= _WIDTH and all(map(str.isdecimal, cells[_SPANS]))


def read_rows(path: Path, lines: Iterable[str]) -> Iterator[Row | BadLine]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                yield Row(number, _fields(line))
            except ValueError as error:
                yield BadLine(path, number, str(error))


def _fields(line: str) -> dict[str, object]:
    if not is_utf8(line):
        raise ValueError(NOT_UTF8)
    if not is_row(line):
        raise ValueError(
            f"expected ReVerb's {_WIDTH} columns between tabs. For another shape, change --input-format"
        )
    cells = line.split("\t", _WIDTH)
    try:
        confidence = read_number(cells[_CONFIDENCE].strip())
    except ValueError as error:
        raise ValueError(f"the confidence is {cells[_CONFIDENCE]!r}, but {error}") from error
    return {
        **dict(zip(("subject", "relation", "object"), cells[2:5], strict=True)),
        "sentence": cells[_SENTENCE],
        "confidence": confidence,
        "record": {"file": cells[0], "sentence_number": cells[1]},
    }
