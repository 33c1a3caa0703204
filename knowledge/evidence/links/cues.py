"""Finds a relation's words in a sentence, and reads which way they point.

Every phrase has a theme: what is acted on, placed or possessed of something. Zentrix is the theme of "Ada
founded Zentrix", "Zentrix was founded by Ada", "the founder of Zentrix" and "Zentrix's founder". A sentence
agrees with a relation if the same argument is the theme of both.
"""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.links.likeness import shared_start
from tailsieve.knowledge.evidence.passages import (
    ADVERB,
    BE,
    DETERMINER,
    MARKS,
    OF,
    OPEN,
    POSSESSIVE,
    PREPOSITIONS,
    THE,
    A,
    Table,
    is_name,
)
from tailsieve.knowledge.tables.thesaurus import Keyed
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text.keys import chain, find

# A relation's name, or one of its other names. `head` is its main word.
# `link` is the preposition that ends it, or -1.
PHRASE = np.dtype(
    [
        ("first", int), ("end", int), ("head", int), ("link", int), ("roles", int), ("is_inverse", bool),
        ("is_verb", bool), ("is_bare", bool), ("is_mutual", bool), ("subject_is_theme", bool),
    ],
    align=True,
)  # fmt: skip
SAME_WORD, SAME_ROOT, _SAME_START = 1.0, 0.95, 0.6
_SELDOM_VERB, _MOSTLY_VERB = 25, 150  # In 255ths.
_SHARED_LETTERS = 5
_HEAD_REACH, _LEAD = 4, 3
_INFLECTED = roles.PAST | roles.ENDS_IN_S


class Cues(NamedTuple):
    """Words that stand for others: the snapshot's synonyms, and the associations fitted to training text."""

    synonyms: Keyed
    associations: Keyed


@kernel
def is_content(token: Block) -> bool:
    return bool(token["tag"] not in MARKS and not token["roles"] & roles.LIGHT)


@kernel
def is_verb(tokens: Array, at: int) -> bool:
    token, before, after = tokens[at], tokens[at - 1], tokens[at + 1]
    is_determined = before["tag"] in (THE, A, DETERMINER, POSSESSIVE) and not before["roles"] & roles.THAT
    if token["roles"] & roles.LIGHT:
        return token["tag"] not in PREPOSITIONS
    if token["roles"] & roles.PAST or (
        token["roles"] & roles.ENDS_IN_S and before["roles"] & roles.DENIES and after["tag"] != OF
    ):
        return True
    if is_determined or before["tag"] == OF or after["tag"] == BE or before["roles"] & roles.HAS:
        return False
    if token["roles"] & (roles.PROGRESSIVE | roles.ENDS_IN_S):
        return bool(
            token["verb"] >= _SELDOM_VERB
            and not (token["roles"] & roles.AGENT and token["verb"] < _MOSTLY_VERB)
        )
    is_infinitive = (
        before["roles"] & (roles.TO | roles.MODAL | roles.DENIES) and token["verb"] >= _SELDOM_VERB
    )
    return bool(
        is_infinitive or (token["verb"] >= _MOSTLY_VERB and before["tag"] != BE and after["tag"] != OF)
    )


@kernel
def link_after(tokens: Array, cue: int, stop: int) -> int:
    """The last preposition between a cue and what it leads to, or -1."""
    for at in range(stop - 1, cue, -1):
        if tokens[at]["tag"] in PREPOSITIONS:
            return at
    return -1


@kernel
def _is_possessed(tokens: Array, first: int, cue: int) -> bool:
    """ "Has a population", "its capital" or "Kenya's capital"."""
    for at in range(cue - 1, max(first, cue - _HEAD_REACH) - 1, -1):
        if tokens[at]["roles"] & roles.HAS or tokens[at]["tag"] == POSSESSIVE:
            return True
        if tokens[at]["tag"] == BE or tokens[at]["tag"] in PREPOSITIONS:
            break
    return False


