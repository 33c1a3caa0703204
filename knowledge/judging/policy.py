"""The only place where evidence becomes a decision and a reason.

Reject on evidence against, accept on evidence for, and otherwise abstain.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.interface import Findings
from tailsieve.knowledge.judging.verdicts import DECISIONS, OUTCOME, REASONS, because
from tailsieve.knowledge.tables.classifier import KNOWN_SCORE, VETOED_SHARE
from tailsieve.schemas.events import Decision, Reason

_OTHER_VALUES_SHARE = 0.45  # What is left of a score if the subject is known only with other objects.
_DOUBTED_SHARE = 0.49  # What is left of it where a finding speaks against the fact.
_STATED_SCORE = 0.8  # The least that an isA fact scores if its sentence plainly states it.
_IN_GRAPH, _UNMET = 0.99, 0.4  # The scores of a graph's own fact, and of one that it knows nothing of.
_PLAIN_SHARE = 0.6  # A plain statement needs this share of the score that other wording does.
_ACCEPT, _REJECT, _ABSTAIN = map(DECISIONS.index, ("accept", "reject", "abstain"))
# No text changes these.
_FINAL: tuple[Reason, ...] = (
    "labelled",
    "swapped",
    "not_an_entity",
    "not_a_value",
    "negated",
    "contradicts_known_fact",
)
_MISTYPED: tuple[Reason, ...] = ("wrong_subject_type", "wrong_object_type")
SCORES = BY_KNOWLEDGE, BY_GRAPH, BY_TEXT = range(3)
LEVELS = {"isa": BY_KNOWLEDGE, "pair": BY_KNOWLEDGE, "graph": BY_GRAPH, "text": BY_TEXT, "reader": BY_TEXT}
"""Which of a row's scores each classifier gives."""


class Scores(NamedTuple):
    """For each level and row: the probability, and the `THRESHOLDS` of the classifier that gave it."""

    probability: Array
    thresholds: Array


class Decided(NamedTuple):
    outcomes: Array
    is_open: Array  # The rows with a text that nothing has settled for sure.


_Rule = tuple[Array, Decision | None, Reason | None, Array]
"""Where it holds, with what verdict and score. With None, the verdict from before stands."""


@cache
def _codes(names: tuple[str, ...], chosen: tuple[str | None, ...]) -> Array:
    return np.array([names.index(each) if each else -1 for each in chosen])


def _first(rules: list[_Rule], standing: Array) -> tuple[Array, Array]:
    """An `OUTCOME` for each row from the first rule that holds, and that rule's place."""
    holds, decisions, reasons, values = zip(*rules, strict=True)
    first, outcomes = np.argmax(holds, axis=0), standing.copy()
    for field, names, chosen in (("decision", DECISIONS, decisions), ("reason", REASONS, reasons)):
        codes = _codes(names, chosen)[first]
        outcomes[field] = np.where(codes < 0, standing[field], codes)
    outcomes["score"] = np.array(values)[first, np.arange(len(first))].round(4)
    return outcomes, first


def _by_knowledge(found: Findings, score: Array, limits: Array, accept_from: Array, abstain: bool) -> Array:
    vetoed, doubted, known = VETOED_SHARE * score, _DOUBTED_SHARE * score, np.maximum(score, KNOWN_SCORE)
    score = np.where(found.has_other_values & ~found.extracted, _OTHER_VALUES_SHARE * score, score)
    high, low = score.round(4) >= accept_from, score.round(4) < limits["reject_below"]
    mistyped = np.minimum(score, _DOUBTED_SHARE * accept_from)
    against = found.contradicted | found.unlisted | found.elsewhere
    # Labels on a class have shown how far its list can be trusted, so there the score stands.
    doubted = np.where(found.unlisted & limits["has_own_weights"], score, doubted)
    plausible = found.supported & high & ~against & ~(found.unproven & abstain)
    is_stated = found.is_typed & found.stated & ~against & ~(found.disjoint & low) & ~found.malformed
    is_mismatch = low & (found.opposed | (found.supported & limits["is_measured"]))
    rules: list[_Rule] = [
        (found.labelled_good, "accept", "labelled", np.ones_like(score)),
        (found.labelled_bad, "reject", "labelled", np.zeros_like(score)),
        (found.reversed, "reject", "swapped", vetoed),
        (found.not_an_entity, "reject", "not_an_entity", vetoed),
        (found.no_object, "reject", "not_a_value", vetoed),
        (found.negated, "abstain", "negated", score),
        (found.unknown_relation, "abstain", "unknown_relation", score),
        (found.known & (known.round(4) >= accept_from), "accept", "known_fact", known),
        (is_stated, "accept", "stated_by_sentence", np.maximum(score, _STATED_SCORE)),
        (found.unknown_class, "abstain", "unknown_class", score),
        (plausible & found.by_pattern, "accept", "pattern_match", score),
        (plausible, "accept", "context_match", score),
        (found.contradicted & found.by_text, "reject", "contradicts_known_fact", vetoed),
        (found.odd_subject, "reject", "not_an_entity", mistyped),
        (found.wrong_subject, "reject", "wrong_subject_type", mistyped),
        (found.wrong_object, "reject", "wrong_object_type", mistyped),
        (found.contradicted, "reject", "contradicts_known_fact", vetoed),
        (found.elsewhere, "reject", "modifier_conflict", doubted),
        (found.malformed & ~high, "reject", "malformed_phrase", score),
        (found.disjoint & low, "reject", "disjoint_class", score),
        (found.unlisted & ~high, "reject", "not_listed", doubted),
        (found.unlisted, "abstain", "uncertain", doubted),
        (is_mismatch, "reject", "context_mismatch", score),
        (found.supported, "abstain", "uncertain", score),
        (np.ones(len(score), bool), "abstain", "no_evidence", score),
    ]
    return _first(rules, np.zeros(len(score), OUTCOME))[0]


