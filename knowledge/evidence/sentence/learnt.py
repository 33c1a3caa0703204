"""What the patterns and the wording that a build learnt for a relation say of a candidate's own sentences."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import as_blocks, blank, block, feature_names
from tailsieve.knowledge.evidence.interface import Facts, Findings, Group
from tailsieve.knowledge.evidence.links.checking import Checked
from tailsieve.knowledge.evidence.links.likeness import SURE
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.pair.stage import PAIR, relation_keys, show_context
from tailsieve.knowledge.evidence.sentence.mentions import MENTION, MentionReader, open_readers
from tailsieve.knowledge.evidence.sentence.wording import REACH
from tailsieve.knowledge.patterns.units import Span, Units, read_units
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.classifier import Classifier, Models
from tailsieve.knowledge.text import roles
from tailsieve.knowledge.text import wordclasses as tags
from tailsieve.knowledge.text.keys import among
from tailsieve.knowledge.text.tagging import Tagged

# A mention's features, and then the pair's, to which only labels in a snapshot of format 1 gave weight.
SENTENCE = block(sentence=MENTION, **{name: PAIR[name] for name in PAIR.names or ()})
SENTENCE_FEATURES = feature_names(SENTENCE)
_MOST_AGAINST, _MOST_FOR = -2.0, 6.0  # Log-odds. Wording that was never learnt is not thereby wrong.


class _Sentences(NamedTuple):
    """A copy of its sentence for each pair of mentions, and the two units that those are."""

    units: Units
    words: Array
    subjects: Array
    objects: Array


def _copy_sentences(tokens: Array, pairings: Array) -> _Sentences:
    mentions = np.stack([pairings["subject"], pairings["object"]])
    first, end = mentions[..., 0].min(axis=0), mentions[..., 1].max(axis=0)
    opening = np.maximum(tokens["opening"][first], first - REACH)
    sizes = np.minimum(tokens["closing"][end - 1], end + REACH) + 1 - opening
    ends = sizes.cumsum()
    shifts = ends - sizes - opening
    places = np.arange(ends[-1]) - np.repeat(shifts, sizes)
    letters, words = tokens["tag"][places], tokens["key"][places]
    letters[ends - 1], words[ends - 1] = ord(tags.END), 0
    is_name = (tokens["roles"][mentions[..., 0]] & roles.REFERS == 0) | (np.diff(mentions)[..., 0] > 1)
    mentions += shifts[:, None]
    text = Tagged([], np.arange(len(words)), letters.tobytes().decode(), ends - sizes)
    units = read_units(text, words, spans=list(map(Span._make, mentions[is_name].tolist())))
    return _Sentences(units, words, *np.searchsorted(units.first, mentions[..., 0], side="right") - 1)


@dataclass(frozen=True)
class LearntWording:
    readers: Mapping[str, MentionReader]
    classifier: Classifier

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        readers, models = open_readers(snapshot), Models.of(snapshot)
        stored = (models.unlabelled | models.trained).get("sentence")
        return cls(readers, Classifier.load(stored, SENTENCE_FEATURES)) if readers and stored else None

    def assess(self, facts: Facts, checked: Checked, found: Findings) -> Array:
        """Gives the log-odds that each row with a text gains."""
        gains, pairs = np.zeros(len(facts.subjects)), blank(len(facts.subjects), PAIR)
        if own := found.features.get("pair"):
            pairs[own.rows] = own.values
        quick = as_blocks(checked.weighed.features, QUICK)
        are_named = np.minimum(quick["subject"]["best"], quick["object"]["best"]) >= SURE
        for group in facts.groups:
            rows = group.rows[found.by_text[group.rows]]
            show_context(found, rows, np.zeros(len(rows), MENTION))
            found.patterns |= {row: [] for row in rows.tolist()}
            places = np.searchsorted(facts.with_text, rows)
            pairings, counts = checked.weighed.pairings[places], checked.weighed.pairing_counts[places]
            is_read = (np.arange(pairings.shape[1]) < counts[:, None]) & ~pairings["is_denied"]
            if not self._is_learnt(group):  # Then only another relation's words can tell anything.
                is_read &= ~(found.stated | found.worded | found.absent | found.hedged)[rows, None]
                is_read[is_read] = self._has_rival(group, checked.passages.table.tokens, pairings[is_read])
            if is_read.any():
                sentences = _copy_sentences(checked.passages.table.tokens, pairings[is_read])
                owners = rows[is_read.nonzero()[0]]
                is_sure = (pairings["is_sure"] | are_named[places, None])[is_read]
                self._score(group, sentences, owners, is_sure, pairs, found, gains)
        return gains[facts.with_text]

    def _is_learnt(self, group: Group) -> bool:
        return bool(group.learned.patterns or self.classifier.rows(relation_keys(group, 1))[0])

    def _has_rival(self, group: Group, tokens: Array, pairings: Array) -> Array:
        """Whether a word of a rival relation stands between the mentions."""
        rivals = self.readers[group.learned.relation.name].cue_keys[-1]
        places = np.flatnonzero(among(tokens["key"], rivals))
        return np.asarray(
            np.searchsorted(places, pairings["subject"][:, 0])
            != np.searchsorted(places, pairings["object"][:, 0])
        )

    def _score(
        self,
        group: Group,
        sentences: _Sentences,
        owners: Array,
        is_sure: Array,
        pairs: Array,
        found: Findings,
        gains: Array,
    ) -> None:
        units, words, subjects, objects = sentences
        reader = self.readers[group.learned.relation.name]
        mentions = reader.measure(units, subjects, objects, words)
        features = np.hstack([structured_to_unstructured(mentions), pairs[owners]])
        own = self.classifier.rows(relation_keys(group, len(features)))
        logits = self.classifier.logits(features, own)
        order = np.lexsort((-logits, owners))
        best = order[np.diff(owners[order], prepend=-1) > 0]
        rows, limits, is_learnt = owners[best], self.classifier.limits(own[best]), self._is_learnt(group)
        scores = self.classifier.probabilities(features[best], own[best])
        is_opposed = bool(group.learned.patterns) | (mentions["rival_cue"][best] > 0)
        found.otherwise[rows] = is_opposed & (scores < limits["reject_below"])
        show_context(found, rows, mentions[best])
        if is_learnt:
            gains[rows] = logits[best].clip(_MOST_AGAINST, _MOST_FOR)
            is_high = (scores >= limits["accept_from"]) & ~found.astray[rows]
            is_high &= is_sure[best]  # The right words around a lookalike are of another thing.
            found.worded[rows] |= is_high
            for column in (found.stated, found.sure):
                column[rows] |= is_high & found.by_pattern[rows]
            matched, patterns = reader.matched(units, subjects[best], objects[best])
            for row, pattern in zip(rows[matched].tolist(), patterns.tolist(), strict=True):
                found.patterns[row].append(pattern)