@kernel
def holds_copula(tokens: Array, first: int, end: int) -> bool:
    for at in range(first, end):  # noqa: SIM110
        if tokens[at]["tag"] == BE:
            return True
    return False


@large_kernel
def left_is_theme(tokens: Array, places: Block, cue: int) -> bool:
    left, left_end, right, right_end = (
        places["left"],
        places["left_end"],
        places["right"],
        places["right_end"],
    )
    verbal, token = is_verb(tokens, cue), tokens[cue]
    if token["tag"] in PREPOSITIONS:
        return True
    if cue < left:  # "Born in Lisbon, Ada", "founded Zentrix in 1976", "the CEO of Zentrix is Ada".
        is_theme = (link_after(tokens, cue, left) >= 0) != verbal
    elif (
        cue >= right_end
    ):  # "Zentrix, which Ada founded", "Lisbon, where Ada was born", "Ada, Zentrix's CEO".
        is_theme = verbal != holds_copula(tokens, right_end, cue)
    elif verbal:
        is_compound = cue == left_end and token["roles"] & roles.HYPHENED != 0  # "Lisbon-born Ada".
        is_passive = token["roles"] & roles.PAST and tokens[cue - 1]["tag"] in (BE, OPEN)
        is_theme = (is_passive or link_after(tokens, cue, right) >= 0) and not is_compound
    else:
        is_led = cue + 1 < right and link_after(tokens, cue, min(right, cue + _HEAD_REACH)) >= 0
        is_theme = not is_led or _is_possessed(tokens, left_end - 1, cue)
    return is_theme != (token["roles"] & roles.RECIPIENT != 0 and not verbal)


@kernel
def points_alike(tokens: Array, phrase: Block, places: Block, in_order: bool, cue: int) -> bool:
    """Whether this cue gives the relation's own theme. `in_order`: the subject is the left mention."""
    return bool((left_is_theme(tokens, places, cue) == in_order) == phrase["subject_is_theme"])


@kernel
def may_be_cue(tokens: Array, places: Block, at: int) -> bool:
    """Any word between the mentions may, and one that is not a small word elsewhere in their sentence."""
    if tokens[at]["length"] == 0 or places["left_end"] <= at < places["right"]:
        return bool(tokens[at]["length"])
    is_before = tokens[places["left"]]["opening"] <= at < places["left"]
    is_after = places["right_end"] <= at < tokens[places["right_end"] - 1]["closing"]
    return (is_before or is_after) and not tokens[at]["roles"] & roles.LIGHT


@kernel
def _leads_as_verb(tokens: Array, at: int, is_long: bool) -> bool:
    """A participle before one noun may only describe it, as in `associatedBand`."""
    bits = tokens[at]["roles"]
    is_present = bits & roles.ENDS_IN_S and tokens[at]["verb"] >= _MOSTLY_VERB
    is_past = bits & roles.PAST and (is_long or tokens[at]["length"] <= 4)
    return bool((is_present or is_past) and is_verb(tokens, at) and tokens[at - 1]["tag"] not in (THE, A))


