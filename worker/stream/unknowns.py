"""The relations and classes that candidates use and a snapshot lacks."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress

import numpy as np
from msgspec import Struct

from tailsieve.knowledge.judging.groups import plain_name
from tailsieve.knowledge.judging.validator import claimed_types
from tailsieve.knowledge.judging.verdicts import REASONS, Verdicts
from tailsieve.schemas.events import Candidate

MOST_NAMES = 100_000


class Unknown(Struct, omit_defaults=True):
    """A name as it was first spelt, and the first fact that used it."""

    name: str
    count: int
    example: str
    nearest: str | None = None  # For a relation, the snapshot's with the likest name.


class Ranking:
    """Counts names, whatever their spelling. Past `MOST_NAMES`, the rarer half is forgotten."""

    def __init__(self) -> None:
        self.total, self.exact = 0, True
        self._counts: Counter[str] = Counter()
        self._firsts: dict[str, tuple[str, str]] = {}

    def add(self, name: str, fact: Candidate) -> None:
        key = plain_name(name).replace(" ", "")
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

    def add(self, candidates: Sequence[Candidate], verdicts: Verdicts) -> None:
        """The classes are the objects of isA, and the extractor's own types."""
        self.candidates += len(candidates)
        for fact in compress(candidates, verdicts.undeclared):
            self.relations.add(fact.relation, fact)
        claimed = claimed_types(candidates)
        is_unknown = verdicts.claims["reason"] == REASONS.index("unknown_class")
        facts = {
            (row, -1): candidates[row] for row in np.flatnonzero(verdicts.because("unknown_class")).tolist()
        }
        for _, fact in sorted((facts | {at: each for at, each in claimed.items() if is_unknown[at]}).items()):
            self.classes.add(fact.object, fact)
