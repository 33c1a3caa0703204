"""What stands beside a mention, and what stands between two things."""

import math

from tailsieve.knowledge.compiled import Array, kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block, block
from tailsieve.knowledge.evidence.links.cues import (
    is_content,
    is_verb,
)
from tailsieve.knowledge.evidence.passages import (
    ADVERB,
    AND,
    BE,
    CLOSE,
    COMMA,
    END,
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

EDGES = block("quality", "pronoun", "in_name", "modified", "continued", "governed", "possesses", "leads")
STRETCH = block("size", "names", "verbs", "nouns", "commas", "clauses", "joins", "links", "values", "copulas")


@large_kernel
def measure_stretch(tokens: Array, first: int, end: int, out: Block) -> None:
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
def _is_free(places: Block, at: int) -> bool:
    """Whether a token is in neither mention, and is not the cue."""
    return not (
        places["left"] <= at < places["left_end"]
        or places["right"] <= at < places["right_end"]
        or at == places["cue"]
    )


@kernel
def before_phrase(tokens: Array, first: int) -> int:
    """The token before a mention's article and quotation marks."""
    at = first - 1
    while tokens[at]["tag"] in (THE, A, QUOTE):
        at -= 1
    return at


@large_kernel
def measure_edges(tokens: Array, places: Block, mention: Block, first: int, end: int, out: Block) -> None:
    """Whether a mention is the whole of its phrase, and what that phrase hangs on."""
    before, after, lead = tokens[first - 1], tokens[end], before_phrase(tokens, first)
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
