"""`--compare-with`: the decisions that differ between two snapshots."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tailsieve.knowledge import Validator
from tailsieve.knowledge.relations.catalogue import Sense, Special
from tailsieve.knowledge.text.keys import regular_singular
from tailsieve.schemas.events import Candidate, Decision, Verdict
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
        self._decisions: dict[int, Decision] = {}  # By the new verdict's identity.

    @property
    def snapshot_id(self) -> str:
        return self._new.snapshot_id

    def judge(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        verdicts = self._new.judge(candidates)
        olds = [verdict.decision for verdict in self._old.judge(candidates)]
        self._decisions.update(zip(map(id, verdicts), olds, strict=True))
        return verdicts

    def count(self, batch: Batch) -> None:
        olds = [self._decisions.pop(id(verdict)) for verdict in batch.verdicts]
        self.changes.compared += len(olds)
        for fact, new, old in zip(batch.items.candidates, batch.verdicts, olds, strict=True):
            if new.decision != old:
                sense = self._old.sense(fact)
                group = sense.relation.name if isinstance(sense, Sense) else fact.relation
                group = f"isA {regular_singular(fact.object.lower())}" if sense is Special.ISA else group
                example = f"{fact.subject} {fact.relation} {fact.object}"
                self.changes.note(Change(group, old, new.decision), 1, [example])
