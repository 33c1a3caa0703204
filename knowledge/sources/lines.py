"""Lines from a user's file, compressed or not."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from xopen import xopen

from tailsieve.knowledge.sources.parquet import PARQUET_SUFFIXES, parquet_lines
from tailsieve.schemas.errors import TailsieveError

STDIN = Path("-")
LONGEST_LINE = 50_000_000  # In characters.
NOT_UTF8 = "it is not UTF-8 text; save the file as UTF-8 (in Excel, as CSV UTF-8)"
_COMPRESSED = {".gz", ".xz", ".zst", ".bz2"}
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class BadLine(TailsieveError):
    """A fault at a known line of a user's file."""

    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{'stdin' if path == STDIN else path}, line {line}: {cause.rstrip('.')}.")
        self.line = line


def content_suffix(path: Path) -> str:
    """The suffix that names the format: `.tsv` for `pairs.tsv.gz`."""
    return (Path(path.stem) if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def is_utf8(text: str) -> bool:
    """Whether text from `read_lines` came from valid UTF-8."""
    return text.isascii() or not _ESCAPED_BYTE.search(text)


@contextmanager
def opened(path: Path, mode: Any = "rb", **options: Any) -> Iterator[Any]:
    """The file's content. Any failure to read it becomes a message."""
    try:
        with xopen(str(path), mode, threads=0, **options) as file:
            yield file
    except TailsieveError:
        raise
    except Exception as error:  # Each of xopen's decompressors has its own error types.
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise TailsieveError(f"Cannot read {path}: {cause}.") from error


def read_pieces(path: Path) -> Iterator[str]:
    """Stream a file's lines with their endings, a line over the limit in pieces; `-` is stdin.

    Invalid bytes are kept as escapes, so that the caller can name their line: see `is_utf8`.
    """
    if path.suffix.lower() in PARQUET_SUFFIXES:
        yield from parquet_lines(path)
        return
    with opened(path, "rt", encoding="utf-8-sig", errors="surrogateescape", newline="") as file:
        yield from iter(partial(file.readline, LONGEST_LINE + 1), "")


def too_long(path: Path, line: int) -> BadLine:
    return BadLine(path, line, f"it is over the limit of {LONGEST_LINE:,} characters. Split it up")


def read_lines(path: Path) -> Iterator[str]:
    """The same, but a line over the limit is refused."""
    for number, line in enumerate(read_pieces(path), 1):
        if len(line) > LONGEST_LINE:
            raise too_long(path, number)
        yield line
