"""Lets kafka-python read a header name that is not UTF-8.

The broker accepts one, but the client takes its whole batch for corrupt and can never read past it.
As in the Java client, the bad bytes become U+FFFD.
"""

from typing import Any

from kafka.record.default_records import DefaultRecordBatch

_strict_read = DefaultRecordBatch._read_msg


class _LenientBytes(bytearray):
    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(index)
        return _LenientBytes(item) if isinstance(index, slice) else item

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


def _lenient_read(batch: Any) -> Any:
    try:
        return _strict_read(batch)
    except UnicodeDecodeError:
        batch._buffer = _LenientBytes(batch._buffer)
        return _strict_read(batch)


def tolerate_bad_header_names() -> None:
    """Applies to every consumer in the process: the client has no hook for it."""
    DefaultRecordBatch._read_msg = _lenient_read
