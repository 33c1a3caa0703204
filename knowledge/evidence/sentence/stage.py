"""The stage for a pair with a text, which then decides."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import blank, block, feature_names
from tailsieve.knowledge.evidence.interface import (
    Explained,
    Facts,
    Features,
    Findings,
    Group,
    Layouts,
    label_free,
)
from tailsieve.knowledge.evidence.pair.stage import PAIR, joined, relation_keys, show_context
from tailsieve.knowledge.evidence.sentence.locating import Search, locate
from tailsieve.knowledge.evidence.sentence.mentions import MENTION, MentionReader, open_readers
from tailsieve.knowledge.evidence.sentence.wording import denies
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS

# A text's features are those of its best mention, and then the pair's, which only labels give weight to.
SENTENCE = block(sentence=MENTION, **{name: PAIR[name] for name in PAIR.names or ()})
SENTENCE_FEATURES = feature_names(SENTENCE)


@dataclass(frozen=True)
class SentenceStage:
    classifiers: ClassVar[Layouts] = {"sentence": SENTENCE}
    readers: Mapping[str, MentionReader]
    chooser: Classifier  # Picks the best mention, trained or not.

    @classmethod
    def open(cls, snapshot: Snapshot) -> Self | None:
        readers = open_readers(snapshot)
        return cls(readers, label_free(snapshot, "sentence", SENTENCE)) if readers else None

    def assess(self, facts: Facts, found: Findings) -> None:
        if facts.groups and any(facts.texts):
            pairs = blank(len(facts.texts), PAIR)
            if own := found.features.get("pair"):
                pairs[own.rows] = own.values
            if parts := [part for group in facts.groups for part in self._assess(facts, group, pairs, found)]:
                found.features["sentence"] = joined(parts)

    def _assess(self, facts: Facts, group: Group, pairs: Array, found: Findings) -> Iterator[Features]:
        learned, reader = group.learned, self.readers[group.learned.relation.name]
        every = zip(group.rows.tolist(), group.subjects, group.objects, strict=True)
        searches = {
            row: Search(subject, object, text) for row, subject, object in every if (text := facts.texts[row])
        }
        if not searches:
            return
        rows = np.array(list(searches))
        units, words, subjects, objects, owners = locate(
            list(searches.values()), facts.passages, learned.relation.value
        )
        mentions = reader.measure(units, subjects, objects, words)
        features = np.hstack([structured_to_unstructured(mentions), pairs[rows[owners]]])
        logits = self.chooser.logits(features, self.chooser.rows(relation_keys(group, len(features))))
        order, symbols = np.argsort(logits, kind="stable"), units.symbols.tolist()
        best = dict(zip(owners[order].tolist(), order.tolist(), strict=True)).values()
        chosen = np.array(
            [at for at in best if not denies(symbols, int(subjects[at]), int(objects[at]))], np.int64
        )
        stated = rows[owners[chosen]]

        found.by_text[rows] = found.unstated[rows] = found.supported[rows] = True
        found.opposed[rows] = [search.object.readable for search in searches.values()]
        # A name of the wrong type may have a second sense, so only nonsense vetoes.
        is_closed = np.array([search.subject.text.lower() in CLOSED_WORDS for search in searches.values()])
        found.not_an_entity[rows] |= found.odd_subject[rows] & is_closed
        found.unstated[stated] = False
        found.opposed[stated] = bool(learned.patterns) | (mentions["rival_cue"][chosen] > 0)
        found.patterns |= {row: [] for row in searches}
        found.patterns |= zip(
            stated.tolist(), reader.matched(units, subjects[chosen], objects[chosen]), strict=True
        )
        show_context(found, rows, np.zeros(len(rows), MENTION))
        show_context(found, stated, mentions[chosen])
        yield Features(stated, relation_keys(group, len(stated)), features[chosen])

    def explain(self, facts: Facts, found: Findings) -> Explained:
        return {}
