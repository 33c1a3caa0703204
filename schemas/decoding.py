"""From records' bytes to candidates. Bad input gives a `Fault`, never an exception."""

import codecs
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import count, groupby, repeat
from typing import Any, cast

import msgpack
import msgspec
from msgspec import Raw

from tailsieve.schemas import checks, loose
from tailsieve.schemas.checks import MAX_GROWTH
from tailsieve.schemas.dialect import Dialect, Translator
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.extractors import MISSING, SOURCE_TEXT, Fields
from tailsieve.schemas.faults import UNREADABLE, Fault, RefusalError, diagnose
from tailsieve.schemas.items import Items, Origin
from tailsieve.schemas.loose import MSGPACK_ARRAYS, MSGPACK_MAPS
from tailsieve.schemas.reading import CandidateReader
from tailsieve.schemas.wrappers import read_leniently, without_prefix

_JSON_SPACE = b" \t\r\n"
_OPENING = 16  # Bytes, with room for a prefix.
_TO_SPLIT = ord("[")
# Over the first bytes of some records: a run of JSON objects, a run of msgpack maps, or any one other.
_RUNS = re.compile(rb"(?P<json>\{+)|(?P<msgpack>[%b]+)|." % bytes(sorted(MSGPACK_MAPS)), re.DOTALL)


_Plain = tuple[bytes, str | None, bytes, int | None, bytes | None]
"""An item written as a plain candidate, the source text around it, and its `Origin`.

That text is kept apart so that each verdict does not repeat it.
"""


