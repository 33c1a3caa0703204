"""The only place where evidence becomes a decision and a reason."""

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Findings
from tailsieve.knowledge.judging.verdicts import DECISIONS, OUTCOME, REASONS
from tailsieve.knowledge.tables.classifier import KNOWN_SCORE, VETOED_SHARE
from tailsieve.schemas.events import Decision, Reason

_OTHER_VALUES_SHARE = 0.45  # What is left of a score if the subject is known only with other objects.
_MISTYPED_SHARE = 0.49  # Of the threshold: the most that a pair scores with an argument of the wrong type.


def decide(found: Findings, probability: Array, threshold: Array, *, abstain: bool = True) -> Array:
    """An `OUTCOME` for each row, from the first rule that holds. Without `abstain`, the score decides."""
    text, bare = found.by_text, ~found.by_text
    score = probability * ~found.unstated
    vetoed = VETOED_SHARE * score
    known = np.where(text, score, np.maximum(score, KNOWN_SCORE))
    score = np.where(found.has_other_values & bare & ~found.extracted, _OTHER_VALUES_SHARE * score, score)
    mistyped = np.where(found.contradicted, vetoed, np.minimum(score, _MISTYPED_SHARE * threshold))
    passed = score.round(4) >= threshold
    plausible = found.supported & passed & ~found.contradicted
    rules: list[tuple[Array, Decision, Reason, Array]] = [
        (found.reversed, "reject", "swapped", vetoed),
        (found.not_an_entity, "reject", "not_an_entity", vetoed),
        (found.no_object, "reject", "not_a_value", vetoed),
        (found.negated, "abstain", "negated", score),
        (found.unknown_relation, "abstain", "unknown_relation", score),
        (found.unknown_class, "abstain", "unknown_class", score),
        (text & found.odd_object, "reject", "wrong_object_type", vetoed),
        (text & ~passed & (found.opposed | found.contradicted), "reject", "unsupported_by_sentence", score),
        (found.known & (known.round(4) >= threshold), "accept", "known_fact", known),
        (plausible & found.by_pattern, "accept", "pattern_match", score),
        (plausible, "accept", "context_match", score),
        (bare & found.odd_subject, "reject", "not_an_entity", mistyped),
        (bare & found.wrong_subject, "reject", "wrong_subject_type", mistyped),
        (bare & found.wrong_object, "reject", "wrong_object_type", mistyped),
        (found.contradicted, "reject", "contradicts_known_fact", vetoed),
        (found.opposed & ~passed, "reject", "context_mismatch", score),
        (np.ones(len(score), bool), "abstain", "no_evidence", score),
    ]
    holds, decisions, reasons, scores = zip(*rules, strict=True)
    first, outcomes = np.argmax(holds, axis=0), np.empty(len(score), OUTCOME)
    outcomes["decision"] = np.array(list(map(DECISIONS.index, decisions)))[first]
    outcomes["reason"] = np.array(list(map(REASONS.index, reasons)))[first]
    outcomes["score"] = np.choose(first, scores).round(4)
    if not abstain:
        forced = np.where(
            outcomes["score"] >= threshold, DECISIONS.index("accept"), DECISIONS.index("reject")
        )
        outcomes["decision"] = np.where(
            outcomes["decision"] == DECISIONS.index("abstain"), forced, outcomes["decision"]
        )
    return outcomes
