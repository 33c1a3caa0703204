"""What producers put around their JSON: a registry's prefix, a language model's chatter, an envelope."""

import base64
import json
import re
from collections.abc import Callable
from typing import Any

from tailsieve.schemas import loose
from tailsieve.schemas.faults import RefusalError

_PREFIX_BYTES, _MOST_QUOTINGS = 5, 3
_THOUGHT = re.compile(r"<(think|thinking|reasoning)>")
_FENCE = re.compile(r"^[ \t]*```[\w-]*|```[ \t]*\r?$", re.MULTILINE)
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|(?<=[^\s,\[{])\s*+,(?=\s*+[\]}])', re.DOTALL)
_BETWEEN = re.compile(r"\s*+(?:,\s*+(?=\S))?")
_CUT_SHORT = "so the record may have been cut short. Raise the model's limit on tokens"


def without_prefix(record: bytes) -> bytes:
    """Confluent's serialisers write a zero and a schema's id. Only JSON can be read without that schema."""
    if record.startswith(b"Obj\x01"):
        raise RefusalError("other_format", "This is an Avro container. Have the producer write JSON")
    if not record.startswith(b"\0\0") or len(record) <= _PREFIX_BYTES:
        return record
    if (rest := record[_PREFIX_BYTES:]).lstrip()[:1] in (b"{", b"["):
        return rest
    # Protobuf comes after its message's index, which is nearly always 0, and starts with a low field's tag.
    is_protobuf = rest[0] == 0 and len(rest) > 1 and rest[1] & 7 in (0, 1, 2, 5) and 0 < rest[1] >> 3 < 4
    raise RefusalError(
        "other_format",
        f"This is {'Protobuf' if is_protobuf else 'Avro, or else Protobuf,'} with the schema id "
        f"{int.from_bytes(record[1:_PREFIX_BYTES])}. Have the producer use its JSON Schema serialiser",
    )


def _answer_of(text: str) -> str:
    if thought := _THOUGHT.match(text):
        _, closed, text = text.partition(f"</{thought[1]}>")
        if not closed:
            raise RefusalError("malformed", f"Its {thought[0]} block is never closed, {_CUT_SHORT}")
    elif not text.startswith(("{", "[", '"', "`")):  # Some models' templates hold the opening tag.
        text = text.partition("</think>")[2] or text
    if len(parts := _FENCE.split(text)) % 2 == 0:
        raise RefusalError("malformed", f"Its code fence is never closed, {_CUT_SHORT}")
    return "\n".join(parts[1::2] or parts).strip()


def read_leniently(record: bytes, quotings: int = _MOST_QUOTINGS) -> list[Any]:
    """The values in a record that is not plainly JSON. It adds nothing: whatever is left open is refused."""
    text = _answer_of(without_prefix(record).decode("utf-8-sig").strip())
    text, values, at = _TRAILING_COMMA.sub(r"\1", text), list[Any](), 0
    while at < len(text):
        value, at = loose.DECODER.raw_decode(text, at)
        is_quoted = isinstance(value, str) and quotings and re.search(r"[\[{]", value)
        values += read_leniently(value.encode(errors="surrogatepass"), quotings - 1) if is_quoted else [value]
        between = _BETWEEN.match(text, at)
        at = between.end() if between else at
    return values


def load_values(record: bytes) -> list[Any]:
    """One value, or one for each of its lines."""
    try:
        value = loose.load(record)
    except json.JSONDecodeError:
        return read_leniently(record)
    return read_leniently(record) if isinstance(value, str) else [value]


def _inner(value: Any) -> list[Any]:
    if isinstance(value, str):
        return load_values(value.encode(errors="surrogatepass"))
    return load_values(value) if isinstance(value, bytes) else [] if value is None else [value]


def _cloud_event(event: dict[str, Any]) -> list[Any]:
    if isinstance(encoded := event.get("data_base64"), str):
        return _inner(base64.b64decode(encoded, validate=True))
    if event.get("data") is None:
        raise RefusalError("empty_record", "The CloudEvent has no data")
    return _inner(event["data"])


def _is_change(value: Any) -> bool:
    return isinstance(value, dict) and "op" in value and ("after" in value or "source" in value)


def _change(value: dict[str, Any]) -> list[Any]:
    """With Connect's schemas on, the change is a payload."""
    change = value if _is_change(value) else value["payload"]
    return [] if change["op"] == "d" else _inner(change.get("after"))


_Envelope = tuple[str, Callable[[dict[str, Any]], bool], Callable[[dict[str, Any]], list[Any]]]
ENVELOPES: dict[str, _Envelope] = {
    "cloudevents": ("a CloudEvent", lambda value: "specversion" in value, _cloud_event),
    "debezium": (
        "a Debezium change",
        lambda value: _is_change(value) or _is_change(value.get("payload")),
        _change,
    ),
    "connect": (
        "in Kafka Connect's envelope",
        lambda value: "schema" in value and "payload" in value,
        lambda value: _inner(value["payload"]),
    ),
}
"""Each with what it is, whether a value is one, and the values in it. A delete has none."""


def opened(values: list[Any], envelope: str) -> list[Any]:
    """A value with no envelope passes as it is, as a CloudEvent in binary mode must."""
    _, fits, open_it = ENVELOPES[envelope]

    def inside(value: Any) -> list[Any]:
        return open_it(value) if isinstance(value, dict) and fits(value) else [value]

    def is_batch(value: Any) -> bool:
        return isinstance(value, list) and any(isinstance(each, dict) and fits(each) for each in value)

    return [
        each for value in values for own in (value if is_batch(value) else [value]) for each in inside(own)
    ]


def envelope_advice(document: Any) -> str | None:
    found = (
        name for name, (_, fits, _) in ENVELOPES.items() if isinstance(document, dict) and fits(document)
    )
    name = next(found, None)
    return name and f"This is {ENVELOPES[name][0]}. Give --envelope {name}"
