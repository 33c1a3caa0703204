"""isA pairs from Hearst's patterns, appositions and class words before a name."""

import re
from collections.abc import Iterator

from tailsieve.knowledge.learning.mining.phrases import COMMON, ENTITY, NAME, class_terms, predicate_classes
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import Tagged

_ITEM = rf"[TA]?{ENTITY}"
_LIST = rf"{_ITEM}(?:,{_ITEM}){{0,20}}(?:,?C{_ITEM})?"
_EDGE = r"(?<![JPNG])"
_ENTITY = re.compile(ENTITY)
# Each pattern, its weight, and whether its class must be a plural.
_LISTS = [
    (re.compile(rf"{_EDGE}(?P<class>{COMMON}),?(?:sa|i,?)(?P<members>{_LIST})"), 1.0, True),
    (re.compile(rf"{_EDGE}(?P<class>{COMMON}),?l(?P<members>{_LIST})"), 0.7, True),
    (re.compile(rf"s(?P<class>{COMMON})a(?P<members>{_LIST})"), 1.0, True),
    (re.compile(rf"{_EDGE}(?P<members>{_ITEM}(?:,{_ITEM}){{0,8}}),?CD?t(?P<class>{COMMON})(?!N)"), 1.0, True),
    (re.compile(rf"(?<=[TAS])(?P<class>[JPN9]{{0,4}}N)(?P<members>{NAME})(?![NPS])"), 0.5, False),
]
_APPOSITION = re.compile(rf"(?<![PoI,])({NAME}),[AT](?=[JPNG9R])")
_CLASS_OF_NAME = re.compile(rf"T(J?N)o({NAME})(?![NPS])")
# English names a place by its class in this way: "the city of Paris", but not "the mayor of Paris".
_NAMING_NOUNS = {
    "city", "town", "village", "state", "province", "island", "kingdom", "republic", "county", "region",
    "district", "port", "municipality", "borough", "suburb", "nation", "country", "territory", "colony",
    "parish", "commune",
}  # fmt: skip


def listed_pairs(text: Tagged, lexicon: Lexicon) -> Iterator[tuple[str, str, float]]:
    """Entity, class and weight for each use of a pattern."""
    for pattern, weight, needs_plural in _LISTS:
        for match in pattern.finditer(text.tags):
            start, end = match.span("class")
            head = text.text(end - 1, end).lower()
            if needs_plural and lexicon.singular(head) == head:
                continue
            classes = class_terms(text, start, end, lexicon)
            for member in _ENTITY.finditer(text.tags, *match.span("members")):
                entity = text.text(*member.span())
                yield from ((entity, name, weight * share) for name, share in classes)
    for match in _APPOSITION.finditer(text.tags):
        entity = text.text(*match.span(1))
        yield from ((entity, name, share) for name, share in predicate_classes(text, match.end(), lexicon))
    for match in _CLASS_OF_NAME.finditer(text.tags):
        noun = text.text(match.end(1) - 1, match.end(1))
        if noun in _NAMING_NOUNS:
            yield text.text(*match.span(2)), noun, 1.0
