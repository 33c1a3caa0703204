"""CEPRA for one relation: generate patterns from a sample of the seeds, and score them on all."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.cepra.collections import Collection
from tailsieve.knowledge.learning.cepra.estimators import cepra, relative_accuracy
from tailsieve.knowledge.patterns import alignment
from tailsieve.knowledge.patterns.matching import OBJECT, SUBJECT, Matcher, matches, neighbours
from tailsieve.knowledge.patterns.units import END, Kind
from tailsieve.knowledge.tables.learned import Pattern, Scored
from tailsieve.knowledge.text.wordclasses import POSSESSIVE

_EXAMPLES = 600
_KEPT = 150
TRUSTED = 0.8  # The confidence from which a pattern bears a seed out or speaks against it.


class Retained(NamedTuple):
    """The retained patterns, best first, and for each seed its weight and what trusted patterns say of it."""

    patterns: list[Scored]
    weights: Array
    votes_for: Array
    votes_against: Array


def candidate_patterns(collection: Collection, rng: np.random.Generator) -> list[Pattern]:
    """Align sentences of S_HT, a few for each seed in the sample."""
    subjects, objects = neighbours(
        collection.units, collection.is_subject, collection.is_object, alignment.LONGEST
    )
    mentions, seeds, correct = collection.bind(subjects, objects)
    mentions, seeds = mentions[correct], seeds[correct]
    # A seed with many sentences must not crowd out the others, and near arguments are more often related.
    odds = 1 / np.sqrt(np.bincount(seeds)[seeds] * abs(subjects - objects)[mentions])
    drawn = mentions[np.argsort(rng.exponential(size=len(odds)) / odds)[:_EXAMPLES]]
    return alignment.generate(
        [alignment.example_at(collection.units, subjects[at], objects[at]) for at in drawn], rng
    )


def pattern_text(pattern: Pattern, spell: Callable[[int], str]) -> str:
    """Such as `SUBJECT was born *2 in OBJECT`, where `*2` is a gap of up to two units."""
    special = {SUBJECT: "SUBJECT", OBJECT: "OBJECT", END: ".", ord(POSSESSIVE): "'s"} | {
        kind.value: kind.name for kind in Kind
    }
    return " ".join(
        (f"*{gap} " if gap else "")
        + (special.get(symbol) or (chr(symbol) if symbol < 128 else spell(symbol)))
        for symbol, gap in zip(pattern.symbols, pattern.gaps, strict=True)
    )


def _without_repeats(correct: Array, order: Array) -> list[int]:
    """Patterns in order, less those that find no seed that a better one has not found."""
    covered, kept = np.zeros(correct.shape[1], bool), list[int]()
    for pattern in order.tolist():
        if len(kept) < _KEPT and (correct[pattern] > 0)[~covered].any():
            covered |= correct[pattern] > 0
            kept.append(pattern)
    return kept


def learn_patterns(collection: Collection, spell: Callable[[int], str], rng: np.random.Generator) -> Retained:
    patterns = candidate_patterns(collection, rng)
    counts = collection.count(Matcher.of(patterns))
    estimate = cepra(counts)
    confidence, support = relative_accuracy(counts), np.count_nonzero(counts.correct, axis=1)
    retained = np.flatnonzero(estimate.retained)
    kept = _without_repeats(counts.correct, retained[np.argsort(-confidence[retained], kind="stable")])
    figures = (
        np.column_stack([estimate.scores, estimate.eta, estimate.consistency, confidence])
        .astype(float)
        .round(3)
    )
    scored = [
        Scored(patterns[at], pattern_text(patterns[at], spell), score, eta, jaccard, sure, int(support[at]))
        for at, (score, eta, jaccard, sure) in zip(kept, figures[kept].tolist(), strict=True)
    ]
    trusted = retained[confidence[retained] >= TRUSTED]
    votes_for = counts.correct[trusted].sum(axis=0)
    return Retained(scored, estimate.weights, votes_for, counts.from_subject[trusted].sum(axis=0) - votes_for)


def extracted_instead(collection: Collection, patterns: list[Scored]) -> dict[int, int]:
    """For each subject, what the best pattern that matches it extracts."""
    matcher = Matcher.of([scored.pattern for scored in patterns])
    found, subjects, objects = matches(matcher, collection.units, collection.is_subject, collection.is_object)
    worst_first, referents = np.argsort(-found, kind="stable"), collection.units.referents
    return dict(
        zip(referents[subjects[worst_first]].tolist(), referents[objects[worst_first]].tolist(), strict=True)
    )
