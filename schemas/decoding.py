"""From a record's bytes to candidates. Bad input gives a `Fault`, never an exception."""

import codecs
import math
import re
from itertools import accumulate
from operator import attrgetter

import msgpack
import msgspec
from msgspec import Raw, Struct

from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.encoding import Format, encoder
from tailsieve.schemas.events import Candidate

MAX_TERM = 1_000
MAX_SENTENCE = 20_000
MAX_NESTING = 32
MAX_CANDIDATES = 10_000

_MSGPACK_MAPS = frozenset([*range(0x80, 0x90), 0xDE, 0xDF])
_MSGPACK_ARRAYS = frozenset([*range(0x90, 0xA0), 0xDC, 0xDD])
_TERMS = tuple(map(attrgetter, ("subject", "relation", "object")))
_OPEN_BRACE = ord("{")
_JSON_SPACE = b" \t\r\n"
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_TOO_DEEP = f"The nesting is deeper than the limit of {MAX_NESTING} levels"


class Item(Struct, gc=False):
    """A readable candidate.

    `original` has all of its fields, in the output format, ready to be a verdict's `candidate`.
    `data` is its bytes as they arrived. `index` is its place in an array, or None if it is the record.
    """

    candidate: Candidate
    original: Raw
    data: bytes
    index: int | None


class Fault(Struct, gc=False):
    """An unreadable record (`index` is None) or item of an array. `data` is its bytes as they arrived."""

    cause: Cause
    detail: str
    data: bytes
    index: int | None


