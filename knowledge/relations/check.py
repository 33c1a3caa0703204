"""One verdict for a pair, from its types, the corpus, its own sentence and the known facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations import mentions, pairs
from tailsieve.knowledge.relations.facts import KnownFacts, Standing
from tailsieve.knowledge.relations.learned import Learned, Pairs, read_learned
from tailsieve.knowledge.relations.mentions import MENTION_FEATURES, MentionReader
from tailsieve.knowledge.relations.pairs import PAIR_FEATURES, MeasuredPairs, measure_pairs
from tailsieve.knowledge.relations.passages import Claim, locate
from tailsieve.knowledge.relations.wording import denies
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.conceptualise import Conceptualiser
from tailsieve.knowledge.scoring.tables import Tables, assemble
from tailsieve.knowledge.scoring.typecheck import HOPE, KNOWN_SCORE, TypeCheck
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS
from tailsieve.schemas.events import Decision, Reason

# A sentence's features are those of its best mention, and then the pair's, which only labels give weight to.
SENTENCE_FEATURES = (*(f"sentence.{name}" for name in MENTION_FEATURES), *PAIR_FEATURES)
_RIVAL_CUE = MENTION_FEATURES.index("rival_cue")
_ELSEWHERE = 0.45
_UNSURE = 0.49  # The most that a pair scores on its types alone.


class Query(NamedTuple):
    subject: str
    object: str
    sentence: str | None


@dataclass
class Stated:
    """What a sentence says of a pair. With no features, it lacks an argument or denies the fact."""

    features: Array | None = None
    patterns: list[int] = field(default_factory=list)


class Judged(NamedTuple):
    """`decision` may be "abstain"; `passed` is what the score alone decides."""

    decision: Decision
    reason: Reason
    score: float
    passed: bool
    model: str
    features: Array | None  # Those that the model scored.
    evidence: tuple[float | None, ...]  # The two types, the joint context and the best pattern.
    patterns: list[int]

    @property
    def settled(self) -> bool:
        """Whether something other than the model's score decided it."""
        overruled = self.reason in ("contradicts_known_fact", "swapped", "not_an_entity")
        return overruled or (self.reason == "known_fact" and self.model == "pair")


@dataclass(frozen=True)
class RelationCheck:
    """Algorithm 2 and CEPRA's patterns. Arguments are typed by the label-free classifier, trained or not."""

    types: TypeCheck
    pairs: Pairs
    facts: KnownFacts
    readers: dict[str, MentionReader]
    models: Mapping[str, Classifier]
    unlabelled_sentence: Classifier

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        tables: Tables,
        unlabelled: Mapping[str, Classifier],
        models: Mapping[str, Classifier],
        *,
        known_facts: bool,
    ) -> "RelationCheck":
        learned = read_learned(snapshot)
        reader: Conceptualiser = assemble(Conceptualiser, "conceptualiser", snapshot.array)
        return cls(
            TypeCheck(tables, unlabelled["isa"]),
            assemble(Pairs, "pairs", snapshot.array),
            KnownFacts(snapshot.record if known_facts else lambda table, key: None),
            {each.relation.name: MentionReader(each, learned, reader, tables.terms) for each in learned},
            models,
            unlabelled["sentence"],
        )

    def _read_sentences(
        self, reader: MentionReader, queries: Sequence[Query], measured: MeasuredPairs
    ) -> dict[int, Stated]:
        """The best mention in each sentence."""
        learned = reader.learned
        rows = [row for row, query in enumerate(queries) if query.sentence]
        stated = {row: Stated() for row in rows}
        if not rows:
            return stated
        claims = [
            Claim(measured.subjects[row], measured.objects[row], queries[row].sentence or "") for row in rows
        ]
        found = locate(claims, self.types.tables.stems, takes_time=learned.relation.takes_time)
        owners = np.array(rows)[found.claims]
        features = np.hstack(
            [reader.measure(found.units, found.hooks, found.targets, found.words), measured.features[owners]]
        )
        model, symbols = self.unlabelled_sentence, found.units.symbols.tolist()
        logits = model.logits(features, np.full(len(features), _row_of(model, learned)))
        patterns = reader.matched(found.units, found.hooks, found.targets)
        for best in dict(
            zip(owners[order := np.argsort(logits, kind="stable")].tolist(), order.tolist(), strict=True)
        ).values():
            if not denies(symbols, int(found.hooks[best]), int(found.targets[best])):
                stated[int(owners[best])] = Stated(features[best], patterns[best])
        return stated

    def _score(self, name: str, learned: Learned, features: Array) -> tuple[list[float], float]:
        model = self.models[name]
        row = _row_of(model, learned)
        return model.probabilities(features, np.full(len(features), row)).tolist(), float(
            model.thresholds[row]
        )

    def _judge_oriented(
        self, reader: MentionReader, queries: Sequence[Query]
    ) -> tuple[list[Judged], MeasuredPairs]:
        learned = reader.learned
        measured = measure_pairs(
            self.types, self.pairs, learned, [q.subject for q in queries], [q.object for q in queries]
        )
        stated = self._read_sentences(reader, queries, measured)
        pair_scores, pair_threshold = self._score("pair", learned, measured.features)
        judged = []
        for row, pair in enumerate(measured.features):
            standing = self.facts.standing(learned, measured.subjects[row], measured.objects[row])
            if row not in stated:
                model, features, threshold, patterns = "pair", pair, pair_threshold, measured.patterns[row]
                score, reason = _without_sentence(measured, row, standing, pair_scores[row], threshold)
                context = pair[[pairs.JOINT, pairs.PATTERN]]
            else:
                model, features, patterns = "sentence", stated[row].features, stated[row].patterns
                scores, threshold = self._score(
                    model, learned, np.zeros((0, 1), np.float32) if features is None else features[None]
                )
                score, reason = _with_sentence(
                    learned, measured, row, standing, features, max(scores, default=0.0), threshold
                )
                context = np.zeros(2) if features is None else features[[mentions.JOINT, mentions.PATTERN]]
            score = round(score, 4)
            decision: Decision = (
                "abstain" if reason == "no_evidence" else "accept" if score >= threshold else "reject"
            )
            sides = (measured.subject_types.features[row], measured.object_types.features[row])
            evidence = (
                *(None if side[1] else round(float(side[0]), 3) for side in sides),
                *(round(value, 3) or None for value in context.tolist()),
            )
            judged.append(
                Judged(decision, reason, score, score >= threshold, model, features, evidence, patterns)
            )
        return judged, measured

    def judge(self, relation: str, queries: Sequence[Query]) -> list[Judged]:
        """A pair that does not hold is tried the other way round."""
        reader = self.readers[relation]
        judged, measured = self._judge_oriented(reader, queries)
        rows = [
            row
            for row, each in enumerate(judged)
            if each.decision != "accept" or each.reason == "context_match"
        ]
        if not rows:
            return judged
        turned, reverse = self._judge_oriented(
            reader, [Query(queries[row].object, queries[row].subject, queries[row].sentence) for row in rows]
        )
        for at, row in enumerate(rows):
            forward, backward = judged[row], turned[at]
            if reader.learned.relation.symmetric:
                settled = forward.reason == "contradicts_known_fact"
                judged[row] = backward if backward.score > forward.score and not settled else forward
                continue
            misplaced = measured.subject_types.wrong[row] or measured.object_types.wrong[row]
            fits = (reverse.subject_types.right[at] or reverse.object_types.right[at]) and not (
                reverse.subject_types.wrong[at] or reverse.object_types.wrong[at]
            )
            better = backward.decision == "accept" and backward.score > forward.score
            better &= backward.reason == "known_fact" or not (
                measured.object_types.right[row] and not reverse.object_types.right[at]
            )
            clearer = forward.decision != "accept" or backward.reason in ("known_fact", "pattern_match")
            if (better and clearer) or (
                misplaced and fits and backward.decision == "abstain" and not forward.passed
            ):
                judged[row] = forward._replace(
                    decision="reject", reason="swapped", score=round(HOPE * forward.score, 4), passed=False
                )
        return judged


