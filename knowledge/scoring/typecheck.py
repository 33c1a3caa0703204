"""Algorithm 1 of the AIC paper: whether an entity belongs to a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.isa import read_isa_sentences
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.features import SENTENCE, Finding, Measured, measure
from tailsieve.knowledge.scoring.tables import Tables
from tailsieve.schemas.events import Decision, Reason

Outcome = tuple[Decision, Reason]
KNOWN_SCORE = 0.9  # The least that a known fact scores.
HOPE = 0.05  # What is left of the score where a finding settles the matter against it.
_SETTLED_AGAINST = [Finding.REVERSED, Finding.NOT_AN_ENTITY]
# For each finding, the outcome below the threshold and the outcome from it.
_OUTCOMES: dict[Finding, tuple[Outcome, Outcome]] = {
    Finding.ORDINARY: (("reject", "context_mismatch"), ("accept", "context_match")),
    Finding.KNOWN_FACT: (("reject", "context_mismatch"), ("accept", "known_fact")),
    Finding.REVERSED: (("reject", "swapped"), ("accept", "context_match")),
    Finding.NO_EVIDENCE: (("abstain", "no_evidence"), ("abstain", "no_evidence")),
    Finding.UNKNOWN_CLASS: (("abstain", "unknown_class"), ("abstain", "unknown_class")),
    Finding.NOT_AN_ENTITY: (("reject", "not_an_entity"), ("accept", "context_match")),
    Finding.PARTLY_KNOWN: (("abstain", "no_evidence"), ("accept", "context_match")),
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


def outcome_table(abstain: bool) -> list[Outcome]:
    """The decision and reason for each finding, below and above the threshold."""
    by_score: tuple[Decision, Decision] = ("reject", "accept")
    return [
        (decision if abstain else forced, reason)
        for finding in Finding
        for forced, (decision, reason) in zip(by_score, _OUTCOMES[finding], strict=True)
    ]


def decide(classifier: Classifier, measured: Measured) -> Checked:
    """Score measured pairs, and compare each score with its class's threshold."""
    rows = classifier.rows(measured.class_keys)
    scores = classifier.probabilities(measured.features, rows)
    findings = measured.findings
    scores = np.where(findings == Finding.KNOWN_FACT, np.maximum(scores, KNOWN_SCORE), scores)
    scores = np.where(np.isin(findings, _SETTLED_AGAINST), HOPE * scores, scores).round(4)
    return Checked(measured, scores, scores >= classifier.thresholds[rows])


@dataclass(frozen=True)
class TypeCheck:
    """A snapshot's tables with a classifier."""

    tables: Tables
    classifier: Classifier

    def check(
        self, entities: Sequence[str], classes: Sequence[str], sentences: Sequence[str | None] = ()
    ) -> Checked:
        measured = measure(self.tables, entities, classes)
        if any(sentences):
            rows = [row for row, sentence in enumerate(sentences) if sentence]
            said = ([column[row] or "" for row in rows] for column in (entities, classes, sentences))
            measured.features[rows, SENTENCE:] = read_isa_sentences(self.tables.stems, *said)
            measured.features[measured.findings == Finding.NO_EVIDENCE, SENTENCE] = (
                0  # Gibberish has sentences too.
            )
        return decide(self.classifier, measured)