class _RefusalError(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


_UNREADABLE = (_RefusalError, msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class RecordDecoder:
    """Reads JSON or msgpack, told apart by the first byte, that holds one candidate or an array."""

    def __init__(self, output: Format = "json") -> None:
        self._writes_json = output == "json"
        self._encode = encoder(output)
        self._json_candidate = msgspec.json.Decoder(Candidate).decode
        self._json_array = msgspec.json.Decoder(list[Raw]).decode
        self._msgpack_candidate = msgspec.msgpack.Decoder(Candidate).decode
        self._msgpack_array = msgspec.msgpack.Decoder(list[Raw]).decode

    def decode(self, record: bytes) -> list[Item | Fault]:
        """One entry for each item, in order, or one fault for the whole record. Never empty."""
        try:
            first = record[0] if record else None
            if first == _OPEN_BRACE:
                return [Item(*self._read_json(record), record, None)]
            if first in _MSGPACK_MAPS:
                return [Item(*self._read_msgpack(record), record, None)]
            if first in _MSGPACK_ARRAYS:
                items, read = self._split_msgpack(record), self._read_msgpack
            else:
                text = record.removeprefix(codecs.BOM_UTF8).lstrip(_JSON_SPACE)
                if text and not text.startswith(b"["):
                    return [Item(*self._read_json(text), record, None)]
                items, read = self._json_array(text) if text else [], self._read_json
            _check_count(len(items))
        except _UNREADABLE as error:
            return [_fault(error, record, None)]

        entries: list[Item | Fault] = []
        for index, data in enumerate(map(bytes, items)):
            try:
                entries.append(Item(*read(data), data, index))
            except _UNREADABLE as error:
                entries.append(_fault(error, data, index))
        return entries

    def decode_plain(self, records: list[bytes]) -> list[Candidate] | None:
        """The usual batch, checked as a whole: each record a short, flat JSON candidate on one line.

        None for any other batch, whose records then go through `decode`.
        """
        joined = b"".join(records)
        flat = joined.count(b"{") == len(records) and not any(mark in joined for mark in (b"[", b"\n", b"\r"))
        if not (self._writes_json and flat and max(map(len, records), default=0) <= MAX_TERM):
            return None
        try:
            joined.decode()
            candidates = list(map(self._json_candidate, records))
        except _UNREADABLE:
            return None
        filled = all(all(map(str.strip, map(term, candidates))) for term in _TERMS)
        return candidates if filled and all(record[0] == _OPEN_BRACE for record in records) else None

    def _read_json(self, data: bytes) -> tuple[Candidate, Raw]:
        if not data.isascii():
            data.decode()  # msgspec does not check the text of the fields that it skips.
        candidate = self._json_candidate(data)
        _check_limits(candidate)
        if data.count(b"{") + data.count(b"[") > MAX_NESTING and _json_depth(data) > MAX_NESTING:
            raise _RefusalError("nested_too_deep", _TOO_DEEP)
        if not self._writes_json:
            try:
                return candidate, self._convert(msgspec.json.decode(data))
            except msgspec.ValidationError as error:
                raise _RefusalError("unconvertible", str(error)) from error
        if b"\n" in data or b"\r" in data:  # A verdict must fit on one line of JSON Lines.
            data = msgspec.json.format(data, indent=-1)
        return candidate, Raw(data)

    def _read_msgpack(self, data: bytes) -> tuple[Candidate, Raw]:
        # The typed pass goes first: it finds a false length without allocating for it.
        candidate = self._msgpack_candidate(data)
        _check_limits(candidate)
        if candidate.confidence is not None and not math.isfinite(candidate.confidence):
            raise _RefusalError("invalid_candidate", "Expected a finite number - at `$.confidence`")
        try:
            fields = msgspec.msgpack.decode(data)
        except (TypeError, OverflowError, msgspec.ValidationError) as error:
            raise _RefusalError("unconvertible", str(error)) from error
        _check_nesting(fields, 1)
        return candidate, self._convert(fields) if self._writes_json else Raw(data)

    def _split_msgpack(self, record: bytes) -> list[Raw]:
        header = msgpack.Unpacker()
        header.feed(record[:5])
        try:
            _check_count(header.read_array_header())
        except msgpack.OutOfData as error:
            raise _RefusalError("malformed", "Input data was truncated") from error
        return self._msgpack_array(record)

    def _convert(self, fields: object) -> Raw:
        try:
            return Raw(self._encode(fields))
        except (TypeError, OverflowError) as error:
            raise _RefusalError("unconvertible", f"The output format cannot hold a field: {error}") from error


def _check_limits(candidate: Candidate) -> None:
    subject, relation, obj = candidate.subject, candidate.relation, candidate.object
    if len(subject) + len(relation) + len(obj) > MAX_TERM or not (
        subject.strip() and relation.strip() and obj.strip()
    ):
        for name, term in (("subject", subject), ("relation", relation), ("object", obj)):
            if len(term) > MAX_TERM:
                raise _RefusalError("term_too_long", f"`{name}` is over the limit of {MAX_TERM:,} characters")
            if not term.strip():
                raise _RefusalError("blank_term", f"`{name}` is blank")
    if candidate.sentence is not None and len(candidate.sentence) > MAX_SENTENCE:
        raise _RefusalError(
            "sentence_too_long", f"`sentence` is over the limit of {MAX_SENTENCE:,} characters"
        )


def _check_count(count: int) -> None:
    if count == 0:
        raise _RefusalError("empty_record", "The record holds no candidate")
    if count > MAX_CANDIDATES:
        raise _RefusalError(
            "too_many_candidates", f"{count:,} candidates are over the limit of {MAX_CANDIDATES:,} a record"
        )


def _json_depth(data: bytes) -> int:
    brackets = _JSON_STRING.sub(b"", data).translate(None, _NOT_BRACKETS)
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets))


def _check_nesting(container: dict[object, object] | list[object], depth: int) -> None:
    if depth > MAX_NESTING:
        raise _RefusalError("nested_too_deep", _TOO_DEEP)
    for value in container.values() if isinstance(container, dict) else container:
        if isinstance(value, (dict, list)):
            _check_nesting(value, depth + 1)


def _fault(error: Exception, data: bytes, index: int | None) -> Fault:
    match error:
        case _RefusalError():
            return Fault(error.cause, str(error), data, index)
        case RecursionError():
            return Fault("nested_too_deep", _TOO_DEEP, data, index)
        case UnicodeDecodeError():
            return Fault("invalid_utf8", f"The text is not UTF-8: {error.reason}", data, index)
        case msgspec.ValidationError():
            return Fault("invalid_candidate", str(error), data, index)
        case msgspec.DecodeError() if "UTF-8" in str(error):
            return Fault("invalid_utf8", str(error), data, index)
        case _:
            return Fault("malformed", str(error), data, index)