def _row_of(model: Classifier, learned: Learned) -> int:
    return int(model.rows(np.array([[learned.key]], np.uint64))[0])


def _type_fault(measured: MeasuredPairs, row: int) -> Reason | None:
    if measured.subject_types.not_entity[row]:
        return "not_an_entity"
    if measured.subject_types.wrong[row]:
        return "wrong_subject_type"
    return "wrong_object_type" if measured.object_types.wrong[row] else None


def _without_sentence(
    measured: MeasuredPairs, row: int, standing: Standing, score: float, threshold: float
) -> tuple[float, Reason]:
    pair = measured.features[row]
    if standing == Standing.KNOWN and max(score, KNOWN_SCORE) >= threshold:
        return max(score, KNOWN_SCORE), "known_fact"
    fault = _type_fault(measured, row)
    if standing == Standing.CONTRADICTED:
        return HOPE * score, fault or "contradicts_known_fact"
    extracted = pair[[pairs.PATTERN, pairs.SEED]].any()
    if standing == Standing.ELSEWHERE and not extracted:
        score *= _ELSEWHERE
    if (extracted or (not fault and pair[[pairs.TOGETHER, pairs.DESCRIBED]].any())) and score >= threshold:
        return score, "pattern_match" if pair[pairs.PATTERN] else "context_match"
    if fault:
        return min(score, _UNSURE * threshold), fault
    spoken_against = pair[[pairs.TOGETHER, pairs.SAME, pairs.OTHER_OBJECT, pairs.OTHER_SUBJECT]].any()
    return score, "context_mismatch" if spoken_against and score < threshold else "no_evidence"


def _with_sentence(
    learned: Learned,
    measured: MeasuredPairs,
    row: int,
    standing: Standing,
    features: Array | None,
    score: float,
    threshold: float,
) -> tuple[float, Reason]:
    """The sentence decides. A name of the wrong type may have a second sense, so only nonsense vetoes."""
    if measured.subject_types.not_entity[row] and measured.subjects[row].text.lower() in CLOSED_WORDS:
        return HOPE * score, "not_an_entity"
    if measured.object_types.wrong[row] and (
        learned.relation.takes_time or measured.object_types.not_entity[row]
    ):
        return HOPE * score, "wrong_object_type"
    if score < threshold:
        cannot_tell = features is not None and not learned.patterns and not features[_RIVAL_CUE]
        return (
            score,
            "no_evidence" if cannot_tell and standing != Standing.CONTRADICTED else "unsupported_by_sentence",
        )
    if standing == Standing.CONTRADICTED:
        return HOPE * score, "contradicts_known_fact"
    if standing == Standing.KNOWN:
        return score, "known_fact"
    return score, "pattern_match" if features is not None and features[mentions.PATTERN] else "context_match"
