"""Structured logs on stderr."""

import logging
import sys
from datetime import UTC, datetime

import msgspec

from tailsieve.worker.printable import printable, printable_json
from tailsieve.worker.settings import LogFormat

_STANDARD = frozenset(vars(logging.makeLogRecord({}))) | {"message", "asctime"}


class _Formatter(logging.Formatter):
    """One line for each event, with the fields given as `extra`."""

    def __init__(self, *, as_json: bool, slot: int | None) -> None:
        super().__init__()
        self._as_json, self._own = as_json, {} if slot is None else {"worker": slot}

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        fields = self._own | {name: value for name, value in vars(record).items() if name not in _STANDARD}
        traceback = self.formatException(record.exc_info) if record.exc_info else None
        message = record.getMessage().encode(errors="replace").decode()
        if self._as_json:
            event = {
                "time": time,
                "level": record.levelname.lower(),
                "message": message,
                "pid": record.process,
            }
            fields |= {"traceback": traceback} if traceback else {}
            return printable_json(msgspec.json.encode(event | fields, enc_hook=str).decode())
        line = " ".join(
            [time, record.levelname, message, *(f"{name}={value}" for name, value in fields.items())]
        )
        # Indented, so that no line of an exception's message can pass for an event.
        return "\n  ".join(map(printable, [line, *(traceback.split("\n") if traceback else ())]))


def start_logging(log_format: LogFormat, slot: int | None = None) -> None:
    """`auto` is text on a terminal, and JSON Lines anywhere else."""
    handler = logging.StreamHandler()
    as_json = log_format == "json" or (log_format == "auto" and not sys.stderr.isatty())
    handler.setFormatter(_Formatter(as_json=as_json, slot=slot))
    logging.basicConfig(handlers=[handler], force=True)
    logging.getLogger("tailsieve").setLevel(logging.INFO)
    # The client logs each retry as an error. What it cannot mend, it raises, and the loop logs.
    logging.getLogger("kafka").setLevel(logging.CRITICAL)
