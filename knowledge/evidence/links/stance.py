"""Whether a sentence asserts what it says of two mentions, or denies, supposes, asks or only reports it."""

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.passages import (
    AND,
    AUXILIARY,
    BE,
    CLOSE,
    COMMA,
    END,
    MARKS,
    OPEN,
    QUOTE,
    THE,
    A,
    is_name,
)
from tailsieve.knowledge.text import roles

_REACH = 4  # Tokens before a clause, from which "perhaps" or "it may be that" still governs it.
_LONGEST_RETRACTION = 12  # Tokens, of a sentence that takes back the one before.


@kernel
def _plays(token: Block, bits: int) -> bool:
    """A capital within a sentence makes a name or a month of the word."""
    is_proper = token["roles"] & (roles.CAPITALISED | roles.OPENS | roles.ACRONYM) == roles.CAPITALISED
    return bool(token["roles"] & bits and not is_proper)


@kernel
def _aside_start(tokens: Array, at: int, floor: int) -> int:
    """Where the aside that ends at this comma or bracket starts, or else `at`."""
    closer = tokens[at]["tag"]
    for start in range(at - 1, floor - 1, -1):
        tag, is_relative = tokens[start]["tag"], tokens[start + 1]["roles"] & roles.RELATIVE
        if (closer == CLOSE and tag == OPEN) or (closer == tag == COMMA and is_relative):
            return start
    return at


@kernel
def _takes_clause(tokens: Array, at: int, first: int) -> bool:
    """ "Claims that" and "is believed to" do, but "claimed the prize" does not."""
    after = tokens[at + 1]
    is_phrase = at + 1 < first and after["tag"] in (THE, A) and at + 3 < first
    return not is_phrase and bool(
        after["roles"]
        & (roles.THAT | roles.TO | roles.PROGRESSIVE | roles.REFERS | roles.SUPPOSES | roles.RELATIVE)
        or at + 1 <= first <= at + 2
        or (is_name(after) and tokens[at]["roles"] & (roles.PAST | roles.ENDS_IN_S))
        or (after["tag"] == COMMA and at < first)
    )


@large_kernel
def _is_withheld(tokens: Array, first: int, last: int, skipped: Array, excused: int) -> bool:
    opening = tokens[first]["opening"]
    at, clause, floor = last - 1, first, first  # `clause` is where the finite clause of the last part starts.
    while at >= opening:
        token, after = tokens[at], tokens[at + 1]
        if token["tag"] in (COMMA, CLOSE) and at > first:
            at = _aside_start(tokens, at, floor)
        elif not skipped[0] <= at < skipped[1]:
            if token["roles"] & roles.DIVIDES and at < first:
                break
            if clause == first < at and token["roles"] & (roles.DIVIDES | roles.FINITE):
                clause = at
            is_close, in_clause = at + _REACH >= clause, at >= clause
            bits = roles.SUPPOSES | roles.DOUBTS * (is_close or token["roles"] & roles.OPENS != 0)
            bits |= roles.MODAL * (is_close and tokens[at - 1]["tag"] not in (THE, A))
            bits |= roles.INTENDS * (in_clause and after["roles"] & (roles.TO | roles.PROGRESSIVE) != 0)
            bits |= roles.NEARLY * (in_clause and after["roles"] & (roles.PAST | roles.HAS) != 0)
            bits |= roles.REPORTS * _takes_clause(tokens, at, first)
            if _plays(token, bits & ~excused):
                return True
        at -= 1
    return bool(
        opening + 1 == first and tokens[opening]["roles"] & roles.INVERTS
    )  # "Had she been born there".


@large_kernel
def _is_withdrawn(tokens: Array, end: int, stop: int, excused: int) -> bool:
    """By what follows: a condition, an afterthought or a retraction."""
    closing, in_clause = tokens[end - 1]["closing"], True
    last = closing
    if closing + 1 < stop and tokens[closing + 1]["closing"] - closing <= _LONGEST_RETRACTION:
        lead = tokens[closing + 1]
        last = (
            lead["closing"] if lead["roles"] & roles.LIGHT and not is_name(tokens[closing + 2]) else closing
        )
    for at in range(end, last):
        token, after = tokens[at], tokens[at + 1]
        in_clause &= (
            at < closing and not token["roles"] & (roles.DIVIDES | roles.RELATIVE) and token["tag"] != AND
        )
        is_final = (
            after["tag"] in (END, COMMA, CLOSE, QUOTE) or after["roles"] & (roles.BY | roles.REFERS) != 0
        )
        is_final |= after["roles"] & roles.LIGHT != 0 and tokens[min(at + 2, last)]["tag"] == END
        is_aside = tokens[at - 1]["tag"] in (COMMA, OPEN) and after["tag"] in MARKS
        bits = (
            roles.SUPPOSES * (in_clause and at - end < 6) | roles.DISOWNS * is_final | roles.DOUBTS * is_aside
        )
        is_source = (
            tokens[at - 1]["roles"] | tokens[at - 2]["roles"]
        ) & roles.TO != 0  # "According to a rumour".
        bits |= roles.REPORTS * (in_clause and is_final and is_source)
        if _plays(token, bits & ~excused):
            return True
    return False


@kernel
def is_hedged(
    tokens: Array, first: int, last: int, end: int, stop: int, skipped: Array, excused: int
) -> bool:
    """The statement starts at `first`, has its last part at `last`, and ends before `end`.

    `skipped` is a mention within it. `excused` has the roles of the triple's own words, as in "may cause".
    """
    asks = tokens[tokens[end - 1]["closing"]]["roles"] & roles.ASKS != 0
    return (
        asks
        or _is_withheld(tokens, first, last, skipped, excused)
        or _is_withdrawn(tokens, end, stop, excused)
    )


@kernel
def _is_negated(tokens: Array, first: int, end: int) -> bool:
    """Whether the clause that runs up to `end` has a negation."""
    for at in range(end - 1, first - 1, -1):
        token, after = tokens[at], tokens[at + 1]
        if token["tag"] in (COMMA, OPEN, CLOSE, AND) or token["roles"] & (roles.DIVIDES | roles.LIMITS):
            break
        if token["roles"] & roles.RELATIVE and at < end - 1:
            break
        is_negation = _plays(token, roles.DENIES) and not after["roles"] & (roles.NUMERIC | roles.HYPHENED)
        if is_negation or (_plays(token, roles.FAILS) and after["roles"] & roles.TO):
            return True
    return False


@large_kernel
def is_denied(tokens: Array, first: int, cue: int, last: int, skipped: Array) -> bool:
    """Whether the statement's cue or its last part is negated, or the whole is: "it is not true that"."""
    floor, before = skipped[1] if skipped[1] <= last else first, tokens[first - 1]
    is_reported = before["roles"] & (roles.THAT | roles.DENIES) or before["tag"] in (BE, AUXILIARY)
    return bool(
        _is_negated(tokens, floor, last)
        or _is_negated(tokens, floor if cue >= floor else before["opening"], cue)
        or (is_reported and _is_negated(tokens, before["opening"], first))
    )
