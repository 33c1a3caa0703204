"""The set forms in which a sentence states or denies an isA fact."""

import re

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text import wordclasses as tags

# Over a sentence's tags, where E is the entity and K the class. Each must be the whole of its noun phrase.
_NOT_AFTER, _NOT_BEFORE = "(?<![NPJSoI9C])(?<![oI][TA])", "(?![NPS])"
_KIND = f"R?[TA]?[RJNPG9]{{0,4}}K{_NOT_BEFORE}"
_STATES = re.compile(
    rf"{_NOT_AFTER}E(?:\([^()]*\))?(?:,W)?B{_KIND}"  # Python is a programming language
    rf"|{_NOT_AFTER}E,(?=[AT]){_KIND}"  # Stripe, a payments company
    rf"|{_NOT_AFTER}E,?Ct[JNP]{{0,3}}K{_NOT_BEFORE}"  # Peru and other countries
    # Cities such as Lima. After another noun, the example may be of that one: "jams of fruit, such as".
    rf"|^[^NP]*N{{0,2}}K,?(?:sa|i)(?:T?[JNP]{{1,3}}(?:,C?|C))*T?E{_NOT_BEFORE}"
    rf"|[TA]J{{0,2}}KE{_NOT_BEFORE}"  # the painter Vermeer
)
_DENIES = re.compile(rf"{_NOT_AFTER}EBn[TA]?K(?![NPSoIW])")


def find_statements(checked: Checked, rows: Array) -> Array:
    """For each of these rows, whether its text states the fact, and whether it denies it."""
    tokens, weighed, found = checked.passages.table.tokens, checked.weighed, np.zeros((2, len(rows)), bool)
    pairings = weighed.pairings[rows]
    items, slots = np.nonzero(pairings["is_sure"])
    if not len(items):
        return found
    bits, letters = tokens["roles"], tokens["tag"].copy()
    letters[(bits & roles.DENIES > 0) & (letters != ord(tags.NAME))] = ord(tags.NEGATION)
    every = letters.tobytes().decode()
    for item, (entity, kind, _, is_denied) in zip(
        items.tolist(), pairings[items, slots].tolist(), strict=True
    ):
        (first, early), (last, late) = sorted(((entity.tolist(), "E"), (kind.tolist(), "K")))
        if (bits[max(kind[0] - 2, 0) : kind[0]] & roles.NARROWS).any():  # A former country is no country.
            continue
        opening, closing = tokens["opening"][first[0]], tokens["closing"][last[1] - 1]
        sentence = (
            f"{every[opening : first[0]]}{early}{every[first[1] : last[0]]}{late}{every[last[1] : closing]}"
        )
        found[0, item] |= (
            not is_denied and tags.NEGATION not in sentence and _STATES.search(sentence) is not None
        )
        found[1, item] |= _DENIES.search(sentence) is not None
    return found