def _by_graph(found: Findings, before: Array, score: Array, limits: Array, accept_from: Array) -> Array:
    """The user's own graph comes before the rest of the knowledge, whose verdicts are in `before`."""
    own, informed, is_new = before["score"], found.informed, because(before, "unknown_relation")
    score = np.where(found.measured, score, _UNMET)
    high, low = score.round(4) >= accept_from, score.round(4) < limits["reject_below"]
    low &= informed & ~found.graph_mirrored & ~found.is_crowded
    vetoed, doubted = VETOED_SHARE * score, _DOUBTED_SHARE * np.minimum(score, limits["balanced"])
    accepted, rejected = before["decision"] == _ACCEPT, before["decision"] == _REJECT
    # A value that is only seldom one of several gives way to strong evidence, as far as an abstention.
    is_rival = found.graph_declared_rival | (found.graph_rival & ~(informed & high))
    rules: list[_Rule] = [
        (because(before, "labelled"), None, None, own),
        (found.in_graph, "accept", "known_fact", np.full(len(own), _IN_GRAPH)),
        (
            found.not_an_entity | found.no_object | found.negated | because(before, "known_fact"),
            None,
            None,
            own,
        ),
        (found.graph_turned, "reject", "swapped", vetoed),
        (found.graph_disjoint, "reject", "disjoint_class", vetoed),
        (~found.by_graph, None, None, own),
        (found.graph_misfit_subject | (low & found.alien_subject), "reject", "wrong_subject_type", vetoed),
        (found.graph_misfit_object | (low & found.alien_object), "reject", "wrong_object_type", vetoed),
        (is_rival, "reject", "contradicts_known_fact", np.where(informed, doubted, vetoed)),
        (found.graph_out_of_range, "reject", "graph_mismatch", vetoed),
        (because(before, "swapped", "contradicts_known_fact"), None, None, own),
        (informed & high & ~found.graph_rival, "accept", "graph_match", score),
        (low & ~accepted, "reject", "graph_mismatch", score),
        (accepted & ~low & ~found.graph_rival, None, None, own),
        (informed, "abstain", "uncertain", score),
        (is_new & ~rejected, "abstain", "no_evidence", score),
        (np.ones(len(own), bool), None, None, own),
    ]
    return _first(rules, before)[0]