@large_kernel
def read_phrases(tokens: Array, phrases: Array) -> None:
    """Fills in all but `first`, `end` and `is_inverse`. A declared `is_mutual` stays."""
    for place in range(len(phrases)):
        phrase = phrases[place]
        first, end, head, rank, bits = phrase["first"], phrase["end"], phrase["first"], -1, 0
        after_link = False
        for at in range(first, end):
            token = tokens[at]
            bits |= token["roles"]
            own = 0 if token["tag"] in (THE, A) else 1 + int(token["tag"] in PREPOSITIONS)
            if is_content(token):
                own = 3 if token["roles"] & roles.GENERAL else 4 if after_link else 5
                own += int(own == 5 and at + 1 < end and tokens[at + 1]["tag"] in PREPOSITIONS)
            head, rank = (at, own) if own >= rank else (head, rank)
            after_link |= token["tag"] in PREPOSITIONS and rank > 3
        link = end - 1 if end > first and tokens[end - 1]["tag"] in PREPOSITIONS else -1
        lead = first
        while lead < head and (not is_content(tokens[lead]) or tokens[lead]["tag"] == ADVERB):
            lead += 1
        if _leads_as_verb(tokens, lead, link >= 0 or end - first > 2):  # "Won a medal in", "contains".
            head = lead
        # "Release date" and "record label".
        is_compound = link < 0 and (
            is_content(tokens[head + 1])
            or (head > first and is_content(tokens[head - 1]) and tokens[head - 1]["tag"] != ADVERB)
        )
        verbal = is_verb(tokens, head) and (not is_compound or tokens[head]["roles"] & _INFLECTED != 0)
        phrase["head"], phrase["link"], phrase["roles"], phrase["is_verb"] = head, link, bits, verbal
        phrase["is_bare"] = not verbal and link < 0 and is_content(tokens[first])
        is_passive = tokens[head]["roles"] & roles.PAST != 0 and tokens[head - 1]["tag"] == BE
        is_theme = (link >= 0) == verbal or is_passive or tokens[head]["tag"] in PREPOSITIONS
        if not verbal and is_content(tokens[head]):
            is_theme = _is_possessed(tokens, first, head) or (link < 0 and tokens[first]["tag"] != BE)
            is_theme = is_theme != (tokens[head]["roles"] & roles.RECIPIENT != 0)
        phrase["subject_is_theme"] = is_theme != phrase["is_inverse"]
        is_shared = link >= 0 and tokens[link]["roles"] & roles.WITH != 0
        is_shared |= link >= 0 and tokens[link]["roles"] & roles.EQUATES != 0 and bits & roles.RENAMES != 0
        phrase["is_mutual"] |= is_shared or tokens[head]["roles"] & roles.MUTUAL != 0


@kernel
def _number(table: Keyed, key: np.uint64) -> float:
    place = find(table.keys, key)
    return float(table.numbers[place]) if place >= 0 else 0.0


@kernel
def stands_for(table: Table, cues: Cues, word: Block, token: Block) -> float:
    """How well a token of the text can be this word of a relation."""
    if word["spelling"] == token["spelling"]:
        return SAME_WORD
    if (word["roles"] | token["roles"]) & roles.LIGHT:
        is_kin = word["tag"] == token["tag"] == BE or word["roles"] & token["roles"] & roles.HAS != 0
        return SAME_ROOT if is_kin else 0.0
    if word["root"] == token["root"]:
        return SAME_ROOT
    is_alike = (
        word["initial"] == token["initial"] and shared_start(table.letters, word, token) >= _SHARED_LETTERS
    )
    return max(_SAME_START * is_alike, _number(cues.synonyms, chain(word["root"], token["root"])))


@kernel
def may_associate(tokens: Array, places: Block, at: int, head: Block) -> bool:
    """Plain words that lead up to either mention, or closely follow the second, unless they are the head."""
    token = tokens[at]
    is_near = places["left"] - _LEAD <= at < places["left"] or places["right"] - 2 * _LEAD <= at
    is_near = (is_near or at - places["left_end"] in (0, 1)) and at < places["right_end"] + _LEAD
    is_plain = not is_name(token) and not token["roles"] & (roles.NUMERIC | roles.MONTH)
    return bool(is_near and is_plain and token["root"] != head["root"] and token["tag"] not in (THE, A))


@kernel
def association_key(word: Block, token: Block, agrees: bool) -> np.uint64:
    return chain(chain(word["root"], token["root"]), np.uint64(agrees))


@kernel
def association(cues: Cues, word: Block, token: Block, agrees: bool) -> float:
    """The log-odds that the token adds for a relation with this word, in the direction that it has here."""
    return _number(cues.associations, association_key(word, token, agrees))
