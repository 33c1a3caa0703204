"""The only place where evidence becomes a decision and a reason.

Reject on evidence against, accept on evidence for, and otherwise abstain.
"""

from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Findings
from tailsieve.knowledge.judging.verdicts import DECISIONS, OUTCOME, REASONS
from tailsieve.knowledge.tables.classifier import KNOWN_SCORE, VETOED_SHARE
from tailsieve.schemas.events import Decision, Reason

_OTHER_VALUES_SHARE = 0.45  # What is left of a score if the subject is known only with other objects.
_DOUBTED_SHARE = 0.49  # What is left of it where a finding speaks against the fact.
_STATED_SCORE = 0.8  # The least that a fact scores if its sentence plainly states it.


class Scores(NamedTuple):
    """Each row's probability, and the `THRESHOLDS` of the classifier that gave it."""

    probability: Array
    thresholds: Array


def decide(found: Findings, scores: Scores, *, abstain: bool = True) -> Array:
    """An `OUTCOME` for each row, from the first rule that holds. Without `abstain`, the score decides."""
    text, bare, limits = found.by_text, ~found.by_text, scores.thresholds
    score = scores.probability * ~found.unstated
    vetoed, doubted = VETOED_SHARE * score, _DOUBTED_SHARE * score
    known = np.where(text, score, np.maximum(score, KNOWN_SCORE))
    score = np.where(found.has_other_values & bare & ~found.extracted, _OTHER_VALUES_SHARE * score, score)
    accept_from = limits["accept_from" if abstain else "balanced"]
    high, low = score.round(4) >= accept_from, score.round(4) < limits["reject_below"]
    mistyped = np.minimum(score, _DOUBTED_SHARE * accept_from)
    against = found.contradicted | found.unlisted | found.elsewhere
    # Labels on a class have shown how far its list can be trusted, so there the score stands.
    is_weighed = found.unlisted & limits["has_own_weights"]
    doubted = np.where(is_weighed, score, doubted)
    plausible = found.supported & high & ~against & ~(found.unproven & abstain)
    is_stated = found.stated & ~against & ~(found.disjoint & low) & ~found.malformed
    rules: list[tuple[Array, Decision, Reason, Array]] = [
        (found.labelled_good, "accept", "labelled", np.ones_like(score)),
        (found.labelled_bad, "reject", "labelled", np.zeros_like(score)),
        (found.reversed, "reject", "swapped", vetoed),
        (found.not_an_entity, "reject", "not_an_entity", vetoed),
        (found.no_object, "reject", "not_a_value", vetoed),
        (found.negated, "abstain", "negated", score),
        (found.unknown_relation, "abstain", "unknown_relation", score),
        (text & found.odd_object, "reject", "wrong_object_type", vetoed),
        (text & low & found.opposed, "reject", "unsupported_by_sentence", score),
        (found.known & (known.round(4) >= accept_from), "accept", "known_fact", known),
        (found.denied, "reject", "unsupported_by_sentence", vetoed),
        (is_stated, "accept", "stated_by_sentence", np.maximum(score, _STATED_SCORE)),
        (found.unknown_class, "abstain", "unknown_class", score),
        (plausible & found.by_pattern, "accept", "pattern_match", score),
        (plausible, "accept", "context_match", score),
        (bare & found.odd_subject, "reject", "not_an_entity", mistyped),
        (bare & found.wrong_subject, "reject", "wrong_subject_type", mistyped),
        (bare & found.wrong_object, "reject", "wrong_object_type", mistyped),
        (found.contradicted, "reject", "contradicts_known_fact", vetoed),
        (found.elsewhere, "reject", "modifier_conflict", doubted),
        (found.malformed & ~high, "reject", "malformed_phrase", score),
        (found.disjoint & low, "reject", "disjoint_class", score),
        (found.unlisted & ~high, "reject", "not_listed", doubted),
        (found.unlisted, "abstain", "uncertain", doubted),
        (
            low & (found.opposed | (found.supported & limits["is_measured"])),
            "reject",
            "context_mismatch",
            score,
        ),
        (found.supported, "abstain", "uncertain", score),
        (np.ones(len(score), bool), "abstain", "no_evidence", score),
    ]
    holds, decisions, reasons, values = zip(*rules, strict=True)
    first, outcomes = np.argmax(holds, axis=0), np.empty(len(score), OUTCOME)
    outcomes["decision"] = np.array(list(map(DECISIONS.index, decisions)))[first]
    outcomes["reason"] = np.array(list(map(REASONS.index, reasons)))[first]
    outcomes["score"] = np.choose(first, values).round(4)
    if not abstain:
        is_open = outcomes["decision"] == DECISIONS.index("abstain")
        forced = np.where(outcomes["score"] >= accept_from, *map(DECISIONS.index, ("accept", "reject")))
        outcomes["decision"][is_open] = forced[is_open]
    return outcomes
