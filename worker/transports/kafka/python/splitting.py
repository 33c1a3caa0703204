"""From fetched record batches to columns. Batches are decompressed once, and only as they are needed."""

import gzip
import io
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import Any

import lz4.frame
import numpy as np
import zstandard
from kafka import codec
from kafka.record.default_records import DefaultRecordBase as Format

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.text.buffers import cut
from tailsieve.worker.transports.headers import NO_HEADERS, pack_headers, unpack_headers
from tailsieve.worker.transports.interface import TransportError
from tailsieve.worker.transports.records import Records
from tailsieve.worker.transports.varints import read_bytes, read_varint

PIECE_BYTES = 1 << 20
_SMALLEST_RECORD = 7  # Its length, attributes, time, offset, key, value and header count take a byte each.
_SMALL_BATCH = 8 << 10  # Only zstd can inflate this to more than a few megabytes.
_NOT_ASCII = 0x80
_AT_ONCE = {
    Format.CODEC_GZIP: codec.gzip_decode,
    Format.CODEC_SNAPPY: codec.snappy_decode,
    Format.CODEC_LZ4: codec.lz4_decode,
}
_STREAMS: dict[int, Callable[[io.BytesIO], Any]] = {
    Format.CODEC_GZIP: gzip.open,
    Format.CODEC_LZ4: lz4.frame.open,
    Format.CODEC_ZSTD: lambda file: zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True),
}


class Span(IntEnum):
    """What is found of each record: its piece, its deltas, and where its fields lie."""

    PIECE = 0
    TIME = 1
    OFFSET = 2
    KEY = 3
    KEY_LENGTH = 4
    VALUE = 5
    VALUE_LENGTH = 6
    HEADERS = 7
    HEADERS_LENGTH = 8
    ODD_NAME = 9  # A header's name is not ASCII, and so may not be UTF-8.


@kernel
def _whole_records_end(data: Array) -> int:
    at = 0
    while True:
        _, _, following = read_bytes(data, at, len(data))
        if following > len(data):
            return at
        at = following


@kernel
def _find_fields(data: Array, at: int, end: int, span: Array) -> bool:
    """Whether `data[at:end]` is exactly one record, less its length."""
    _, at = read_varint(data, at, end)  # The attributes, which are unused.
    span[Span.TIME.value], at = read_varint(data, at, end)
    span[Span.OFFSET.value], at = read_varint(data, at, end)
    span[Span.KEY.value], span[Span.KEY_LENGTH.value], at = read_bytes(data, at, end)
    span[Span.VALUE.value], span[Span.VALUE_LENGTH.value], at = read_bytes(data, at, end)
    span[Span.HEADERS.value], span[Span.HEADERS_LENGTH.value], span[Span.ODD_NAME.value] = at, end - at, 0
    count, at = read_varint(data, at, end)
    for _ in range(count):
        name, length, at = read_bytes(data, at, end)
        if length < 0 or at > end:
            return False
        for place in range(name, at):
            span[Span.ODD_NAME.value] |= data[place] >= _NOT_ASCII
        _, _, at = read_bytes(data, at, end)
    return count >= 0 and at == end


@kernel
def _find_records(data: Array, piece_ends: Array, spans: Array) -> int:
    """Fills a row of `spans` for each record, and counts them. Gives -1 if the bytes are damaged."""
    at = count = 0
    for piece in range(len(piece_ends)):
        while at < piece_ends[piece]:
            start, _, at = read_bytes(data, at, piece_ends[piece])
            if at > piece_ends[piece] or not _find_fields(data, start, at, spans[count]):
                return -1
            spans[count, Span.PIECE.value] = piece
            count += 1
    return count


def _inflated(compression: int, body: bytes) -> Iterator[bytes]:
    """A batch's records, in pieces that hold whole ones."""
    try:
        if compression not in _STREAMS or (compression in _AT_ONCE and len(body) < _SMALL_BATCH):
            yield _AT_ONCE[compression](body)
            return
        stream, rest = _STREAMS[compression](io.BytesIO(body)), b""
        while piece := stream.read(max(PIECE_BYTES, len(rest))):
            rest += piece
            end = _whole_records_end(np.frombuffer(rest, np.uint8))
            piece, rest = rest[:end], rest[end:]
            yield piece
        yield rest
    except Exception as error:  # Each codec has errors of its own.
        raise TransportError(f"a record batch cannot be decompressed: {error!r}") from error


def _cut(data: bytes, spans: Array, field: Span) -> list[Any]:
    return cut(np.frombuffer(data, np.uint8), spans[:, field], spans[:, field + 1])


def _columns(topic: str, partition: int, pieces: list[bytes], bases: list[tuple[int, int, bool]]) -> Records:
    data = b"".join(pieces)
    spans = np.empty((len(data) // _SMALLEST_RECORD + 1, len(Span)), np.int64)
    count = _find_records(np.frombuffer(data, np.uint8), np.cumsum(list(map(len, pieces))), spans)
    if count < 0:
        raise TransportError(f"{topic} partition {partition} has a damaged record from offset {bases[0][0]}")
    spans = spans[:count]
    offsets, times, has_own_time = np.array(bases, np.int64)[spans[:, Span.PIECE]].T
    has_headers = (spans[:, Span.HEADERS_LENGTH] > len(NO_HEADERS)).any()
    headers = _cut(data, spans, Span.HEADERS) if has_headers else [NO_HEADERS] * count
    for row in np.flatnonzero(spans[:, Span.ODD_NAME]).tolist():
        headers[row] = pack_headers(unpack_headers(headers[row]))
    return Records(
        topic,
        np.full(count, partition, np.int64),
        offsets + spans[:, Span.OFFSET],
        times + has_own_time * spans[:, Span.TIME],
        spans[:, Span.HEADERS] + spans[:, Span.HEADERS_LENGTH] - spans[:, Span.KEY],
        _cut(data, spans, Span.KEY),
        _cut(data, spans, Span.VALUE),
        headers,
    )


def split_batches(topic: str, partition: int, batches: Iterable[bytes]) -> Iterator[Records]:
    """The records of whole batches, about `PIECE_BYTES` at a time."""
    pieces: list[bytes] = []
    bases: list[tuple[int, int, bool]] = []
    size, read_header, header_size = 0, Format.HEADER_STRUCT.unpack_from, Format.HEADER_STRUCT.size
    for batch in batches:
        offset, _, _, _, _, attributes, _, first_time, last_time, _, _, _, count = read_header(batch)
        has_own_time = not attributes & Format.TIMESTAMP_TYPE_MASK  # Otherwise the broker gave them all one.
        body, compression = batch[header_size:], attributes & Format.CODEC_MASK
        for piece in _inflated(compression, bytes(body)) if compression and count else (body,):
            pieces.append(piece)
            bases.append((offset, first_time if has_own_time else last_time, has_own_time))
            if (size := size + len(piece)) >= PIECE_BYTES:
                yield _columns(topic, partition, pieces, bases)
                pieces, bases, size = [], [], 0
    if pieces:
        yield _columns(topic, partition, pieces, bases)


def warm_splitting() -> None:
    """Loads the kernels."""
    _columns("", 0, [b""], [(0, 0, True)])
    _whole_records_end(np.frombuffer(b"", np.uint8))
