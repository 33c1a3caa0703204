"""Text to mine: plain, where a line is a document, or JSON Lines."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Struct

from tailsieve.knowledge.sources import lines
from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, content_suffix, is_utf8
from tailsieve.knowledge.sources.parquet import PARQUET_SUFFIXES, parquet_rows

SHARD_CHARACTERS = 4_000_000
_LONGEST_DOCUMENT = 500_000
JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}


class Document(Struct, frozen=True, gc=False):
    """A text, and the name of what it is about."""

    text: str
    title: str | None = None


_DOCUMENT = msgspec.json.Decoder(Document)


def _bounded_lines(path: Path) -> Iterator[tuple[int, str, bool]]:
    """Each line with its number, and whether it goes on. A huge one is cut after a sentence."""
    number, rest = 1, ""
    for piece in lines.read_pieces(path):
        goes_on = len(piece) > lines.LONGEST_LINE and not piece.endswith(("\n", "\r"))
        end = _break(piece, 0, len(piece)) if goes_on else len(piece)
        yield number, rest + piece[:end], goes_on
        number, rest = number + (not goes_on), piece[end:]
    yield number, rest, False


def _break(text: str, start: int, end: int) -> int:
    """The last place to cut at: after a sentence, or else after a word."""
    return text.rfind(". ", start, end) + 1 or max(text.rfind(" ", start + 1, end), 0) or end


def read_documents(path: Path) -> Iterator[Document]:
    """Stream a corpus. It is JSON Lines if its name says so, or if it starts with `{"`."""
    if path.suffix.lower() in PARQUET_SUFFIXES:
        for number, row in enumerate(parquet_rows(path), 1):
            try:
                yield msgspec.convert(row, Document)
            except msgspec.ValidationError as error:
                raise BadLine(path, number, f"expected a row with `text` ({error})") from error
        return
    is_json = True if content_suffix(path) in JSON_SUFFIXES else None
    for number, line, goes_on in _bounded_lines(path):
        text = line.strip()
        if not text:
            continue
        if not is_utf8(text):
            raise BadLine(path, number, NOT_UTF8)
        if is_json is None:
            is_json = text.startswith('{"')
        if is_json and goes_on:
            raise lines.too_long(path, number)
        try:
            document = _DOCUMENT.decode(text) if is_json else Document(text)
        except (msgspec.DecodeError, RecursionError) as error:
            raise BadLine(path, number, f"expected a JSON object with `text` ({error})") from error
        yield document


def _pieces(document: Document) -> Iterator[Document]:
    """A huge document in parts. Only the first has the title."""
    text, title, start = document.text, document.title, 0
    while len(text) - start > _LONGEST_DOCUMENT:
        end = _break(text, start, start + _LONGEST_DOCUMENT)
        yield Document(text[start:end], title)
        title, start = None, end
    yield Document(text[start:], title) if start else document


def shards_of(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Runs of documents of about `SHARD_CHARACTERS` each."""
    shard, size = [], 0
    for document in chain.from_iterable(map(_pieces, documents)):
        shard.append(document)
        size += len(document.text) + 1
        if size >= SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard
