"""How much of a triple one sentence has, in any form and order."""

import math

from tailsieve.knowledge.compiled import kernel, large_kernel
from tailsieve.knowledge.evidence.blocks import Block
from tailsieve.knowledge.evidence.links.cues import Cues, is_content, stands_for
from tailsieve.knowledge.evidence.passages import OPEN, Table

FARTHEST = 80  # Tokens. What lies farther apart is not read together.


@kernel
def _count_here(
    table: Table, cues: Cues, first: int, end: int, opening: int, closing: int
) -> tuple[float, int]:
    """How many of some words a sentence has, in any form and order; and how many words they are."""
    tokens, found, count = table.tokens, 0.0, 0
    for place in range(first, end):
        if tokens[place]["tag"] == OPEN and count:
            break
        if is_content(tokens[place]):
            best = 0.0
            for at in range(opening, closing):
                if tokens[at]["root"] == tokens[place]["root"]:
                    best = 1.0
                    break
            for at in range(opening, opening if best else closing):
                best = max(best, stands_for(table, cues, tokens[place], tokens[at]))
            found, count = found + best, count + 1
    return found, count


@large_kernel
def count_words(table: Table, cues: Cues, question: Block, phrase: Block, places: Block, row: Block) -> None:
    """How much of the whole triple stands in the sentence of its link."""
    opening = closing = 0
    if places["left"] >= 0:
        opening = max(table.tokens[places["left"]]["opening"], places["left"] - FARTHEST)
        closing = min(table.tokens[places["right_end"] - 1]["closing"], places["right_end"] + FARTHEST)
    found, count = _count_here(table, cues, phrase["first"], phrase["end"], opening, closing)
    row.relation_here = max(found / count if count else 1.0, row.link.coverage)
    row.is_light = count == 0
    found, missing = count * row.relation_here, count * (1 - row.relation_here)
    for span, argument, edges in (
        (question["subject"], row.subject, row.link.subject),
        (question["object"], row.object, row.link.object),
    ):
        own, count = _count_here(table, cues, span[0], span[1], opening, closing)
        argument.here = max(own / max(count, 1), edges.quality)
        if not argument.is_name:  # The words of a name come together, so they count as one.
            found, missing = found + count * argument.here - 1, missing + count * (1 - argument.here)
    row.all_here = min(row.relation_here, row.subject.here, row.object.here)
    row.words_here, row.words_missing = math.log1p(max(found, 0.0)), math.log1p(missing)
