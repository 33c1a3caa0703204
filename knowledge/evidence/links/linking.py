"""Measures how plainly a sentence links a mention of the subject to a mention of the object."""

import math

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.evidence.links.cues import (
    SAME_ROOT,
    Cues,
    association,
    is_content,
    is_verb,
    link_after,
    may_associate,
    may_be_cue,
    points_alike,
    stands_for,
)
from tailsieve.knowledge.evidence.links.parties import check_parties, holds_no_action, is_detached
from tailsieve.knowledge.evidence.links.surroundings import (
    EDGES,
    STRETCH,
    before_phrase,
    measure_edges,
    measure_stretch,
)
from tailsieve.knowledge.evidence.passages import (
    BE,
    COMMA,
    MARKS,
    OF,
    PREPOSITIONS,
    QUOTE,
    Table,
)
from tailsieve.knowledge.text import roles

LINK = block(
    "together", "subject_first", "adjacent", "verbatim", "coverage", "cue", "same_root",
    "association", "cue_between", "cue_apart", "agrees", "reversed", "certain", "same_link", "other_link",
    "opposite", "detached", "narrowed", "typed", "to_value", "other_subject", "other_party",
    "other_value", "hedged", "denied",
    subject=EDGES, object=EDGES, between=STRETCH, far=STRETCH, near=STRETCH,
)  # fmt: skip
"""`near` is the stretch from the cue to the mention that it leads to, and `far` that to the other."""
PLACES = np.dtype([(name, int) for name in ("left", "left_end", "right", "right_end", "cue")])
OUTSIDE = 5  # Tokens beyond the mentions in which a cue may stand.
_COVER_REACH = 20  # The same, for the other words of the relation's name.
_ENDS = roles.FROM | roles.TO
_SURE_GAIN = 2.0  # The log-odds at which an associated word would be as good as the relation's own.
_FADE, _FAINT, _GENERAL_WEIGHT, _PLACED = 0.04, 0.15, 0.3, 0.8


@kernel
def _places_in(tokens: Array, phrase: Block, places: Block, at: int, out: Block) -> bool:
    """ "Lies in" and "is in" state a relation such as `location`, or `country` where the object is one."""
    if not (tokens[phrase["head"]]["roles"] & roles.CONTAINS or (out.typed and phrase["is_bare"])):
        return False
    bits = tokens[at]["roles"]
    return bool(bits & roles.LOCATES or (bits & roles.IN and holds_no_action(tokens, places["left_end"], at)))


@large_kernel
def _find_cue(table: Table, cues: Cues, phrase: Block, places: Block, in_order: bool, out: Block) -> None:
    """The token that best stands for the relation's head. `in_order`: the subject is the left mention."""
    tokens, head = table.tokens, table.tokens[phrase["head"]]
    left, left_end = places["left"], places["left_end"]
    right, right_end = places["right"], places["right_end"]
    best, places["cue"] = _FAINT, -1
    for at in range(max(left - OUTSIDE, 0), right_end + OUTSIDE):
        if not may_be_cue(tokens, places, at):
            continue
        token, is_between = tokens[at], left_end <= at < right
        agrees = points_alike(tokens, phrase, places, in_order, at)
        own, fitted = stands_for(table, cues, head, token), 0.0
        if may_associate(tokens, places, at, head):
            gain = association(cues, head, token, agrees)
            out.association += gain
            fitted = min(gain / _SURE_GAIN, _PLACED)
        if is_between and in_order != phrase["is_inverse"] and _places_in(tokens, phrase, places, at, out):
            own, agrees = max(own, _PLACED), True
        gap = min(at - left_end, right - at - 1) if is_between else max(left - at, at - right_end + 1)
        merit = max(own, fitted) / (1 + _FADE * gap) - _FADE * (not agrees) - _FADE * (not is_between)
        if merit > best:
            best, places["cue"] = merit, at
            out.cue, out.same_root, out.cue_between = max(own, fitted), own >= SAME_ROOT, is_between
            out.cue_apart = math.log1p(gap)
            out.agrees = agrees or phrase["is_mutual"] or (fitted > own and own < SAME_ROOT)


@large_kernel
def _cover(table: Table, cues: Cues, phrase: Block, places: Block, in_order: bool, out: Block) -> None:
    """How much of the rest of the relation's name the sentence has, and whether it has it word for word."""
    tokens, total, found = table.tokens, 0.0, 0.0
    opening = max(tokens[places["left"]]["opening"], places["left"] - _COVER_REACH)
    closing = min(tokens[places["right_end"] - 1]["closing"], places["right_end"] + _COVER_REACH)
    for place in range(phrase["first"], phrase["end"]):
        word = tokens[place]
        if is_content(word) or place == phrase["head"]:
            best = float(out.cue) if place == phrase["head"] else 0.0
            for at in range(opening, closing if place != phrase["head"] else 0):
                best = max(best, stands_for(table, cues, word, tokens[at]))
            weight = _GENERAL_WEIGHT if word["roles"] & roles.GENERAL else 1.0
            total, found = total + weight, found + weight * best
    out.coverage = found / max(total, 1e-9)
    size = phrase["end"] - phrase["first"]
    for start in range(
        places["left_end"], places["right"] - size + 1 if in_order != phrase["is_inverse"] else 0
    ):
        same = 0
        while same < size and tokens[start + same]["spelling"] == tokens[phrase["first"] + same]["spelling"]:
            same += 1
        is_turned = phrase["link"] < 0 and tokens[start + size]["tag"] in PREPOSITIONS
        out.verbatim = max(out.verbatim, same == size and not is_turned)


