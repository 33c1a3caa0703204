"""Algorithm 1 of the AIC paper: whether an entity belongs to a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.scoring.classifier import Classifier, decode_models
from tailsieve.knowledge.scoring.features import FEATURES, Finding, Measured, measure
from tailsieve.knowledge.scoring.tables import Tables, assemble
from tailsieve.knowledge.store import Snapshot
from tailsieve.schemas.events import Decision, Reason

_DOUBT = 0.05  # What is left of the classifier's doubt, or hope, where a finding settles the matter.
_SETTLED_AGAINST = [Finding.REVERSED, Finding.NOT_AN_ENTITY]
# For each finding: the reason to reject, the reason to accept, and whether to abstain instead.
_REASONS: dict[Finding, tuple[Reason, Reason, bool]] = {
    Finding.ORDINARY: ("context_mismatch", "context_match", False),
    Finding.KNOWN_FACT: ("context_mismatch", "known_fact", False),
    Finding.REVERSED: ("swapped", "context_match", False),
    Finding.NO_EVIDENCE: ("no_evidence", "no_evidence", True),
    Finding.UNKNOWN_CLASS: ("unknown_class", "unknown_class", True),
    Finding.NOT_AN_ENTITY: ("not_an_entity", "not_an_entity", False),
}


class Checked(NamedTuple):
    """One item for each pair."""

    measured: Measured
    scores: Array
    passed: Array

    def outcomes(self) -> list[int]:
        """Places in the list that `outcome_table` gives."""
        places: list[int] = (2 * self.measured.findings + self.passed).tolist()
        return places


def outcome_table(abstain: bool) -> list[tuple[Decision, Reason]]:
    """The decision and reason for each finding, below and above the threshold."""
    table: list[tuple[Decision, Reason]] = []
    for against, in_favour, doubtful in map(_REASONS.__getitem__, Finding):
        if doubtful and abstain:
            table += [("abstain", against), ("abstain", in_favour)]
        else:
            table += [("reject", against), ("accept", in_favour)]
    return table


def decide(classifier: Classifier, measured: Measured) -> Checked:
    """Score measured pairs, and compare each score with its class's threshold."""
    rows = classifier.rows(measured.class_keys)
    scores = classifier.probabilities(measured.features, rows)
    findings = measured.findings
    scores = np.where(findings == Finding.KNOWN_FACT, 1 - _DOUBT * (1 - scores), scores)
    scores = np.where(np.isin(findings, _SETTLED_AGAINST), _DOUBT * scores, scores).round(4)
    return Checked(measured, scores, scores >= classifier.thresholds[rows])


@dataclass(frozen=True)
class TypeCheck:
    """A snapshot's tables with a classifier."""

    tables: Tables
    classifier: Classifier

    @classmethod
    def of(cls, snapshot: Snapshot) -> "TypeCheck":
        classifier = Classifier.load(decode_models(snapshot.model)["isa"], FEATURES)
        return cls(assemble(Tables, "tables", snapshot.array), classifier)

    def check(self, entities: Sequence[str], classes: Sequence[str]) -> Checked:
        return decide(self.classifier, measure(self.tables, entities, classes))
