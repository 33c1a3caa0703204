"""Attributes of entities, from Eq. 8 of the AIC paper and its relatives."""

import re
from collections.abc import Iterator

from tailsieve.knowledge.learning.mining.phrases import COMMON, ENTITY, NAME
from tailsieve.knowledge.text.tagging import Tagged

_OF = re.compile(rf"T[JG]{{0,2}}(?P<attribute>N{{1,2}}|P(?=oT?P))(?=o[TA]?(?P<entity>{ENTITY})(?P<verb>B?))")
_POSSESSIVE = re.compile(rf"(?<![PN])(?P<entity>{NAME}|{COMMON})S[JG]{{0,2}}(?P<attribute>N{{1,2}})(?!N)")
_CONTRAST = re.compile(r"T(N)CT?(N)o")
_LOOSE_WEIGHT = 0.5


def attribute_pairs(text: Tagged) -> Iterator[tuple[str, str, float]]:
    """Eq. 8, "the a of (the/a/an) e is", and at half the weight "the a of e" and "e's a"."""
    for pattern in (_OF, _POSSESSIVE):
        for match in pattern.finditer(text.tags):
            weight = 1.0 if match.groupdict().get("verb") else _LOOSE_WEIGHT
            yield text.text(*match.span("entity")), text.text(*match.span("attribute")).lower(), weight


def contrasted_attributes(text: Tagged) -> Iterator[tuple[str, str]]:
    """Attributes named side by side, as in "the size and shape of", which therefore differ."""
    for match in _CONTRAST.finditer(text.tags):
        yield text.text(*match.span(1)), text.text(*match.span(2))
