"""What became of some records."""

from collections import Counter

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.verdicts import DECISIONS, REASONS
from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.events import Decision, Reason
from tailsieve.worker.settings import Channel

CHANNEL_OF: dict[Decision, Channel] = {"accept": "accepted", "reject": "rejected", "abstain": "abstained"}


class Tally:
    def __init__(self) -> None:
        self.records = 0
        self.tombstones = 0
        self.verdicts: Counter[tuple[Decision, Reason]] = Counter()
        self.dead_letters: Counter[Cause] = Counter()

    def count_verdicts(self, outcomes: Array) -> None:
        counts = np.bincount(outcomes["decision"].astype(np.int64) * len(REASONS) + outcomes["reason"])
        for code in np.flatnonzero(counts).tolist():
            self.verdicts[DECISIONS[code // len(REASONS)], REASONS[code % len(REASONS)]] += int(counts[code])

    def add(self, other: "Tally") -> None:
        self.records += other.records
        self.tombstones += other.tombstones
        self.verdicts.update(other.verdicts)
        self.dead_letters.update(other.dead_letters)

    def describe(self) -> str:
        decisions = Counter(dict.fromkeys(CHANNEL_OF, 0))
        for (decision, _), count in self.verdicts.items():
            decisions[decision] += count
        counts = [f"{count:,} {CHANNEL_OF[decision]}" for decision, count in decisions.items()]
        return f"{', '.join(counts)}, {self.dead_letters.total():,} dead-lettered"
