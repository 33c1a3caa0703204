"""Measures how plainly a sentence links a mention of the subject to a mention of the object."""

import math

import numpy as np

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.evidence.links.cues import (
    SAME_ROOT,
    Cues,
    association,
    holds_copula,
    is_content,
    is_verb,
    left_is_theme,
    link_after,
    may_associate,
    may_be_cue,
    points_alike,
    stands_for,
)
from tailsieve.knowledge.evidence.passages import (
    ADVERB,
    AND,
    AUXILIARY,
    BE,
    CLOSE,
    COMMA,
    DETERMINER,
    END,
    MARK,
    MARKS,
    OF,
    OPEN,
    POSSESSIVE,
    PREPOSITIONS,
    QUOTE,
    THE,
    A,
    Table,
    is_name,
)
from tailsieve.knowledge.text import roles

_EDGES = block("quality", "pronoun", "in_name", "modified", "continued", "governed", "possesses", "leads")
_STRETCH = block(
    "size", "names", "verbs", "nouns", "commas", "clauses", "joins", "links", "values", "copulas"
)
LINK = block(
    "together", "subject_first", "adjacent", "bracketed", "verbatim", "coverage", "cue", "same_root",
    "association", "cue_between", "cue_apart", "agrees", "reversed", "certain", "same_link", "other_link",
    "opposite", "detached", "narrowed", "typed", "to_value", "other_subject", "other_party", "other_value", "hedged", "denied",
    subject=_EDGES, object=_EDGES, between=_STRETCH, far=_STRETCH, near=_STRETCH,
)  # fmt: skip
"""`near` is the stretch from the cue to the mention that it leads to, and `far` that to the other."""
PLACES = np.dtype([(name, int) for name in ("left", "left_end", "right", "right_end", "cue")])
OUTSIDE = 5  # Tokens beyond the mentions in which a cue may stand.
_ENDS = roles.FROM | roles.TO
_SURE_GAIN = 2.0  # The log-odds at which an associated word would be as good as the relation's own.
_FADE, _FAINT, _GENERAL_WEIGHT, _PLACED = 0.04, 0.15, 0.3, 0.8


@large_kernel
def _measure_stretch(tokens: Array, first: int, end: int, out: Block) -> None:
    """What stands in the way, as logarithms of counts. Brackets are passed over."""
    size = names = verbs = nouns = commas = clauses = joins = links = depth = 0
    closers = values = copulas = 0
    for at in range(first, end):
        closers += tokens[at]["tag"] == CLOSE
    for at in range(first, end):
        token, tag = tokens[at], tokens[at]["tag"]
        depth += int(tag == OPEN and closers > 0) - int(tag == CLOSE and depth > 0)
        closers -= tag == CLOSE
        if depth or tag in (QUOTE, CLOSE, THE, A):
            continue
        copulas += tag == BE
        if token["roles"] & (roles.NUMERIC | roles.MONTH):
            values += (
                not tokens[at - 1]["roles"] & (roles.NUMERIC | roles.MONTH) and tokens[at - 1]["tag"] != COMMA
            )
            continue
        size += not (is_name(token) and is_name(tokens[at - 1]))
        if is_name(token):  # A name that only leads on to the next, as in an address, is not in the way.
            after = tokens[at + 1]
            names += not (is_name(after) or (after["tag"] in (COMMA, OF) and is_name(tokens[at + 2])))
        elif is_content(token) and tag != ADVERB:
            verbal = is_verb(tokens, at)
            verbs, nouns = verbs + verbal, nouns + (not verbal)
        commas += tag == COMMA
        clauses += token["roles"] & (roles.RELATIVE | roles.DIVIDES) != 0
        joins += tag == AND
        links += tag in PREPOSITIONS
    out.size, out.names, out.verbs = math.log1p(size), math.log1p(names), math.log1p(verbs)
    out.copulas = math.log1p(copulas)
    out.nouns, out.commas, out.clauses = math.log1p(nouns), math.log1p(commas), math.log1p(clauses)
    out.joins, out.links, out.values = math.log1p(joins), math.log1p(links), math.log1p(values)


