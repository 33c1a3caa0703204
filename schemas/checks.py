"""What makes fields a candidate: their types and the limits."""

import math
import re
from collections.abc import Mapping
from itertools import accumulate

import msgspec

from tailsieve.schemas.events import Candidate, Triple
from tailsieve.schemas.faults import MAX_NESTING, TOO_DEEP, RefusalError

MAX_TERM = 1_000
MAX_SENTENCE = 20_000
MAX_SOURCE_TEXT = 1_000_000
MAX_CANDIDATES = 10_000
MAX_GROWTH = 100
"""What a record's candidates share, counted once for each of them, beside the record's own size."""
MAX_OUTPUT = 48 << 20
"""The bytes of all that one Kafka record gives, which must fit one transaction and a worker's memory."""
TERMS = Triple.__struct_fields__

_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def as_candidate(fields: object) -> Candidate:
    """Reads a number where a term belongs as its digits, and `"0.9"` or `"true"` as what they spell."""
    if isinstance(fields, Mapping):
        numbers = {name: fields[name] for name in TERMS if type(fields.get(name)) in (int, float)}
        _check_finite(numbers)
        fields = {**fields, **{name: repr(number).removesuffix(".0") for name, number in numbers.items()}}
    candidate = msgspec.convert(fields, Candidate, strict=False)
    check_numbers(candidate)
    return candidate


def check_numbers(candidate: Candidate) -> None:
    _check_finite({"id": candidate.id, "confidence": candidate.confidence})


def _check_finite(values: Mapping[str, object]) -> None:
    for name, value in values.items():
        if isinstance(value, float) and not math.isfinite(value):
            raise RefusalError("not_a_number", f"`{name}` is NaN or infinite. Write null for a missing value")


def check_limits(candidate: Candidate) -> None:
    subject, relation, obj = candidate.subject, candidate.relation, candidate.object
    if len(subject) + len(relation) + len(obj) > MAX_TERM or not (
        subject.strip() and relation.strip() and obj.strip()
    ):
        for name, term in zip(TERMS, (subject, relation, obj), strict=True):
            if len(term) > MAX_TERM:
                raise RefusalError("term_too_long", f"`{name}` is over the limit of {MAX_TERM:,} characters")
            if not term.strip():
                raise RefusalError("blank_term", f"`{name}` is blank")
    if candidate.sentence is not None and len(candidate.sentence) > MAX_SENTENCE:
        raise RefusalError(
            "sentence_too_long", f"`sentence` is over the limit of {MAX_SENTENCE:,} characters"
        )
    check_source_text(candidate.source_text)


def check_source_text(text: str | None) -> None:
    if text is not None and len(text) > MAX_SOURCE_TEXT:
        raise RefusalError(
            "sentence_too_long",
            f"The source text is over the limit of {MAX_SOURCE_TEXT:,} characters. Split it up",
        )


def check_count(count: int, most: int) -> None:
    if count == 0:
        raise RefusalError("empty_record", "The record holds no candidate")
    if count > most:
        raise RefusalError(
            "too_many_candidates",
            f"{count:,} candidates are over the limit of {most:,} a record. Split them up",
        )


def too_much_output(size: int, most: int) -> str:
    return (
        f"With the key, headers and fields that each repeats, the verdicts would take {size >> 20:,} MiB or "
        f"more, over the limit of {most >> 20:,} MiB a record. Split it up"
    )


def check_output(size: int, most: int) -> None:
    if size > most:
        raise RefusalError("too_much_output", too_much_output(size, most))


def brackets_of(data: bytes) -> bytes:
    """The brackets of some JSON, less those in its strings."""
    return _JSON_STRING.sub(b"", data).translate(None, _NOT_BRACKETS)


def check_json_nesting(data: bytes) -> None:
    if data.count(b"{") + data.count(b"[") > MAX_NESTING:
        steps = (1 if bracket in b"[{" else -1 for bracket in brackets_of(data))
        if max(accumulate(steps)) > MAX_NESTING:
            raise RefusalError("nested_too_deep", TOO_DEEP)


def check_nesting(container: dict[object, object] | list[object], depth: int = 1) -> None:
    if depth > MAX_NESTING:
        raise RefusalError("nested_too_deep", TOO_DEEP)
    for value in container.values() if isinstance(container, dict) else container:
        if isinstance(value, (dict, list)):
            check_nesting(value, depth + 1)
