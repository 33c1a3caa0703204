"""Keeps users' text from acting on a terminal."""

import json


def printable(text: str) -> str:
    """One line, with controls, bidi overrides and all else that is invisible written as Python escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def printable_json(text: str) -> str:
    """The same for compact JSON or JSON Lines, in JSON's own escapes, so that its value stays the same."""
    return "".join(c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in text)
