"""Measures mentions of a relation's arguments, in the corpus and in a candidate's sentence alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.patterns.matching import Matcher, matches
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.relations.joint import best_likeness, joint_contexts, unit_terms
from tailsieve.knowledge.relations.learned import Learned
from tailsieve.knowledge.relations.wording import WORDING, Cues, describe, placed_words
from tailsieve.knowledge.scoring.conceptualise import Conceptualiser
from tailsieve.knowledge.text.keys import KeyIndex, among

MENTION_FEATURES = ("pattern", "words", "joint", "pronoun", *WORDING)
PATTERN, WORDS, JOINT, PRONOUN = range(4)


def target_kinds(learned: Learned, units: Units) -> Array:
    """Which units can fill the relation's target slot."""
    if learned.relation.takes_time:
        years = (units.kinds == Kind.YEAR) & (learned.relation.object == ["year"])
        return np.asarray(years | ((units.kinds == Kind.DATE) & (units.values >= 10_000)))
    return np.asarray((units.kinds == Kind.NAME) | ((units.kinds == Kind.WORD) & learned.common_targets))


def hook_kinds(learned: Learned, units: Units) -> Array:
    """Which units can fill the hook slot: names, and whatever stands for a title."""
    common = (units.kinds == Kind.WORD) & learned.common_hooks
    return np.asarray((units.kinds == Kind.NAME) | (units.referents != units.values) | common)


@dataclass(frozen=True)
class MentionReader:
    """One relation's patterns, cues and seed contexts, ready for use."""

    learned: Learned
    others: Sequence[Learned]
    conceptualiser: Conceptualiser
    terms: KeyIndex

    @cached_property
    def matcher(self) -> Matcher:
        return Matcher.of([scored.pattern for scored in self.learned.patterns])

    @cached_property
    def confidences(self) -> Array:
        return np.array([scored.confidence for scored in self.learned.patterns])

    @cached_property
    def seed_contexts(self) -> Array:
        return np.array(self.learned.seed_contexts)

    @cached_property
    def _cue_keys(self) -> tuple[Array, ...]:
        """A rival's cue claims the target only if that rival takes the same kind of object."""
        own, related = set(self.learned.cues), set(self.learned.related_cues)
        relation = self.learned.relation
        rivals = {
            cue for other in self.others if other.relation.object == relation.object for cue in other.cues
        }
        return tuple(
            np.array(sorted(keys), np.uint64) for keys in (own, related - own, rivals - own - related)
        )

    def matched(self, units: Units, hooks: Array, targets: Array) -> list[list[int]]:
        """For each mention, the patterns that match it."""
        is_hook, is_target = np.zeros((2, len(units.symbols)), bool)
        is_hook[hooks] = is_target[targets] = True
        found: dict[tuple[int, int], list[int]] = {}
        for pattern, hook, target in matches(self.matcher, units, is_hook, is_target).T.tolist():
            found.setdefault((hook, target), []).append(pattern)
        return [found.get(pair, []) for pair in zip(hooks.tolist(), targets.tolist(), strict=True)]

    def measure(self, units: Units, hooks: Array, targets: Array, inner_words: Array | None = None) -> Array:
        """A row of `MENTION_FEATURES` for each mention.

        `inner_words` gives the tokens, to find cues in names.
        """
        features = np.zeros((len(hooks), len(MENTION_FEATURES)), np.float32)
        symbols, weights = units.symbols.tolist(), self.learned.wording
        cues = Cues(*(_holds(units, keys, inner_words).tolist() for keys in self._cue_keys))
        for row, (hook, target, patterns) in enumerate(
            zip(hooks.tolist(), targets.tolist(), self.matched(units, hooks, targets), strict=True)
        ):
            words = (
                sum(weights.get(word, 0.0) for word in placed_words(symbols, hook, target))
                if weights
                else 0.0
            )
            best = max(map(self.confidences.__getitem__, patterns), default=0.0)
            features[row] = (
                best,
                words,
                0.0,
                symbols[hook] == Kind.PRONOUN,
                *describe(symbols, cues, hook, target),
            )
        if len(self.seed_contexts):
            terms = unit_terms(units, self.terms)
            contexts = joint_contexts(
                self.conceptualiser, units, terms, np.arange(len(hooks)), hooks, targets
            )
            features[:, JOINT] = best_likeness(contexts, self.seed_contexts)
        return features


def _holds(units: Units, keys: Array, inner_words: Array | None) -> Array:
    if inner_words is None:
        return among(units.values, keys)
    before = np.concatenate([[0], np.cumsum(among(inner_words, keys))])
    return np.asarray(before[units.end] > before[units.first])
