"""A batch's verdicts as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import get_args

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.schemas.events import (
    Candidate,
    Canonical,
    Claim,
    Claims,
    Decision,
    Evidence,
    Reason,
    Span,
    Triple,
    Verdict,
    text_of,
)

DECISIONS: tuple[Decision, ...] = get_args(Decision)
REASONS: tuple[Reason, ...] = get_args(Reason)
SIDES = Claims.__struct_fields__
NO_CLAIM = -1
OUTCOME = np.dtype([("decision", np.int8), ("reason", np.int8), ("score", np.float64)], align=True)
"""A decision and a reason are places in `DECISIONS` and `REASONS`."""


@cache
def _among(reasons: tuple[Reason, ...]) -> Array:
    return np.array([reason in reasons for reason in REASONS])


def because(outcomes: Array, *reasons: Reason) -> Array:
    return np.asarray(_among(reasons)[outcomes["reason"]])


@dataclass(frozen=True)
class Verdicts:
    snapshot: str
    outcomes: Array
    evidence: Array  # A column for each field of `Evidence`, with NaN for null.
    claims: Array  # An outcome for each of `SIDES`, whose decision may be `NO_CLAIM`.
    spans: Array  # The start and the end of each span, or -1.
    canonical: Array  # A `Canonical` for each, or None.
    undeclared: Array  # Whether the snapshot lacks the relation.
    by_text: Array
    read: Array  # Whether the reader read it.
    reader_seconds: Array

    @classmethod
    def blank(cls, snapshot: str, count: int) -> "Verdicts":
        claims = np.zeros((count, len(SIDES)), OUTCOME)
        claims["decision"] = NO_CLAIM
        return cls(
            snapshot,
            np.zeros(count, OUTCOME),
            np.full((count, len(Evidence.__struct_fields__)), np.nan),
            claims,
            np.full((count, 2), -1),
            np.full(count, None),
            undeclared=np.zeros(count, bool),
            by_text=np.zeros(count, bool),
            read=np.zeros(count, bool),
            reader_seconds=np.zeros(count),
        )

    @classmethod
    def joined(cls, snapshot: str, parts: Sequence["Verdicts"], count: int) -> "Verdicts":
        """The first `count`."""
        columns = (list(vars(part).values())[1:] for part in (cls.blank(snapshot, 0), *parts))
        return cls(snapshot, *(np.concatenate(column)[:count] for column in zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.outcomes)

    def decided(self, decision: Decision) -> Array:
        return np.asarray(self.outcomes["decision"] == DECISIONS.index(decision))

    def because(self, *reasons: Reason) -> Array:
        return because(self.outcomes, *reasons)

    def corrections(self, candidates: Sequence[Candidate]) -> dict[int, Triple]:
        swapped = ((row, candidates[row]) for row in np.flatnonzero(self.because("swapped")).tolist())
        return {row: Triple(each.object, each.relation, each.subject) for row, each in swapped}

    def quoted(self, candidates: Sequence[Candidate]) -> dict[int, Span]:
        rows = np.flatnonzero(self.spans[:, 0] >= 0)
        return {
            row: Span(start, end, (text_of(candidates[row]) or "")[start:end])
            for row, start, end in zip(rows.tolist(), *self.spans[rows].T.tolist(), strict=True)
        }

    def named(self) -> dict[int, Canonical]:
        rows = np.flatnonzero(self.canonical)
        return dict(zip(rows.tolist(), self.canonical[rows].tolist(), strict=True))

    def checked_claims(self) -> dict[int, Claims]:
        def claim(decision: int, reason: int, score: float) -> Claim | None:
            return None if decision == NO_CLAIM else Claim(DECISIONS[decision], score, REASONS[reason])

        rows = np.flatnonzero((self.claims["decision"] != NO_CLAIM).any(axis=1))
        sides = zip(rows.tolist(), self.claims[rows].tolist(), strict=True)
        return {row: Claims(claim(*subject), claim(*object)) for row, (subject, object) in sides}

    def objects(self, candidates: Sequence[Candidate]) -> list[Verdict]:
        """For Python callers."""
        evidence = map(Evidence, *np.where(np.isnan(self.evidence), np.array(None), self.evidence).T.tolist())
        verdicts = [
            Verdict(each.id, DECISIONS[decision], score, REASONS[reason], shown, each, self.snapshot)
            for each, (decision, reason, score), shown in zip(
                candidates, self.outcomes.tolist(), evidence, strict=True
            )
        ]
        for row, corrected in self.corrections(candidates).items():
            verdicts[row].corrected = corrected
        for row, claims in self.checked_claims().items():
            verdicts[row].claims = claims
        for row, span in self.quoted(candidates).items():
            verdicts[row].span = span
        for row, canonical in self.named().items():
            verdicts[row].canonical = canonical
        return verdicts
