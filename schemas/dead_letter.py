"""The event that stands in for input that got no verdict."""

from typing import Literal

from msgspec import Struct

from tailsieve.schemas.events import Source

Cause = Literal[
    "empty_record",
    "malformed",
    "invalid_utf8",
    "not_a_number",
    "invalid_candidate",
    "other_format",
    "blank_term",
    "term_too_long",
    "sentence_too_long",
    "nested_too_deep",
    "too_many_candidates",
    "too_much_output",
    "unconvertible",
    "verdict_too_big",
]


class DeadLetter(Struct, omit_defaults=True, gc=False):
    """Input that got no verdict, with its position and the cause.

    `original` holds the whole record, or one of its items, as `scope` says; in JSON it is base64.
    `size` is its full length. `truncated` says that it was cut, or that the key and headers were left
    off, to fit the topic. `shared` holds, in the same way as `original`, the fields that an item takes from
    the record around it, such as a sentence.
    """

    cause: Cause
    detail: str
    source: Source
    scope: Literal["record", "item"]
    original: bytes
    size: int
    truncated: bool
    shared: bytes | None = None
