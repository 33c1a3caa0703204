"""Measures mentions of a relation's arguments, in the corpus and in a candidate's sentence alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import block
from tailsieve.knowledge.evidence.sentence.joint import best_likeness, joint_contexts, unit_terms
from tailsieve.knowledge.evidence.sentence.wording import WORDING, Cues, describe, placed_words
from tailsieve.knowledge.patterns.matching import Matcher, matches
from tailsieve.knowledge.patterns.units import Kind, Units
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.learned import Learned, read_learned
from tailsieve.knowledge.tables.terms import CONCEPTUALISER, Conceptualiser, read_tables
from tailsieve.knowledge.text.dates import YEAR
from tailsieve.knowledge.text.keys import KeyIndex, among, find_all
from tailsieve.knowledge.text.values import Dates, Years

MENTION = block("pattern", "words", "joint", "pronoun", *WORDING)


def object_kinds(learned: Learned, units: Units) -> Array:
    """Which units can fill the relation's object slot."""
    dates = (units.kinds == Kind.DATE) & (units.values >= YEAR)
    match learned.relation.value:
        case Years():
            return np.asarray(dates | (units.kinds == Kind.YEAR))
        case Dates():
            return np.asarray(dates)
    return np.asarray((units.kinds == Kind.NAME) | ((units.kinds == Kind.WORD) & learned.common_objects))


def subject_kinds(learned: Learned, units: Units) -> Array:
    """Which units can fill the subject slot: names, and whatever stands for a title."""
    common = (units.kinds == Kind.WORD) & learned.common_subjects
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
    def wording(self) -> tuple[KeyIndex, Array]:
        """The last weight is that of any other word."""
        words = sorted(self.learned.wording)
        return KeyIndex.of(np.array(words, np.uint64)), np.array([*map(self.learned.wording.get, words), 0.0])

    @cached_property
    def seed_contexts(self) -> Array:
        return np.array(self.learned.seed_contexts)

    @cached_property
    def cue_keys(self) -> tuple[Array, ...]:
        """A rival's cue claims the object only if that rival takes the same kind of object."""
        own, related = set(self.learned.cues), set(self.learned.related_cues)
        relation = self.learned.relation
        rivals = {
            cue for other in self.others if other.relation.object == relation.object for cue in other.cues
        }
        return tuple(
            np.array(sorted(keys), np.uint64) for keys in (own, related - own, rivals - own - related)
        )

    def matched(self, units: Units, subjects: Array, objects: Array) -> tuple[Array, Array]:
        """The mention and the pattern of every match, in the order of both."""
        is_subject, is_object = np.zeros((2, size := len(units.symbols)), bool)
        is_subject[subjects] = is_object[objects] = True
        patterns, left, right = matches(self.matcher, units, is_subject, is_object)
        order = np.argsort(found := left * size + right, kind="stable")
        first, end = (
            np.searchsorted(found[order], subjects * size + objects, side) for side in ("left", "right")
        )
        rows = np.repeat(np.arange(len(subjects)), end - first)
        return rows, patterns[order[np.arange(len(rows)) + (end - (end - first).cumsum())[rows]]]

    def measure(
        self, units: Units, subjects: Array, objects: Array, inner_words: Array | None = None
    ) -> Array:
        """A `MENTION` block for each mention.

        `inner_words` gives the tokens, to find cues in names.
        """
        features = np.zeros(len(subjects), MENTION)
        subjects, objects = np.array(subjects, np.int64), np.array(objects, np.int64)
        cues = Cues(*(_holds(units, keys, inner_words) for keys in self.cue_keys))
        describe(units.symbols, cues, subjects, objects, features)
        features["pronoun"] = units.symbols[subjects] == Kind.PRONOUN
        rows, patterns = self.matched(units, subjects, objects)
        np.maximum.at(best := np.zeros(len(subjects)), rows, self.confidences[patterns])
        features["pattern"] = best
        if self.learned.wording:
            (index, weights), (words, starts) = self.wording, placed_words(units.symbols, subjects, objects)
            owners = np.repeat(np.arange(len(subjects)), np.diff(starts))
            features["words"] = np.bincount(owners, weights[find_all(index, words)], len(subjects))
        if len(self.seed_contexts):
            terms = unit_terms(units, self.terms)
            contexts = joint_contexts(
                self.conceptualiser, units, terms, np.arange(len(subjects)), subjects, objects
            )
            features["joint"] = best_likeness(contexts, self.seed_contexts)
        return features


def _holds(units: Units, keys: Array, inner_words: Array | None) -> Array:
    if inner_words is None:
        return among(units.values, keys)
    before = np.concatenate([[0], np.cumsum(among(inner_words, keys))])
    return np.asarray(before[units.end] > before[units.first])


def open_readers(snapshot: Snapshot) -> dict[str, MentionReader]:
    """By the relation's name. There are none if the snapshot cannot conceptualise text."""
    learned, conceptualiser, terms = (
        read_learned(snapshot),
        CONCEPTUALISER.open(snapshot),
        read_tables(snapshot).terms,
    )
    return {
        each.relation.name: MentionReader(each, learned, conceptualiser, terms)
        for each in learned
        if conceptualiser
    }
