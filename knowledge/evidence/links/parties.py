"""Whether a cue is said of the two mentions, or of someone else."""

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.links.cues import (
    holds_copula,
    is_content,
    is_verb,
    left_is_theme,
)
from tailsieve.knowledge.evidence.links.surroundings import before_phrase
from tailsieve.knowledge.evidence.passages import (
    AND,
    AUXILIARY,
    BE,
    CLOSE,
    COMMA,
    DETERMINER,
    MARK,
    MARKS,
    OF,
    OPEN,
    POSSESSIVE,
    PREPOSITIONS,
    QUOTE,
    THE,
    A,
    is_name,
)
from tailsieve.knowledge.text import roles

_OWNED_WITHIN, _APPOSED_WITHIN = 3, 4  # Tokens up to the cue.


@kernel
def holds_no_action(tokens: Array, first: int, end: int) -> bool:
    """No verb but "be"."""
    for at in range(first, end):
        if is_content(tokens[at]) and not is_name(tokens[at]) and is_verb(tokens, at):
            return False
    return True


@kernel
def _holds_no_verb(tokens: Array, first: int, end: int) -> bool:
    return holds_no_action(tokens, first, end) and not holds_copula(tokens, first, end)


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
        lead = tokens[before_phrase(tokens, start)]
        is_attached = start == first or (lead["tag"] in PREPOSITIONS and _holds_no_verb(tokens, first, start))
        is_attached |= lead["tag"] in (COMMA, AND) and _holds_no_verb(tokens, first, start)
        relative = tokens[at + 1 + int(after["tag"] == COMMA)]
        goes_on = after["tag"] in (BE, POSSESSIVE) or after["roles"] & roles.HAS != 0 or at + 1 == cue
        goes_on |= is_content(after) and is_verb(tokens, at + 1)
        goes_on |= relative["roles"] & roles.RELATIVE != 0 or (
            after["tag"] == COMMA and cue - at <= _APPOSED_WITHIN
        )
        if goes_on and not is_attached and is_name(token):
            return True
    return False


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
        is_part |= tokens[at]["roles"] & roles.DENIES != 0  # A denial is the stance's to find.
        if not (is_part or tag in (THE, A, DETERMINER, QUOTE, AND, POSSESSIVE)):
            break
        at -= 1
    return at


@large_kernel
def check_parties(tokens: Array, phrase: Block, places: Block, left: Block, right: Block, out: Block) -> None:
    """Whether the statement is of a mention's relative, rival or the like, and not of the mention."""
    cue, left_end, right_first = places["cue"], places["left_end"], places["right"]
    is_noun = not is_verb(tokens, cue)
    if cue >= left_end:
        owned = left_end + int(tokens[left_end]["tag"] == POSSESSIVE)
        is_own = is_noun and cue - owned <= _OWNED_WITHIN and _holds_no_verb(tokens, owned, cue)
        for at in range(owned, min(cue, right_first) if is_own else 0):
            is_own &= tokens[at]["tag"] not in MARKS and tokens[at]["tag"] not in PREPOSITIONS
        lead = before_phrase(tokens, places["left"])
        after = tokens[left_end + int(tokens[left_end]["tag"] == COMMA)]
        is_resumed = after["roles"] & roles.RELATIVE != 0 or tokens[left_end]["tag"] in (COMMA, OPEN)
        is_attached = tokens[lead]["tag"] in PREPOSITIONS and is_content(tokens[lead - 1]) and not is_resumed
        is_attached &= tokens[left_end]["tag"] == BE or (is_content(after) and is_verb(tokens, left_end))
        out.other_party = (left.possesses and not is_own) or is_attached
        out.other_subject = _is_about_another(tokens, left_end, min(cue, right_first))
    if cue < right_first:
        lead = before_phrase(tokens, right_first)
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


@kernel
def is_detached(tokens: Array, places: Block, left: Block, right: Block, between: Block) -> bool:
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