@kernel
def _is_free(places: Array, at: int) -> bool:
    """Whether a token is in neither mention, and is not the cue."""
    return not (
        places["left"] <= at < places["left_end"]
        or places["right"] <= at < places["right_end"]
        or at == places["cue"]
    )


@kernel
def _before_phrase(tokens: Array, first: int) -> int:
    """The token before a mention's article and quotation marks."""
    at = first - 1
    while tokens[at]["tag"] in (THE, A, QUOTE):
        at -= 1
    return at


@large_kernel
def _measure_edges(tokens: Array, places: Array, mention: Array, first: int, end: int, out: Block) -> None:
    """Whether a mention is the whole of its phrase, and what that phrase hangs on."""
    before, after, lead = tokens[first - 1], tokens[end], _before_phrase(tokens, first)
    is_open, goes_on = _is_free(places, first - 1), _is_free(places, end)
    is_spare, is_first = roles.TITLE | roles.SUFFIX, first == places["left"]  # It may be a surname.
    out.quality, out.pronoun = mention["quality"], mention["is_pronoun"]
    out.in_name = is_name(tokens[end - 1]) and (
        (goes_on and is_name(after) and not after["roles"] & is_spare)
        or (is_open and is_name(before) and not before["roles"] & (is_spare | roles.NAMELIKE * is_first))
    )
    out.modified = is_open and is_content(before) and not is_verb(tokens, first - 1)
    is_noun = is_content(after) and after["tag"] != ADVERB and not is_verb(tokens, end)
    out.continued = goes_on and (after["tag"] == OF or is_noun)
    out.governed = tokens[lead]["tag"] in PREPOSITIONS
    out.possesses = after["tag"] == POSSESSIVE or (
        tokens[first]["roles"] & roles.OWNS != 0 and end - first == 1
    )
    out.leads = tokens[lead]["tag"] == END


@kernel
def _places_in(tokens: Array, phrase: Array, places: Array, at: int, out: Block) -> bool:
    """ "Lies in" and "is in" state a relation such as `location`, or `country` where the object is one."""
    if not (tokens[phrase["head"]]["roles"] & roles.CONTAINS or (out.typed and phrase["is_bare"])):
        return False
    bits = tokens[at]["roles"]
    return bool(
        bits & roles.LOCATES or (bits & roles.IN and _holds_no_action(tokens, places["left_end"], at))
    )


@kernel
def _holds_no_action(tokens: Array, first: int, end: int) -> bool:
    """No verb but "be"."""
    for at in range(first, end):
        if is_content(tokens[at]) and not is_name(tokens[at]) and is_verb(tokens, at):
            return False
    return True


@large_kernel
def _find_cue(table: Table, cues: Cues, phrase: Array, places: Array, in_order: bool, out: Block) -> None:
    """The token that best stands for the relation's head. `in_order`: the subject is the left mention."""
    tokens, head = table.tokens, table.tokens[phrase["head"]]
    left, left_end, right, right_end = (
        places["left"],
        places["left_end"],
        places["right"],
        places["right_end"],
    )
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
def _cover(table: Table, cues: Cues, phrase: Array, places: Array, in_order: bool, out: Block) -> None:
    """How much of the rest of the relation's name the sentence has, and whether it has it word for word."""
    tokens, total, found = table.tokens, 0.0, 0.0
    opening, closing = tokens[places["left"]]["opening"], tokens[places["right_end"] - 1]["closing"]
    for place in range(phrase["first"], phrase["end"]):
        word = tokens[place]
        if is_content(word) or place == phrase["head"]:
            best = float(out.cue) if place == phrase["head"] else 0.0
            for at in range(
                max(opening, places["left"] - 4 * OUTSIDE), min(closing, places["right_end"] + 4 * OUTSIDE)
            ):
                best = max(
                    best, stands_for(table, cues, word, tokens[at]) if place != phrase["head"] else 0.0
                )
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


