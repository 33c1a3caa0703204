"""`--compare-with`: the decisions that differ between two snapshots."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tailsieve.knowledge import Validator
from tailsieve.knowledge.judging.groups import group_of
from tailsieve.knowledge.judging.verdicts import DECISIONS, Verdicts
from tailsieve.schemas.events import Candidate, Decision
from tailsieve.worker.stream.batch import Batch
from tailsieve.worker.stream.pacing import Judge

_MOST_KINDS, _EXAMPLES = 10_000, 3


class Change(NamedTuple):
    """`group` is a relation, or for isA the relation and the class."""

    group: str
    old: Decision
    new: Decision


class Changes:
    """Counts of changes, with a few examples of each. Past 10,000 kinds, new ones count as "other"."""

    def __init__(self) -> None:
        self.compared = 0
        self.counts: Counter[Change] = Counter()
        self.examples: dict[Change, list[str]] = {}

    def note(self, change: Change, count: int, examples: Sequence[str]) -> None:
        if change not in self.counts and len(self.counts) >= _MOST_KINDS:
            change = change._replace(group="other")
        self.counts[change] += count
        self.examples[change] = list(dict.fromkeys([*self.examples.get(change, ()), *examples]))[:_EXAMPLES]

    def add(self, other: "Changes") -> None:
        self.compared += other.compared
        for change, count in other.counts.items():
            self.note(change, count, other.examples[change])


class ComparingJudge:
    """Gives the new snapshot's verdicts, and keeps the old one's decisions until their batch commits."""

    def __init__(self, new: Judge, old: Validator) -> None:
        self.changes = Changes()
        self._new, self._old = new, old
        self._decisions: dict[int, int] = {}  # By the candidate's identity.

    @property
    def snapshot_id(self) -> str:
        return self._new.snapshot_id

    @property
    def text_cost(self) -> int:
        return self._new.text_cost + self._old.text_cost

    def judge_columns(self, candidates: Sequence[Candidate]) -> Verdicts:
        olds = self._old.judge_columns(candidates).outcomes["decision"].tolist()
        self._decisions.update(zip(map(id, candidates), olds, strict=True))
        return self._new.judge_columns(candidates)

    def count(self, batch: Batch) -> None:
        self.changes.compared += len(batch.verdicts)
        for fact, new in zip(
            batch.items.candidates, batch.verdicts.outcomes["decision"].tolist(), strict=True
        ):
            if (old := self._decisions.pop(id(fact))) != new:
                change = Change(group_of(self._old.sense(fact), fact), DECISIONS[old], DECISIONS[new])
                self.changes.note(change, 1, [f"{fact.subject} {fact.relation} {fact.object}"])
