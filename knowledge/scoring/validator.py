"""The entry to scoring, for Python users and for every command."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import starmap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tailsieve.knowledge.scoring.typecheck import TypeCheck, outcome_table
from tailsieve.knowledge.store import Snapshot
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Evidence, Reason, Triple, Verdict

CandidateLike = Candidate | Mapping[str, Any] | Sequence[str]
_ISA = frozenset({"isa", "isan"})


@lru_cache(maxsize=4096)
def is_isa(relation: str) -> bool:
    return re.sub(r"[\W_]+", "", relation).lower() in _ISA


def _as_candidate(item: CandidateLike) -> Candidate:
    if isinstance(item, Candidate):
        return item
    is_triple = isinstance(item, list | tuple) and len(item) == 3
    try:
        return msgspec.convert(
            dict(zip(Triple.__struct_fields__, item, strict=True)) if is_triple else item, Candidate
        )
    except msgspec.ValidationError as error:
        raise TailsieveError(
            f"Not a candidate: {error}. Give a subject, a relation and an object."
        ) from error


class Validator:
    """Judges candidates. A verdict depends on nothing but the candidate and the snapshot."""

    def __init__(self, snapshot: Snapshot, *, abstain: bool = True) -> None:
        self.snapshot = snapshot
        self.snapshot_id = snapshot.id
        self.types = TypeCheck.of(snapshot)
        self._abstain = abstain
        self._outcomes = outcome_table(abstain)

    @classmethod
    def open(cls, store: str | Path, *, abstain: bool = True) -> "Validator":
        """Verify and open a store's active version, or the one that `STORE@ID` names."""
        return cls(Snapshot.open(store), abstain=abstain)

    def warm(self) -> None:
        """Load the compiled kernels now, and not during the first batch."""
        self.judge([Candidate("dog", "isA", "animal")])

    def judge(self, candidates: Iterable[CandidateLike]) -> list[Verdict]:
        """One verdict for each `Candidate`, mapping or triple, in order. Large batches cost the least."""
        given = list(candidates)
        batch = [item if type(item) is Candidate else _as_candidate(item) for item in given]
        types = [candidate for candidate in batch if is_isa(candidate.relation) and not candidate.negated]
        verdicts = self._judge_types(types)
        if len(types) < len(batch):
            judged = iter(verdicts)
            verdicts = [
                next(judged)
                if is_isa(candidate.relation) and not candidate.negated
                else self._unjudged(candidate)
                for candidate in batch
            ]
        for item, verdict in zip(given, verdicts, strict=True):
            if item is not verdict.candidate and isinstance(item, Mapping):
                verdict.candidate = item
        return verdicts

    def _judge_types(self, batch: list[Candidate]) -> list[Verdict]:
        checked = self.types.check([item.subject for item in batch], [item.object for item in batch])
        cosines = checked.measured.cosines[:, :3].astype(np.float64).round(3)
        shown = cosines.astype(object)
        shown[np.isnan(cosines)] = None
        outcomes = map(self._outcomes.__getitem__, checked.outcomes())
        evidence = starmap(Evidence, shown.tolist())
        snapshot = self.snapshot_id
        verdicts = [
            Verdict(candidate.id, decision, score, reason, found, candidate, snapshot)
            for candidate, (decision, reason), score, found in zip(
                batch, outcomes, checked.scores.tolist(), evidence, strict=True
            )
        ]
        for verdict, candidate in zip(verdicts, batch, strict=True):
            if verdict.reason == "swapped":
                verdict.corrected = Triple(candidate.object, "isA", candidate.subject)
        return verdicts

    def _unjudged(self, candidate: Candidate) -> Verdict:
        reason: Reason = "negated" if candidate.negated else "unknown_relation"
        evidence = Evidence(None, None, None)
        decision: Any = "abstain" if self._abstain else "reject"
        return Verdict(candidate.id, decision, 0.0, reason, evidence, candidate, self.snapshot_id)
