"""What extractors write where they have no value."""

import re

_WORDS = (
    "null nil none nan undefined unknown unspecified unavailable unnamed missing empty tbd tba "
    "n/a #n/a n.a n.a. "
    "not_available not_applicable not_specified not_mentioned not_provided not_given not_stated not_known "
    "not_found no_data no_value no_information"
)
_DATATYPES = frozenset(("string", "number", "integer", "boolean", "datetime"))
_PLACEHOLDERS = frozenset(word.replace("_", " ") for word in _WORDS.split())
_AROUND = " \"'<>[](){}"
_LONGEST = max(map(len, _PLACEHOLDERS)) + 4


def is_placeholder(term: str, text: str | None) -> bool:
    """A text may show that it is a name, by a capital within a sentence: "the film Unknown"."""
    if len(term) > _LONGEST or (bare := term.strip(_AROUND).replace("_", " ")).lower() not in _PLACEHOLDERS:
        return False
    if bare.lower() == "nan" and bare == "Nan":  # A name, unlike NaN.
        return False
    return not (
        text and bare.istitle() and "/" not in bare and re.search(rf"[a-z,] \W?{re.escape(bare)}\b", text)
    )


def is_unfilled(term: str, text: str) -> bool:
    """A schema's type where its value should be, as `number` is if the text has no such word."""
    return (bare := term.strip(_AROUND).lower()) in _DATATYPES and bare not in text.lower()