@kernel
def _is_about_another(tokens: Array, first: int, cue: int) -> bool:
    """Whether another name, between the left mention and the cue, is what the cue is said of."""
    in_aside = False
    for at in range(first, cue):
        token, after = tokens[at], tokens[at + 1]
        in_aside = token["tag"] == OPEN or (in_aside and token["tag"] != CLOSE)
        is_last = (
            (is_name(token) or token["roles"] & roles.REFERS != 0) and not is_name(after) and not in_aside
        )
        if not is_last:
            continue
        start = at
        while start > first and is_name(tokens[start - 1]):
            start -= 1
        lead = tokens[_before_phrase(tokens, start)]
        is_attached = start == first or (lead["tag"] in PREPOSITIONS and _holds_no_verb(tokens, first, start))
        is_attached |= lead["tag"] in (COMMA, AND) and _holds_no_verb(tokens, first, start)
        relative = tokens[at + 1 + int(after["tag"] == COMMA)]
        goes_on = after["tag"] in (BE, POSSESSIVE) or after["roles"] & roles.HAS != 0 or at + 1 == cue
        goes_on |= is_content(after) and is_verb(tokens, at + 1)
        goes_on |= relative["roles"] & roles.RELATIVE != 0 or (after["tag"] == COMMA and cue - at <= 4)
        if goes_on and not is_attached and is_name(token):
            return True
    return False


@kernel
def _holds_no_verb(tokens: Array, first: int, end: int) -> bool:
    return _holds_no_action(tokens, first, end) and not holds_copula(tokens, first, end)


@kernel
def _noun_phrase_lead(tokens: Array, first: int, noun: int) -> int:
    """The token before the phrase that a noun heads, or before the nouns that it is listed with."""
    at = noun - 1
    while at >= first and not tokens[at]["roles"] & roles.EQUATES:
        tag, is_modifier = (
            tokens[at]["tag"],
            tokens[at + 1]["roles"] & roles.HYPHENED or tokens[at - 1]["tag"] in (THE, A),
        )
        is_part = is_content(tokens[at]) and (is_modifier or is_name(tokens[at]) or not is_verb(tokens, at))
        if not (is_part or tag in (THE, A, DETERMINER, QUOTE, AND, POSSESSIVE)):
            break
        at -= 1
    return at


@large_kernel
def _check_parties(
    tokens: Array, phrase: Array, places: Array, left: Block, right: Block, out: Block
) -> None:
    """Whether the statement is of a mention's relative, rival or the like, and not of the mention."""
    cue, left_end, right_first = places["cue"], places["left_end"], places["right"]
    is_noun = not is_verb(tokens, cue)
    if cue >= left_end:
        owned = left_end + int(tokens[left_end]["tag"] == POSSESSIVE)
        is_own = is_noun and cue - owned <= 3 and _holds_no_verb(tokens, owned, cue)
        for at in range(owned, min(cue, right_first) if is_own else 0):
            is_own &= tokens[at]["tag"] not in MARKS and tokens[at]["tag"] not in PREPOSITIONS
        lead = _before_phrase(tokens, places["left"])
        after = tokens[left_end + int(tokens[left_end]["tag"] == COMMA)]
        is_resumed = after["roles"] & roles.RELATIVE != 0 or tokens[left_end]["tag"] in (COMMA, OPEN)
        is_attached = tokens[lead]["tag"] in PREPOSITIONS and is_content(tokens[lead - 1]) and not is_resumed
        is_attached &= tokens[left_end]["tag"] == BE or (is_content(after) and is_verb(tokens, left_end))
        out.other_party = (left.possesses and not is_own) or is_attached
        out.other_subject = _is_about_another(tokens, left_end, min(cue, right_first))
    if cue < right_first:
        lead = _before_phrase(tokens, right_first)
        is_remote = tokens[lead]["tag"] == OF and lead - 1 > cue and lead - 1 >= left_end
        is_remote &= is_content(tokens[lead - 1]) and not is_name(tokens[lead - 1])
        is_remote &= not tokens[lead - 1]["roles"] & roles.GENERAL
        is_remote &= tokens[lead - 1]["spelling"] != tokens[phrase["end"] - 2]["spelling"]
        out.other_party = max(out.other_party, right.possesses or is_remote)
    if (
        left_end <= cue < right_first
        and is_noun
        and is_content(tokens[cue])
        and not left_is_theme(tokens, places, cue)
    ):
        # "Ada is the CEO of Zentrix" makes her that. "Ada met the CEO of Zentrix" does not.
        lead = _noun_phrase_lead(tokens, left_end, cue)
        is_equated = lead < left_end or tokens[lead]["tag"] in (BE, AUXILIARY, COMMA, OPEN, MARK)
        is_equated |= (
            tokens[lead]["roles"] & roles.EQUATES != 0 or tokens[lead - 1]["roles"] & roles.NUMERIC != 0
        )
        # In "from the region of Kent", Kent is the region.
        is_apposed = (
            phrase["is_bare"] and not tokens[cue]["roles"] & roles.AGENT and tokens[cue + 1]["tag"] == OF
        )
        if not is_equated and is_apposed and not out.agrees:
            out.agrees, out.reversed = 1, 0
        elif not is_equated:
            out.other_party = 1


