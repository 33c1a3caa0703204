"""What became of some records."""

from collections import Counter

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
