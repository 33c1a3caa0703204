"""Parses and checks plain candidates, a column at a time. One that fails does not stop the others."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from tailsieve.schemas import checks
from tailsieve.schemas.encoding import Format, encoder
from tailsieve.schemas.events import Candidate
from tailsieve.schemas.faults import MAX_NESTING, UNREADABLE, RefusalError

Result = TypeVar("Result")
_STAND_IN = Candidate("-", "-", "-")  # Takes a failed item's place, so that the columns stay in step.
_JSON_STAND_IN = msgspec.json.encode(_STAND_IN)


class CandidateReader:
    """Gives each candidate with its fields in the output format, and the first error of any that fail."""

    def __init__(self, output: Format) -> None:
        self._writes_json, self._encode = output == "json", encoder(output)
        self._json = msgspec.json.Decoder(Candidate).decode
        self._msgpack = msgspec.msgpack.Decoder(Candidate).decode

    def read(
        self, texts: Sequence[bytes], source: Format
    ) -> tuple[list[Candidate], list[bytes], dict[int, Exception]]:
        errors: dict[int, Exception] = {}
        candidates, originals = (self._read_json if source == "json" else self._read_msgpack)(
            list(texts), errors
        )
        return candidates, originals, errors

    def _read_json(
        self, texts: list[bytes], errors: dict[int, Exception]
    ) -> tuple[list[Candidate], list[bytes]]:
        """A check that all the texts pass together is not made on each."""
        joined = b"".join(texts)
        if not joined.isascii():  # msgspec does not check the text of the fields that it skips.
            _each(bytes.decode, texts, errors, "")
        candidates = _each(self._json, texts, errors, _STAND_IN)
        for place in [place for place, error in errors.items() if isinstance(error, msgspec.ValidationError)]:
            try:
                candidates[place] = checks.as_candidate(msgspec.json.decode(texts[place]))
                del errors[place]
            except UNREADABLE as error:
                errors[place] = error
        if _may_pass_limits(candidates, texts):
            _each(checks.check_limits, candidates, errors, None)
        for place in errors:
            texts[place] = _JSON_STAND_IN
        if errors or joined.count(b"{") + joined.count(b"[") >= len(texts) + MAX_NESTING:
            _each(checks.check_json_nesting, texts, errors, None)
        if not self._writes_json:
            return candidates, _each(self._json_as_msgpack, texts, errors, b"")
        if b"\n" in joined or b"\r" in joined:  # A verdict must fit on one line of JSON Lines.
            texts = _each(_on_one_line, texts, errors, b"")
        return candidates, texts

    def _read_msgpack(
        self, texts: list[bytes], errors: dict[int, Exception]
    ) -> tuple[list[Candidate], list[bytes]]:
        with suppress(*UNREADABLE, TypeError, OverflowError):
            return self._all_msgpack(texts)
        pairs = _each(self._one_msgpack, texts, errors, (_STAND_IN, b""))
        return [candidate for candidate, _ in pairs], [original for _, original in pairs]

    def _all_msgpack(self, texts: list[bytes]) -> tuple[list[Candidate], list[bytes]]:
        """The same checks as on one, each on the whole column. It raises if any item would fail."""
        candidates, fields = list(map(self._msgpack, texts)), list(map(msgspec.msgpack.decode, texts))
        for candidate in candidates if _may_pass_limits(candidates, texts) else ():
            checks.check_limits(candidate)
        for candidate in (each for each in candidates if each.id is not None or each.confidence is not None):
            checks.check_numbers(candidate)
        for each in (
            fields if {dict, list} & set(map(type, chain.from_iterable(map(dict.values, fields)))) else ()
        ):
            checks.check_nesting(each)
        return candidates, list(map(self._encode, fields)) if self._writes_json else texts

    def _one_msgpack(self, data: bytes) -> tuple[Candidate, bytes]:
        # A pass that builds nothing goes first: it finds a false length without allocating for it.
        try:
            candidate = self._msgpack(data)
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
        return candidate, self._convert(fields) if self._writes_json else data

    def _json_as_msgpack(self, text: bytes) -> bytes:
        try:
            return self._convert(msgspec.json.decode(text))
        except msgspec.ValidationError as error:
            raise RefusalError("unconvertible", str(error)) from error

    def _convert(self, fields: object) -> bytes:
        try:
            return self._encode(fields)
        except (TypeError, OverflowError) as error:
            raise RefusalError("unconvertible", f"The output format cannot hold a field: {error}") from error


def _may_pass_limits(candidates: list[Candidate], texts: list[bytes]) -> bool:
    blank = [
        each
        for each in candidates
        if not (each.subject.strip() and each.relation.strip() and each.object.strip())
    ]
    return bool(blank) or max(map(len, texts)) > checks.MAX_TERM


def _on_one_line(text: bytes) -> bytes:
    return msgspec.json.format(text, indent=-1) if b"\n" in text or b"\r" in text else text


def _each(
    step: Callable[[Any], Result], column: Sequence[Any], errors: dict[int, Exception], stand_in: Result
) -> list[Result]:
    results: list[Result] = []
    cells = iter(column)
    while len(results) < len(column):
        try:
            results.extend(map(step, cells))
        except UNREADABLE as error:
            errors.setdefault(len(results), error.with_traceback(None))
            results.append(stand_in)
    return results
