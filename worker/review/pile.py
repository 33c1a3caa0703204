"""The verdicts of a file or a topic, with their repeats grouped."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge import Validator
from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.groups import plain_name
from tailsieve.knowledge.judging.verdicts import DECISIONS
from tailsieve.knowledge.tables.catalogue import Special
from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.events import Candidate, Decision, Evidence, Span
from tailsieve.worker.stream.stored import judge_lots, place_of, read_verdict
from tailsieve.worker.transports.records import Records


class Seen(NamedTuple):
    candidate: Candidate
    decision: Decision
    reason: str
    score: float
    evidence: Evidence | None
    span: Span | None


def _stored(lot: Records) -> Iterator[list[Seen] | str]:
    seen = []
    for row, value in enumerate(lot.values):
        if value and (each := read_verdict(value)):
            own = each.candidate
            fact = Candidate(
                *own.terms(), sentence=own.sentence, negated=own.negated, source_text=own.source_text
            )
            seen.append(Seen(fact, each.decision, each.reason, each.score, each.evidence, each.span))
        elif value:
            yield f"{place_of(lot, row)}: this is no verdict."
    yield seen


def read_seen(
    validator: Validator, lots: Iterable[Records | str], dialect: Dialect
) -> Iterator[list[Seen] | str]:
    """Stored verdicts are taken as they are, and candidates are judged. A text tells of a bad record."""
    for lot in lots:
        if not isinstance(lot, str) and any(value and read_verdict(value) for value in lot.values[:20]):
            yield from _stored(lot)
            continue
        for batch in judge_lots(validator, [lot], dialect):
            if isinstance(batch, str):
                yield batch
            else:
                verdicts = batch.verdicts.objects(batch.items.candidates)
                yield [Seen(v.candidate, v.decision, v.reason, v.score, v.evidence, v.span) for v in verdicts]


class Columns(NamedTuple):
    """One item for each group. A `topic` is a relation, or a class of isA: labels teach within one."""

    keys: Array
    counts: Array
    decisions: Array
    scores: Array
    reasons: Array
    relations: Array
    topics: Array


class Pile:
    """A group is one decision on one fact, in all the spellings that a label on it would settle."""

    def __init__(self, validator: Validator) -> None:
        self._validator, self._groups = validator, dict[tuple[int, str], int]()
        self.firsts, self._counts = list[Seen](), list[int]()
        self.several_texts = set[int]()
        self.reasons, self.relations, self._topics = dict[str, int](), dict[str, int](), dict[str, int]()

    def add(self, seen: Sequence[Seen]) -> None:
        bare = [Candidate(own.subject, own.relation, own.object, negated=own.negated) for own, *_ in seen]
        for key, each in zip(self._validator.fact_keys(bare)[0].tolist(), seen, strict=True):
            if (group := self._groups.setdefault((key, each.decision), len(self.firsts))) == len(self.firsts):
                self.firsts.append(each)
                self._counts.append(1)
            else:
                self._counts[group] += 1
                if each.candidate.sentence != self.firsts[group].candidate.sentence:
                    self.several_texts.add(group)

    def _relation(self, name: str) -> int:
        sense = self._validator.sense(Candidate("-", name, "-"))
        return self.relations.setdefault(
            "isA" if sense is Special.ISA else plain_name(name), len(self.relations)
        )

    def columns(self) -> Columns:
        facts, reasons, topics = [each.candidate for each in self.firsts], self.reasons, self._topics
        numbers = {name: self._relation(name) for name in dict.fromkeys(each.relation for each in facts)}
        typing = self.relations.get("isA")
        names = (each.object.lower() if numbers[each.relation] == typing else each.relation for each in facts)
        return Columns(
            np.array([key for key, _ in self._groups], np.uint64),
            np.array(self._counts),
            np.array([DECISIONS.index(each.decision) for each in self.firsts]),
            np.array([each.score for each in self.firsts]),
            np.array([reasons.setdefault(each.reason, len(reasons)) for each in self.firsts]),
            np.array([numbers[each.relation] for each in facts]),
            np.array([topics.setdefault(name, len(topics)) for name in names]),
        )
