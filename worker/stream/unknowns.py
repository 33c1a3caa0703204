"""The relations and classes that candidates use and a snapshot lacks."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from tailsieve.knowledge.relations.catalogue import name_words
from tailsieve.knowledge.scoring.claims import claimed
from tailsieve.knowledge.text.keys import regular_singular
from tailsieve.schemas.events import Candidate, Verdict

MOST_NAMES = 100_000


class Unknown(Struct):
    """A name as it was first spelt, and the first fact that used it."""

    name: str
    count: int
    example: str


class Ranking:
    """Counts names, whatever their spelling. Past `MOST_NAMES`, the rarer half is forgotten."""

    def __init__(self) -> None:
        self.total, self.exact = 0, True
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, tuple[str, str]] = {}

    def add(self, name: str, fact: Candidate) -> None:
        words = name_words(name)
        key = "".join(map(regular_singular, words[1:] if words[:1] in (["a"], ["an"], ["the"]) else words))
        if key not in self._counts:
            if len(self._counts) >= MOST_NAMES:
                self._counts, self.exact = Counter(dict(self._counts.most_common(MOST_NAMES // 2))), False
                self._firsts = {kept: self._firsts[kept] for kept in self._counts}
            self._firsts[key] = name, f"{fact.subject} | {fact.relation} | {fact.object}"[:200]
        self._counts[key] += 1
        self.total += 1

    def commonest(self, limit: int) -> list[Unknown]:
        firsts = self._firsts
        return [
            Unknown(firsts[key][0], count, firsts[key][1]) for key, count in self._counts.most_common(limit)
        ]


class Unknowns:
    def __init__(self) -> None:
        self.candidates = self.unreadable = 0
        self.relations, self.classes = Ranking(), Ranking()

    def add(self, candidates: Sequence[Candidate], verdicts: Sequence[Verdict]) -> None:
        """The classes are the objects of isA, and the extractor's own types."""
        self.candidates += len(candidates)
        for candidate, verdict in zip(candidates, verdicts, strict=True):
            if verdict.reason == "unknown_relation":
                self.relations.add(candidate.relation, candidate)
            elif verdict.reason == "unknown_class":
                self.classes.add(candidate.object, candidate)
            for side, fact in claimed(candidate).items():
                if getattr(verdict.claims, side).reason == "unknown_class":
                    self.classes.add(fact.object, fact)
