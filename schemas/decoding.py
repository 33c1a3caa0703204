"""From a record's bytes to candidates. Bad input gives a `Fault`, never an exception."""

import codecs
from contextlib import suppress
from operator import attrgetter
from typing import Any

import msgpack
import msgspec
from msgspec import Raw, Struct

from tailsieve.schemas import checks, loose
from tailsieve.schemas.checks import MAX_GROWTH, MAX_TERM
from tailsieve.schemas.dialect import Dialect, Translator
from tailsieve.schemas.encoding import Format, encoder
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.extractors import Fields
from tailsieve.schemas.faults import UNREADABLE, Fault, RefusalError, diagnose
from tailsieve.schemas.loose import MSGPACK_ARRAYS, MSGPACK_MAPS

_TERMS = tuple(map(attrgetter, checks.TERMS))
_OPEN_BRACE = ord("{")
_JSON_SPACE = b" \t\r\n"


class Item(Struct, gc=False):
    """A readable candidate.

    `original` has all of its fields, in the output format, ready to be a verdict's `candidate`.
    `index` is its place in its record, or None if it is the record. `data` and `shared` are as in a `Fault`.
    """

    candidate: Candidate
    original: Raw
    data: bytes
    index: int | None
    shared: bytes | None = None


class RecordDecoder:
    """Reads JSON or msgpack, told apart by the first byte, that holds one candidate or several."""

    def __init__(self, output: Format = "json", dialect: Dialect | None = None) -> None:
        dialect = dialect or Dialect()
        self._is_plain, self._translator = dialect.is_plain, Translator(dialect)
        self._writes_json = output == "json"
        self._encode = encoder(output)
        self._json_candidate = msgspec.json.Decoder(Candidate).decode
        self._json_array = msgspec.json.Decoder(list[Raw]).decode
        self._msgpack_candidate = msgspec.msgpack.Decoder(Candidate).decode
        self._msgpack_array = msgspec.msgpack.Decoder(list[Raw]).decode

    def decode(self, record: bytes) -> list[Item | Fault]:
        """One entry for each item, in order, or one fault for the whole record. Never empty."""
        try:
            entries = self._decode_own(record) if self._is_plain else self._decode_foreign(record)
        except UNREADABLE as error:
            return [self._fault(error, record, None)]
        if (
            type(entries[0]) is Fault
            and Item not in map(type, entries)
            and (advice := self._advice(record, None))
        ):
            return [Fault("other_format", advice, record, None)]
        return entries

    def decode_item(self, data: bytes, index: int, shared: bytes | None) -> Item | Fault:
        """An item that was set apart from its record."""
        try:
            around = loose.load(shared) if shared else {}
            if not isinstance(around, dict):
                raise RefusalError("malformed", "The shared fields are not an object")
            return self._translate(loose.load(data), around, loose.format_of(data), (data, index, shared))
        except UNREADABLE as error:
            return self._fault(error, data, index, shared)

    def decode_plain(self, records: list[bytes]) -> list[Candidate] | None:
        """The usual batch, checked as a whole: each record a short, flat JSON candidate on one line.

        None for any other batch, whose records then go through `decode`.
        """
        joined = b"".join(records)
        flat = joined.count(b"{") == len(records) and not any(mark in joined for mark in (b"[", b"\n", b"\r"))
        short = max(map(len, records), default=0) <= MAX_TERM
        if not (self._is_plain and self._writes_json and flat and short):
            return None
        try:
            joined.decode()
            candidates = list(map(self._json_candidate, records))
        except UNREADABLE:
            return None
        filled = all(all(map(str.strip, map(term, candidates))) for term in _TERMS)
        return candidates if filled and all(record[0] == _OPEN_BRACE for record in records) else None

    def _decode_own(self, record: bytes) -> list[Item | Fault]:
        first = record[0] if record else None
        if first == _OPEN_BRACE:
            return [Item(*self._read_json(record), record, None)]
        if first in MSGPACK_MAPS:
            return [Item(*self._read_msgpack(record), record, None)]
        if first in MSGPACK_ARRAYS:
            items, read = self._split_msgpack(record), self._read_msgpack
        else:
            text = record.removeprefix(codecs.BOM_UTF8).lstrip(_JSON_SPACE)
            if text and not text.startswith(b"["):
                return [Item(*self._read_json(text), record, None)]
            items, read = self._split_json(text) if text else [], self._read_json
        checks.check_count(len(items))
        entries: list[Item | Fault] = []
        for index, data in enumerate(map(bytes, items)):
            try:
                entries.append(Item(*read(data), data, index))
            except UNREADABLE as error:
                entries.append(self._fault(error, data, index))
        return entries

    def _decode_foreign(self, record: bytes) -> list[Item | Fault]:
        value, source = loose.load(record) if record.strip() else [], loose.format_of(record)
        documents = list(self._translator.split(value))
        checks.check_count(sum(len(document.items) for document in documents))
        entries: list[Item | Fault] = []
        room = MAX_GROWTH * len(record)
        for items, around in documents:
            shared = loose.dump(around, source) if around else None
            if (room := room - len(items) * len(shared or b"")) < 0:
                raise RefusalError(
                    "too_many_candidates",
                    f"With the fields that they share, the candidates are over the limit of {MAX_GROWTH} "
                    "times the record's size. Split them up",
                )
            for item in items:
                origin = (
                    (record, None, None)
                    if item is value
                    else (loose.dump(item, source), len(entries), shared)
                )
                entries.append(self._translate(item, around, source, origin))
        return entries

    def _translate(
        self, item: Any, around: Fields, source: Format, origin: tuple[bytes, int | None, bytes | None]
    ) -> Item | Fault:
        """The item is written as a plain candidate, and so meets the same checks as one."""
        plain = b""
        try:
            plain = loose.dump(self._translator.read(item, around), source)
            candidate, original = (self._read_json if source == "json" else self._read_msgpack)(plain)
        except UNREADABLE as error:
            cause, detail = diagnose(error, plain)
            return Fault(cause, detail, *origin) if plain else self._fault(error, *origin)
        return Item(candidate, original, *origin)

    def _fault(self, error: Exception, data: bytes, index: int | None, shared: bytes | None = None) -> Fault:
        cause, detail = diagnose(error, data)
        if cause == "invalid_candidate" and (advice := self._advice(data, index)):
            cause, detail = "other_format", advice
        elif "missing required field" in detail:
            detail += ". If it has another name, map it with --field"
        return Fault(cause, detail, data, index, shared)

    def _advice(self, data: bytes, index: int | None) -> str | None:
        with suppress(*UNREADABLE):
            return self._translator.advice(loose.load(data), is_item=index is not None)
        return None

    def _read_json(self, data: bytes) -> tuple[Candidate, Raw]:
        if not data.isascii():
            data.decode()  # msgspec does not check the text of the fields that it skips.
        try:
            candidate = self._json_candidate(data)
        except msgspec.ValidationError:
            candidate = checks.as_candidate(msgspec.json.decode(data))
        checks.check_limits(candidate)
        checks.check_json_nesting(data)
        if not self._writes_json:
            try:
                return candidate, self._convert(msgspec.json.decode(data))
            except msgspec.ValidationError as error:
                raise RefusalError("unconvertible", str(error)) from error
        if b"\n" in data or b"\r" in data:  # A verdict must fit on one line of JSON Lines.
            data = msgspec.json.format(data, indent=-1)
        return candidate, Raw(data)

    def _read_msgpack(self, data: bytes) -> tuple[Candidate, Raw]:
        # A pass that builds nothing goes first: it finds a false length without allocating for it.
        try:
            candidate = self._msgpack_candidate(data)
        except msgspec.ValidationError:
            msgspec.msgpack.decode(data, type=Raw)
            candidate = None
        try:
            fields = msgspec.msgpack.decode(data)
        except (TypeError, OverflowError, msgspec.ValidationError) as error:
            raise RefusalError("unconvertible", str(error)) from error
        candidate = candidate or checks.as_candidate(fields)
        checks.check_limits(candidate)
        checks.check_numbers(candidate)
        checks.check_nesting(fields)
        return candidate, self._convert(fields) if self._writes_json else Raw(data)

    def _split_json(self, text: bytes) -> list[Raw]:
        try:
            return self._json_array(text)
        except msgspec.DecodeError:
            items = loose.load(text)
            checks.check_count(len(items))
            return [Raw(loose.dump(item, "json")) for item in items]

    def _split_msgpack(self, record: bytes) -> list[Raw]:
        header = msgpack.Unpacker()
        header.feed(record[:5])
        try:
            checks.check_count(header.read_array_header())
        except msgpack.OutOfData as error:
            raise RefusalError("malformed", "Input data was truncated") from error
        return self._msgpack_array(record)

    def _convert(self, fields: object) -> Raw:
        try:
            return Raw(self._encode(fields))
        except (TypeError, OverflowError) as error:
            raise RefusalError("unconvertible", f"The output format cannot hold a field: {error}") from error