@large_kernel
def _read_cue(tokens: Array, phrase: Array, places: Array, out: Block) -> None:
    """What the words beside the cue make of it."""
    cue, head = places["cue"], tokens[phrase["head"]]
    token, verbal = tokens[cue], is_verb(tokens, cue)
    led = places["left"] if cue < places["left"] else places["right"]
    link = link_after(tokens, cue - int(token["tag"] in PREPOSITIONS), led)
    if verbal and link < 0 and cue < places["left"]:  # "Founded Zentrix in 1976".
        link = link_after(tokens, places["left_end"] - 1, places["right"])
    elif verbal and cue >= places["right_end"]:  # "In 1976 Zentrix was founded".
        lead = _before_phrase(tokens, places["left"])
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
    out.narrowed = (tokens[cue - 1]["roles"] | tokens[max(cue - 2, 0)]["roles"]) & ~phrase[
        "roles"
    ] & roles.NARROWS != 0


@kernel
def _is_detached(tokens: Array, places: Array, left: Block, right: Block, between: Block) -> bool:
    """A cue outside two mentions may be of a third party: "Ada is part of Kent, England"."""
    cue = places["cue"]
    if cue > places["left"]:  # "Kent, where Ada was born", "In 1976 Ada left", "has 20 employees".
        is_tied = between.clauses + between.copulas + between.joins + left.governed + right.possesses > 0
        return not (is_tied or (cue == places["right_end"] and not is_verb(tokens, cue)))
    if not is_verb(tokens, cue):  # "The CEO of Zentrix is Ada", "its CEO Ada of Zentrix".
        return bool(
            between.copulas == 0 and left.governed > 0 and tokens[places["right_end"]]["tag"] != COMMA
        )
    opens = cue - tokens[cue]["opening"] <= 1  # "Born in Kent, Ada", "founded Zentrix in 1976".
    return not opens and bool(left.governed or between.links == 0)


@large_kernel
def measure_link(
    table: Table, cues: Cues, phrase: Array, subject: Array, object: Array, places: Array, out: Block
) -> None:
    """The mentions are in one sentence, and do not overlap. `out` starts blank, but for `typed` and `to_value`."""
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
    _measure_edges(tokens, places, left, places["left"], left_end, own)
    _measure_edges(tokens, places, right, right_first, places["right_end"], other)
    _measure_stretch(tokens, left_end, right_first, out.between)
    depth = 0
    for at in range(left_end, right_first):
        depth += int(tokens[at]["tag"] == OPEN) - int(tokens[at]["tag"] == CLOSE)
    out.bracketed = depth > 0 and tokens[left_end]["tag"] == OPEN
    cue = places["cue"]
    if cue < 0:
        return
    _read_cue(tokens, phrase, places, out)
    _check_parties(tokens, phrase, places, own, other, out)
    if not out.cue_between and _is_detached(tokens, places, own, other, out.between):
        out.detached, out.agrees, out.reversed = 1, 0, 0
    if cue < places["left"]:
        near, far = (cue + 1, places["left"]), (left_end, right_first)
    elif cue < right_first:
        near, far = (cue + 1, right_first), (left_end, cue)
    else:
        near, far = (places["right_end"], cue), (left_end, right_first)
    _measure_stretch(tokens, near[0], near[1], out.near)
    _measure_stretch(tokens, far[0], far[1], out.far)