def _by_text(found: Findings, before: Array, score: Array, limits: Array, accept_from: Array) -> Decided:
    """`before` has the verdicts from knowledge alone."""
    own, typed, read = before["score"], found.is_typed, found.read
    accepted, rejected = before["decision"] == _ACCEPT, before["decision"] == _REJECT
    # What is odd for a name may still be a title, so a text overrules that.
    is_final = ~found.by_text | (
        because(before, *_FINAL)
        & ~(found.odd_subject & because(before, "not_an_entity") & ~found.not_an_entity)
    )
    # A graph may be out of date, so what it only learnt does not reject what a text states.
    is_unlikely = because(before, "graph_mismatch") | (
        found.graph_rival & ~found.graph_declared_rival & because(before, "contradicts_known_fact")
    )
    is_unlikely |= (found.alien_subject | found.alien_object) & because(before, *_MISTYPED)
    is_final |= (found.graph_misfit_subject | found.graph_misfit_object) & because(before, *_MISTYPED)
    is_final &= ~(is_unlikely & found.by_text)
    high, low = score.round(4) >= accept_from, score.round(4) < limits["reject_below"]
    is_plain = (
        found.stated & ~typed & ~read & (score >= np.where(limits["is_tuned"], 1, _PLAIN_SHARE) * accept_from)
    )
    is_said = is_plain | (high & np.where(read, ~found.disputed, found.worded))
    said, doubted = (
        np.maximum(score, accept_from),
        np.minimum(_DOUBTED_SHARE * score, _DOUBTED_SHARE * accept_from),
    )
    vetoed = VETOED_SHARE * score

    def accepting(rows: Array) -> list[_Rule]:
        return [
            (rows & is_unlikely, "abstain", "uncertain", np.minimum(score, 0.99 * accept_from)),
            (rows & found.known, "accept", "known_fact", np.maximum(score, KNOWN_SCORE)),
            (rows & found.by_pattern, "accept", "pattern_match", said),
            (rows, "accept", "stated_by_sentence", said),
        ]

    is_unsupported = np.where(limits["is_measured"], low, ~high & (found.refuted | found.silent))
    settled: list[_Rule] = [
        (
            found.known_reversed & ~found.stated & ~found.in_graph & ~because(before, "labelled", "negated"),
            "reject",
            "swapped",
            vetoed,
        ),
        (is_final, None, None, own),
        (found.odd_object & ~typed & ~found.stated & ~found.in_graph, "reject", "wrong_object_type", vetoed),
        (found.denied, "reject", "unsupported_by_sentence", vetoed),
        (typed & rejected, None, None, own),
        (found.hedged & ~found.absent, "abstain", "hedged", doubted),
        (accepted & (typed | (found.known & found.chunked)), None, None, own),
        (found.turned, "reject", "swapped", vetoed),
        (found.absent, "reject", "unsupported_by_sentence", np.minimum(score, vetoed.clip(0.01))),
        (found.by_pronoun, "abstain", "not_an_entity", score),
        *accepting(found.sure & (is_plain | found.is_unnamed)),
        (found.is_unnamed, "abstain", "uncertain", doubted),
    ]
    unsure: list[_Rule] = [
        *accepting(is_said),
        (is_unlikely | because(before, *_MISTYPED, "not_an_entity"), None, None, doubted),
        # What the graph finds likely needs only its words in the text.
        (because(before, "graph_match") & found.worded & ~read, None, None, said),
        (accepted & found.chunked, None, None, own),
        (typed & ~(read & is_unsupported), None, None, np.where(read, score, own)),
        (is_unsupported, "reject", "unsupported_by_sentence", score),
        (found.otherwise & ~read & ~high, "reject", "unsupported_by_sentence", doubted),
        (np.ones(len(score), bool), "abstain", "uncertain", score),
    ]
    outcomes, first = _first([*settled, *unsure], before)
    return Decided(outcomes, first >= len(settled))


def deciding_levels(found: Findings) -> Array:
    """Which of each row's scores its verdict rests on."""
    return np.where(
        found.by_text & (found.read | ~found.is_typed),
        BY_TEXT,
        np.where(found.measured, BY_GRAPH, BY_KNOWLEDGE),
    )


def decide(found: Findings, scores: Scores, *, abstain: bool = True) -> Decided:
    """Knowledge gives a verdict, which the graph and then a text may overrule.

    Without `abstain`, the score decides the rest.
    """
    (own, graph, text), limits = scores
    accept_from = limits["accept_from" if abstain else "balanced"]
    outcomes = _by_knowledge(found, own, limits[BY_KNOWLEDGE], accept_from[BY_KNOWLEDGE], abstain)
    if (found.nodes[:, 1] >= 0).any():
        outcomes = _by_graph(found, outcomes, graph, limits[BY_GRAPH], accept_from[BY_GRAPH])
    decided = Decided(outcomes, found.by_text)
    if found.by_text.any():
        decided = _by_text(found, outcomes, text, limits[BY_TEXT], accept_from[BY_TEXT])
    if not abstain:
        outcomes = decided.outcomes
        is_high = outcomes["score"] >= accept_from[deciding_levels(found), np.arange(len(outcomes))]
        is_high &= ~because(outcomes, "not_an_entity")
        forced = np.where(is_high, _ACCEPT, _REJECT)
        outcomes["decision"] = np.where(outcomes["decision"] == _ABSTAIN, forced, outcomes["decision"])
    return decided
