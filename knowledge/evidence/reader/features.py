"""What the reader makes of one triple."""

from typing import NamedTuple

from tailsieve.knowledge.evidence.blocks import as_blocks, block
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.reader.hypotheses import word_triple
from tailsieve.knowledge.evidence.reader.model import EntailmentModel
from tailsieve.knowledge.evidence.reader.premises import Premise, pick_premise

READING = block("entailed", "contradicted", "backward")
"""Log-odds. `backward` is what the other order has over this one, where that is itself entailed."""
_HOPELESS = -2.0  # Log-odds below which the other order is scored only if the wording points to it.
_ENOUGH = 2.0  # Log-odds from which no second wording is tried.
_TURNED_BY, _TURNED_FROM = 2.5, 2.0


class Reading(NamedTuple):
    entailed: float
    contradicted: float
    backward: float
    is_turned: bool
    premise: Premise
    hypothesis: str

    @property
    def features(self) -> tuple[float, float, float]:
        """A `READING` block."""
        return self.entailed, self.contradicted, self.backward


def read_triple(
    model: EntailmentModel,
    checked: Checked,
    item: int,
    subject: str,
    relation: str,
    object: str,
    *,
    is_typed: bool,
) -> Reading:
    premise, hypothesis = (
        pick_premise(checked, item),
        word_triple(checked, item, subject, relation, object, is_typed=is_typed),
    )
    row, (asked, *others) = as_blocks(checked.weighed.features, QUICK)[item], hypothesis.forward()
    odds = model.odds(premise.text, asked)
    for other_form in others if odds.entailed < _ENOUGH else ():
        odds, asked = max((odds, asked), (model.odds(premise.text, other_form), other_form))
    link, phrase = row["link"], checked.phrases[checked.questions[item]["phrases"][0]]
    has_order = not (
        is_typed or phrase["is_mutual"] or row["object"]["is_value"] or row["subject"]["is_value"]
    )
    is_shown = link["agrees"] and link["same_root"] and link["certain"]
    may_turn = (link["reversed"] and link["same_root"]) or (
        odds.entailed > _HOPELESS and row["object"]["is_name"]
    )
    if not has_order or is_shown or not may_turn:
        return Reading(*odds, 0.0, False, premise, asked)
    other = model.odds(premise.text, hypothesis.backward()).entailed
    gain = max(other - max(odds.entailed, _HOPELESS), 0.0) * (other > 0)
    # Extractors use a bare noun in either direction, so its order is no mistake that can be named.
    is_turned = gain >= _TURNED_BY and other >= _TURNED_FROM and not phrase["is_bare"]
    return Reading(*odds, gain, bool(is_turned), premise, asked)
