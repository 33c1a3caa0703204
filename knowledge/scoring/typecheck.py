"""Algorithm 1 of the AIC paper: whether an entity belongs to a class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.isa import read_isa_sentences
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.features import SENTENCE, Finding, Measured, measure
from tailsieve.knowledge.scoring.reading import UNKNOWN_IS_NAME
from tailsieve.knowledge.scoring.tables import FULL, Tables, Trait
from tailsieve.knowledge.text.keys import find_all, term_keys
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.events import Decision, Reason

Outcome = tuple[Decision, Reason]
KNOWN_SCORE = 0.9  # The least that a known fact scores.
HOPE = 0.05  # What is left of the score where a finding settles the matter against it.
_SETTLED_AGAINST = [Finding.REVERSED, Finding.NOT_AN_ENTITY]
# The tags of entity recognisers, and of GraphRAG, that are not English words.
_TAGS = {"geo": "location", "gpe": "location", "loc": "location", "org": "organization", "per": "person"}
_CLASS_OF_TAG = {case(tag): name for tag, name in _TAGS.items() for case in (str.lower, str.title, str.upper)}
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

    def names_class(self, phrase: str) -> bool:
        """Whether a phrase is a bare common noun with members: "small country", but not "small" or "Chad"."""
        words = phrase.lower().split()
        if not words or any(word in CLOSED_WORDS for word in words):
            return False
        (head,) = find_all(self.tables.terms, term_keys(words[-1:], self.tables.stems))
        if head < 0:
            return False
        shares = self.tables.traits[head] / FULL
        is_noun = max(shares[Trait.ADJECTIVE], shares[Trait.VERB]) < 0.5
        return bool(shares[Trait.MEMBERS] > 0 and is_noun and shares[Trait.NAME] <= UNKNOWN_IS_NAME)

    def check(
        self, entities: Sequence[str], classes: Sequence[str], sentences: Sequence[str | None] = ()
    ) -> Checked:
        if not _CLASS_OF_TAG.keys().isdisjoint(classes):
            classes = [_CLASS_OF_TAG.get(name, name) for name in classes]
        measured = measure(self.tables, entities, classes)
        if any(sentences):
            rows = [row for row, sentence in enumerate(sentences) if sentence]
            said = ([column[row] or "" for row in rows] for column in (entities, classes, sentences))
            measured.features[rows, SENTENCE:] = read_isa_sentences(self.tables.stems, *said)
            measured.features[measured.findings == Finding.NO_EVIDENCE, SENTENCE] = (
                0  # Gibberish has sentences too.
            )
        return decide(self.classifier, measured)