@large_kernel
def _read_cue(tokens: Array, phrase: Block, places: Block, out: Block) -> None:
    """What the words beside the cue make of it."""
    cue, head = places["cue"], tokens[phrase["head"]]
    token, verbal = tokens[cue], is_verb(tokens, cue)
    led = places["left"] if cue < places["left"] else places["right"]
    link = link_after(tokens, cue - int(token["tag"] in PREPOSITIONS), led)
    if verbal and link < 0 and cue < places["left"]:  # "Founded Zentrix in 1976".
        link = link_after(tokens, places["left_end"] - 1, places["right"])
    elif verbal and cue >= places["right_end"]:  # "In 1976 Zentrix was founded".
        lead = before_phrase(tokens, places["left"])
        link = (
            lead
            if tokens[lead]["tag"] in PREPOSITIONS
            else link_after(tokens, places["left_end"] - 1, places["right"])
        )
    own_bits = tokens[phrase["link"]]["roles"] if phrase["link"] >= 0 else 0
    bits = tokens[link]["roles"] if link >= 0 else 0
    out.same_link = (
        link >= 0 and phrase["link"] >= 0 and tokens[link]["spelling"] == tokens[phrase["link"]]["spelling"]
    )
    is_voiced = (link < 0 or bits & roles.BY != 0) and (phrase["link"] < 0 or own_bits & roles.BY != 0)
    are_verbs = verbal and phrase["is_verb"]
    is_kin = bits & roles.IN != 0 and own_bits & roles.PLACES != 0 and tokens[phrase["link"]]["length"] <= 3
    out.opposite = (bits ^ own_bits) & roles.OPPOSES != 0 or (bits & roles.OPPOSES != 0 and not out.same_link)
    out.opposite = max(out.opposite, are_verbs and (bits | own_bits) & _ENDS == _ENDS and not out.same_link)
    out.other_link = out.opposite > 0 or (
        are_verbs and out.same_root > 0 and not (out.same_link or is_voiced or is_kin)
    )
    is_agent = (token["roles"] if phrase["is_verb"] else head["roles"]) & roles.AGENT != 0
    if are_verbs or not is_content(head):
        # "Was given a prize" has a passive with no agent, and "said Ada" a subject after its verb.
        is_odd = link < 0 and tokens[cue - 1]["tag"] in (BE, COMMA, QUOTE)
        is_odd |= phrase["link"] < 0 and tokens[phrase["head"] - 1]["tag"] == BE
        out.certain = out.same_link or (is_voiced and are_verbs and not is_odd)
    else:
        is_of = (link < 0 or tokens[link]["tag"] == OF or out.same_link or verbal) and not phrase["is_bare"]
        out.certain = is_of and (verbal == phrase["is_verb"] or is_agent)
    out.certain *= out.same_root * is_content(head)
    out.agrees = max(out.agrees, out.verbatim)
    out.reversed = not out.agrees
    modifiers = tokens[cue - 1]["roles"] | tokens[cue - 2]["roles"]
    out.narrowed = modifiers & ~phrase["roles"] & roles.NARROWS != 0


@large_kernel
def measure_link(
    table: Table, cues: Cues, phrase: Block, subject: Block, object: Block, places: Block, out: Block
) -> None:
    """The mentions lie apart, in one sentence. `out` starts blank, but for `typed` and `to_value`."""
    tokens, in_order = table.tokens, subject["first"] < object["first"]
    left, right = (subject, object) if in_order else (object, subject)
    places["left"], places["right"], places["right_end"] = left["first"], right["first"], right["reach"]
    places["left_end"] = left["reach"] if left["reach"] <= right["first"] else left["end"]
    left_end, right_first = places["left_end"], places["right"]
    out.together, out.subject_first = 1, in_order
    out.adjacent = right_first - left_end <= int(tokens[left_end]["tag"] in MARKS)
    _find_cue(table, cues, phrase, places, in_order, out)
    _cover(table, cues, phrase, places, in_order, out)
    own, other = (out.subject, out.object) if in_order else (out.object, out.subject)
    measure_edges(tokens, places, left, places["left"], left_end, own)
    measure_edges(tokens, places, right, right_first, places["right_end"], other)
    measure_stretch(tokens, left_end, right_first, out.between)
    cue = places["cue"]
    if cue < 0:
        return
    _read_cue(tokens, phrase, places, out)
    check_parties(tokens, phrase, places, own, other, out)
    if not out.cue_between and is_detached(tokens, places, own, other, out.between):
        out.detached, out.agrees, out.reversed = 1, 0, 0
    if cue < places["left"]:
        near, far = (cue + 1, places["left"]), (left_end, right_first)
    elif cue < right_first:
        near, far = (cue + 1, right_first), (left_end, cue)
    else:
        near, far = (places["right_end"], cue), (left_end, right_first)
    measure_stretch(tokens, near[0], near[1], out.near)
    measure_stretch(tokens, far[0], far[1], out.far)
