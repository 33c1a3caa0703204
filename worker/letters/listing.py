"""Dead letters as lines that a person can read, edit and hand back."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from tailsieve.knowledge.sources.lines import NOT_UTF8, BadLine, is_utf8, read_lines
from tailsieve.schemas import loose
from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.events import Source
from tailsieve.schemas.faults import UNREADABLE
from tailsieve.worker.letters.backlog import Waiting


class Listed(Struct, omit_defaults=True):
    """`text` is the original, with msgpack written as JSON and bytes that are not UTF-8 as escapes."""

    letter: str
    cause: Cause
    detail: str
    source: Source
    text: str
    truncated: bool = False


class Edit(Struct):
    letter: str
    source: Source
    text: str


def listed(waiting: Waiting) -> Listed:
    letter, data = waiting.letter, waiting.letter.original
    if loose.format_of(data) == "msgpack":
        with suppress(*UNREADABLE):
            data = loose.dump(loose.load(data), "json")
    text = data.decode(errors="backslashreplace")
    return Listed(waiting.name, letter.cause, letter.detail, letter.source, text, letter.truncated)


def read_edits(path: Path) -> dict[str, Edit]:
    edits: dict[str, Edit] = {}
    for number, line in enumerate(read_lines(path), 1):
        if not is_utf8(line):
            raise BadLine(path, number, NOT_UTF8)
        if line.strip():
            try:
                edit = msgspec.json.decode(line, type=Edit)
            except (msgspec.DecodeError, RecursionError) as error:
                raise BadLine(
                    path, number, f"expected a line of `dead-letters list --json` ({error})"
                ) from error
            if edits.setdefault(edit.letter, edit) != edit:
                raise BadLine(path, number, f"the letter {edit.letter} is here twice. Keep one")
    return edits
