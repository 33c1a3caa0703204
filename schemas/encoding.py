"""The formats that events are written in."""

from collections.abc import Callable
from typing import Literal

import msgspec

Format = Literal["json", "msgpack"]


def encoder(output: Format) -> Callable[[object], bytes]:
    """A function from an event to its bytes."""
    return msgspec.json.Encoder().encode if output == "json" else msgspec.msgpack.Encoder().encode


def content_type(output: Format) -> bytes:
    """The value of the `content-type` header."""
    return f"application/{output}".encode()
