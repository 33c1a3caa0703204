"""Input that cannot be read, and the naming of its cause."""

import json

import msgspec
from msgspec import Struct

from tailsieve.schemas.dead_letter import Cause

MAX_NESTING = 32
TOO_DEEP = f"The nesting is deeper than the limit of {MAX_NESTING} levels"


class Fault(Struct, gc=False):
    """An unreadable record (`index` is None) or one of its items.

    `data` is its bytes. `shared` holds the fields that an item takes from the record around it.
    """

    cause: Cause
    detail: str
    data: bytes
    index: int | None
    shared: bytes | None = None


class RefusalError(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


# The parsers' own errors, and those of text that is not UTF-8, are all `ValueError`s.
UNREADABLE = (RefusalError, msgspec.DecodeError, ValueError, RecursionError)


def diagnose(error: Exception, data: bytes) -> tuple[Cause, str]:
    """The cause and the detail, for an error from reading `data`."""
    match error:
        case RefusalError():
            return error.cause, str(error)
        case RecursionError():
            return "nested_too_deep", TOO_DEEP
        case UnicodeDecodeError():
            return "invalid_utf8", f"The text is not UTF-8: {error.reason}"
        case msgspec.ValidationError():
            return "invalid_candidate", str(error)
        case msgspec.DecodeError() if "UTF-8" in str(error):
            return "invalid_utf8", str(error)
        case _:
            return _beyond_json(data) or ("malformed", str(error) or "Neither JSON nor msgpack")


def _beyond_json(data: bytes) -> tuple[Cause, str] | None:
    """The two things that Python writes as JSON, and that JSON does not allow."""
    try:
        value = json.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    try:
        json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except UnicodeEncodeError as error:
        escape = ascii(error.object[error.start]).strip("'")
        return "invalid_utf8", f"The text is not UTF-8: it holds the lone surrogate {escape}"
    except ValueError:
        return "not_a_number", "NaN and Infinity are not JSON. Write null for a missing value"
    except RecursionError:
        return "nested_too_deep", TOO_DEEP
    return None