class RecordDecoder:
    """Reads JSON or msgpack, told apart by the first byte, that holds one candidate or several.

    A record is refused if the fields that its candidates share, counted for each, pass `most_shared` bytes,
    or if it has over `most_candidates`.
    """

    def __init__(
        self,
        output: Format = "json",
        dialect: Dialect | None = None,
        most_shared: int = sys.maxsize,
        most_candidates: int = checks.MAX_CANDIDATES,
    ) -> None:
        dialect = dialect or Dialect()
        self._is_plain, self._translator = dialect.is_plain, Translator(dialect)
        self._reader, self._most_shared = CandidateReader(output), most_shared
        self._check_count = partial(checks.check_count, most=most_candidates)
        self._json_array = msgspec.json.Decoder(list[Raw]).decode
        self._msgpack_array = msgspec.msgpack.Decoder(list[Raw]).decode

    def decode(
        self,
        values: Sequence[bytes | None],
        most_items: int = sys.maxsize,
        most_bytes: int = sys.maxsize,
        apart: Mapping[int, Origin] | None = None,
    ) -> Items:
        """Each record but a tombstone gives a candidate or a fault for each item, or one fault for it all.

        It stops once the records that it splits have reached either limit. `apart` has the rows that are
        single items, set apart from their records.
        """
        items = self._decode(values, most_items, most_bytes, apart or {}, ())
        # A record that opens like one candidate may have a trailing comma, or be several lines.
        if loosely := {row for row, fault in items.faults if self._is_mendable(fault)}:
            items = self._decode(values[: items.records], most_items, most_bytes, apart or {}, loosely)
        self._name_other_shapes(items, values, apart or {})
        return items

    def _is_mendable(self, fault: Fault) -> bool:
        if (
            self._is_plain
            and fault.cause == "malformed"
            and fault.index is None
            and b"{" in fault.data[:_OPENING]
        ):
            with suppress(*UNREADABLE):
                return bool(read_leniently(fault.data))
        return False

    def _decode(
        self,
        values: Sequence[bytes | None],
        most_items: int,
        most_bytes: int,
        apart: Mapping[int, Origin],
        loosely: Collection[int],
    ) -> Items:
        items, texts = Items(), list[bytes]()
        sources, around = list[Format](), dict[int, str]()
        for rows, source in self._runs(values, [*apart, *loosely]):
            if source:
                whole = cast(list[bytes], values[rows.start : rows.stop])
                items.rows += rows
                items.data += whole
                items.indexes += [None] * len(rows)
                items.shared += [None] * len(rows)
                texts += whole
                sources += [source] * len(rows)
            elif (value := values[rows.start]) is not None:
                row, own = rows.start, loose.format_of(value)
                if not (entries := self._split(value, own, apart.get(row), is_loose=row in loosely)):
                    items.deletes.append(row)
                for entry in entries:
                    if isinstance(entry, Fault):
                        items.faults.append((row, entry))
                        continue
                    text, source_text, data, index, shared = entry
                    if source_text:
                        around[len(texts)] = source_text
                    items.rows.append(row)
                    items.data.append(data)
                    items.indexes.append(index)
                    items.shared.append(shared)
                    texts.append(text)
                    sources.append(own)
                    most_bytes -= len(text)
            items.records = rows.stop
            if len(texts) + len(items.faults) >= most_items or most_bytes <= 0:
                break
        self._read(items, texts, sources, around, apart)
        return items

    def _runs(
        self, values: Sequence[bytes | None], split: Iterable[int]
    ) -> Iterator[tuple[range, Format | None]]:
        """Rows that are each one plain candidate, with their format, or one row that must be split."""
        if not self._is_plain:
            return zip(map(range, range(len(values)), count(1)), repeat(None))
        firsts = bytearray([value[0] if value else _TO_SPLIT for value in values])
        for row in split:
            firsts[row] = _TO_SPLIT
        return ((range(*run.span()), cast(Format | None, run.lastgroup)) for run in _RUNS.finditer(firsts))

    def _read(
        self,
        items: Items,
        texts: list[bytes],
        sources: list[Format],
        around: Mapping[int, str],
        apart: Mapping[int, Origin],
    ) -> None:
        failed = set()
        for source, run in groupby(sources):
            first = len(items.candidates)
            candidates, originals, errors = self._reader.read(texts[first : first + len(list(run))], source)
            items.candidates += candidates
            items.originals += originals
            for place, error in ((first + at, error) for at, error in errors.items()):
                origin = Origin(items.data[place], items.indexes[place], items.shared[place])
                if self._is_plain and items.rows[place] not in apart:
                    items.faults.append((items.rows[place], self._fault(error, origin)))
                else:
                    items.faults.append(items.fault_at(place, *diagnose(error, texts[place])))
                failed.add(place)
        for place in around.keys() - failed:
            items.candidates[place].source_text = around[place]
        items.drop(failed)
        items.sort_faults()

    def _name_other_shapes(
        self, items: Items, values: Sequence[bytes | None], apart: Mapping[int, Origin]
    ) -> None:
        """A record that gives no candidate may be another extractor's."""
        barren = {row for row, _ in items.faults}.difference(items.rows if items.faults else (), apart)
        advised = ((row, value, self._advice(value, None)) for row in barren if (value := values[row]))
        items.refuse(
            {row: Fault("other_format", advice, value, None) for row, value, advice in advised if advice}
        )

    def _split(
        self, value: bytes, source: Format, origin: Origin | None, *, is_loose: bool
    ) -> Sequence[_Plain | Fault]:
        """Nothing, for a delete."""
        try:
            if origin:
                around = loose.load(origin.shared) if origin.shared else {}
                if not isinstance(around, dict):
                    raise RefusalError("malformed", "The shared fields are not an object")
                return [self._translate(loose.load(value), around, source, *origin)]
            return (
                self._split_own(value, is_loose=is_loose)
                if self._is_plain
                else self._split_foreign(value, source)
            )
        except UNREADABLE as error:
            return [self._fault(error, origin or Origin(value))]

    def _split_own(self, record: bytes, *, is_loose: bool) -> list[_Plain]:
        text = without_prefix(record).removeprefix(codecs.BOM_UTF8).lstrip(_JSON_SPACE)
        if record and record[0] in MSGPACK_ARRAYS:
            parts = self._split_msgpack(record)
        elif text.startswith(b"{") and not is_loose:
            return [(text, None, record, None, None)]
        else:
            try:
                parts = self._json_array(text)
            except msgspec.DecodeError:
                if not isinstance(value := self._translator.load(record), list):
                    return [(loose.dump(value, "json"), None, record, None, None)]
                self._check_count(len(value))
                parts = [Raw(loose.dump(part, "json")) for part in value]
        self._check_count(len(parts))
        return [(data, None, data, index, None) for index, data in enumerate(map(bytes, parts))]

    def _split_foreign(self, record: bytes, source: Format) -> list[_Plain | Fault]:
        if (value := self._translator.load(record)) is MISSING:
            return []
        documents = list(self._translator.split(value))
        if len(documents) == 1 and documents[0].items[0] is value:
            return [self._translate(value, {}, source, record, None, None)]
        self._check_count(sum(len(document.items) for document in documents))
        entries: list[_Plain | Fault] = []
        repeated = 0
        for parts, around in documents:
            shared = loose.dump(around, source) if around else None
            echoed = {name: field for name, field in around.items() if name != SOURCE_TEXT}
            repeated += len(parts) * (len(loose.dump(echoed, source)) if echoed else 0)
            if repeated > MAX_GROWTH * len(record):
                raise RefusalError(
                    "too_many_candidates",
                    f"With the fields that they share, the candidates are over the limit of {MAX_GROWTH} "
                    "times the record's size. Split them up",
                )
            checks.check_output(repeated, self._most_shared)
            entries += [
                self._translate(part, around, source, loose.dump(part, source), index, shared)
                for index, part in enumerate(parts, len(entries))
            ]
        return entries

    def _translate(
        self, item: Any, around: Fields, source: Format, data: bytes, index: int | None, shared: bytes | None
    ) -> _Plain | Fault:
        """The item is written as a plain candidate, and so meets the same checks as one."""
        try:
            fields, text = self._translator.read(item, around), None
            if isinstance(fields.get(SOURCE_TEXT), str) and not (
                isinstance(item, dict) and SOURCE_TEXT in item
            ):
                checks.check_source_text(text := fields.pop(SOURCE_TEXT))
            return loose.dump(fields, source), text, data, index, shared
        except UNREADABLE as error:
            return self._fault(error, Origin(data, index, shared))

    def _fault(self, error: Exception, origin: Origin) -> Fault:
        cause, detail = diagnose(error, origin.data)
        if cause == "invalid_candidate" and (advice := self._advice(origin.data, origin.place)):
            cause, detail = "other_format", advice
        elif "missing required field" in detail:
            detail += ". If it has another name, map it with --field"
        return Fault(cause, detail, *origin)

    def _advice(self, data: bytes, index: int | None) -> str | None:
        with suppress(*UNREADABLE):
            return self._translator.advice(self._translator.load(data), is_item=index is not None)
        return None

    def _split_msgpack(self, record: bytes) -> list[Raw]:
        header = msgpack.Unpacker()
        header.feed(record[:5])
        try:
            self._check_count(header.read_array_header())
        except msgpack.OutOfData as error:
            raise RefusalError("malformed", "Input data was truncated") from error
        return self._msgpack_array(record)
