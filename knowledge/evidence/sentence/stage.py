"""The quick check: the stage that sets a candidate against its own text, whatever its relation."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks, block, feature_names
from tailsieve.knowledge.evidence.interface import Explained, Facts, Features, Findings, Layouts, pick
from tailsieve.knowledge.evidence.links.checking import TextCheck
from tailsieve.knowledge.evidence.links.findings import find_in, spans_of
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.sentence.learnt import LearntWording
from tailsieve.knowledge.evidence.sentence.statements import find_statements
from tailsieve.knowledge.store import Snapshot

# `learnt` is the log-odds from the relation's patterns and wording, where the build learnt any.
TEXT = block(**{name: QUICK[name] for name in QUICK.names or ()}, learnt=np.dtype(np.float32))
TEXT_FEATURES = feature_names(TEXT)
_DOUBTS = {
    "hedged": "It is hedged, supposed, asked or only reported",
    "denied": "It is denied",
    "reversed": "It points the other way",
    "other_subject": "It is said of another name",
    "other_party": "It is said of a relative, a rival or the like",
    "narrowed": "A word such as 'former' narrows it",
    "opposite": "Its preposition says otherwise",
    "other_value": "The object is another kind of value",
}


def _check_ends(own: dict[str, Array], features: Array, rows: Array) -> None:
    """An edge with no name claims only its two ends. Its description may leave one of them implied."""
    best = np.array([features[side]["best"][rows] for side in ("subject", "object")])
    for column in own.values():
        column[rows] = False
    own["stated"][rows] = own["sure"][rows] = (best >= SURE).all(axis=0)
    own["absent"][rows] = (best == 0).all(axis=0)


@dataclass(frozen=True)
class TextStage:
    classifiers: ClassVar[Layouts] = {"text": TEXT}
    text_cost: ClassVar[int] = 2  # Below its time, since each slice has a cost of its own for each relation.
    check: TextCheck
    learnt: LearntWording | None

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self:
        return cls(TextCheck.open(snapshot), LearntWording.open(snapshot))

    def assess(self, facts: Facts, found: Findings) -> None:
        if not len(rows := facts.with_text):
            return
        checked = found.checked = self.check.check(
            pick(facts.subjects, rows), facts.namings, pick(facts.objects, rows), pick(facts.texts, rows)
        )
        own, is_typed = find_in(checked), np.isin(rows, facts.typed, assume_unique=True)
        if is_typed.any():  # A class's name need not be in the text, and only set forms state an isA fact.
            own["stated"][is_typed], own["denied"][is_typed] = find_statements(
                checked, np.flatnonzero(is_typed)
            )
            own["absent"][is_typed] = own["no_subject"][is_typed]
            own["hedged"] &= ~is_typed | (as_blocks(checked.weighed.features, QUICK)["link"]["together"] > 0)
            for name in ("worded", "turned", "silent"):
                own[name] &= ~is_typed
        del own["no_subject"]
        if (is_unnamed := found.is_unnamed[rows]).any():
            _check_ends(own, as_blocks(checked.weighed.features, QUICK), is_unnamed)
        for name, column in own.items():
            getattr(found, name)[rows] = column
        found.by_text[rows], found.spans[rows] = (
            True,
            spans_of(checked, (own["stated"] & ~is_typed) | own["turned"]),
        )
        features = np.column_stack([checked.weighed.features, np.zeros(len(rows), np.float32)])
        if self.learnt and facts.groups:
            as_blocks(features, TEXT)["learnt"] = self.learnt.assess(facts, checked, found)
        found.features["text"] = Features(rows, np.repeat(facts.relations[rows, None], 2, axis=1), features)

    def explain(self, facts: Facts, found: Findings) -> Explained:
        if found.checked is None:
            return {}
        (row,), (places,) = as_blocks(found.checked.weighed.features, QUICK), found.checked.weighed.places
        words, link = found.checked.passages.text, row["link"]
        shown: Explained = {
            "Not in the text": [f"the {side}" for side in ("subject", "object") if not row[side]["best"]]
        }
        shown["Not in the text"] += ["the object's number or date"] * bool(
            row["object"]["values_missing"] and row["object"]["best"]
        )
        if link["together"]:
            left, right = (
                words(places["left"], places["left_end"]),
                words(places["right"], places["right_end"]),
            )
            shown["Subject found as"], shown["Object found as"] = (
                ([left], [right]) if link["subject_first"] else ([right], [left])
            )
            shown["Relation found as"] = (
                [words(places["cue"], places["cue"] + 1)] if places["cue"] >= 0 else []
            )
        return shown | {"Doubts": [doubt for name, doubt in _DOUBTS.items() if link[name]]}
