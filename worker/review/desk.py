"""One person's way through a pile: the next fact, their answers, and what those show."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from tailsieve.knowledge import Validator
from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.explanation import explain
from tailsieve.knowledge.judging.verdicts import DECISIONS
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, text_of
from tailsieve.worker.review.labels import LabelFile
from tailsieve.worker.review.ordering import Rate, by_worth, fair_draws
from tailsieve.worker.review.pile import Pile, Seen

Answer = Literal["true", "false", "swapped", "skip"]
_OPEN, _TRUE, _FALSE, _SKIPPED = range(4)
_SAMPLE_EVERY, _MOST_LISTED, _AROUND = 4, 200, 600  # The last is in characters, on each side of a span.
_MEASURED = {"accept": _FALSE, "reject": _TRUE}  # The answer that makes each decision an error.


class Filters(Struct):
    decision: str = ""
    relation: str = ""
    reason: str = ""


class _Step(NamedTuple):
    group: int
    before: dict[int, int]  # The states that it changed.
    keys: list[int]  # Of its labels.


def _marked(seen: Seen) -> list[str]:
    """The text before the span, the span, and the text after it."""
    text, span = text_of(seen.candidate) or "", seen.span
    if not span or text[span.start : span.end] != span.text:
        return [text[: 2 * _AROUND] + "…" * (len(text) > 2 * _AROUND), span.text if span else "", ""]
    first, end = max(span.start - _AROUND, 0), span.end + _AROUND
    return [
        "…" * (first > 0) + text[first : span.start],
        span.text,
        text[span.end : end] + "…" * (end < len(text)),
    ]


class Desk:
    def __init__(self, validator: Validator, pile: Pile, labels: LabelFile) -> None:
        self.validator, self.pile, self.labels, self.columns = validator, pile, labels, pile.columns()
        self._order, self._steps = by_worth(self.columns), list[_Step]()
        self._draws = {decision: fair_draws(self.columns, decision) for decision in _MEASURED}
        self._states, self._known = np.zeros(len(self._order), np.int8), dict[int, bool]()
        self._again: int | None = None  # After an undo, its fact comes next.
        self._by_key = np.argsort(self.columns.keys, kind="stable")
        self._sorted_keys = self.columns.keys[self._by_key]
        self._note(labels.rows)

    def _groups_of(self, key: int) -> Array:
        return self._by_key[
            slice(*(np.searchsorted(self._sorted_keys, np.uint64(key), end) for end in ("left", "right")))
        ]

    def _note(self, rows: list[Labelled]) -> tuple[dict[int, int], list[int]]:
        """Marks the groups that some labels settle. Gives their former states, and the labels' new keys."""
        before, added = dict[int, int](), []
        bare, own = (keys.tolist() for keys in self.validator.fact_keys([row.candidate for row in rows]))
        for row, key, own_key in zip(rows, bare, own, strict=True):
            added += [own_key] * (own_key not in self._known)
            self._known[own_key] = row.good
            for group in self._groups_of(key).tolist():
                if (
                    key == own_key
                    or self.validator.fact_keys([self.pile.firsts[group].candidate])[1][0] == own_key
                ):
                    before.setdefault(group, self._states[group])
                    self._states[group] = _TRUE if row.good else _FALSE
        return before, added

    def _rows(self, group: int, answer: Answer) -> list[Labelled]:
        """A label has the sentence only if every repeat does. With none, it holds in every text."""
        fact = self.pile.firsts[group].candidate
        if fact.negated:
            raise TailsieveError("A label cannot hold a denial. Skip this one.")
        is_alone = (
            len(self._groups_of(self.columns.keys[group])) == 1 and group not in self.pile.several_texts
        )
        sentence = fact.sentence if is_alone and self.labels.takes_sentences else None
        rows = [
            Labelled(Candidate(fact.subject, fact.relation, fact.object, sentence=sentence), answer == "true")
        ]
        if answer == "swapped":
            rows.append(
                Labelled(Candidate(fact.object, fact.relation, fact.subject, sentence=sentence), True)
            )
        keys = self.validator.fact_keys([row.candidate for row in rows])[1].tolist()
        if len(set(keys)) < len(keys):
            raise TailsieveError("This fact is the same either way round. Answer true or false.")
        if any(self._known.get(key, row.good) != row.good for key, row in zip(keys, rows, strict=True)):
            raise TailsieveError(
                f"{self.labels.path} has the opposite label. Mend it there, or skip this one."
            )
        return rows

    def answer(self, group: int, answer: Answer) -> None:
        if not 0 <= group < len(self._states) or self._states[group] != _OPEN:
            raise TailsieveError("That fact has an answer already.")
        if answer == "skip":
            self._states[group], step = _SKIPPED, _Step(group, {group: _OPEN}, [])
        else:
            self.labels.add(rows := self._rows(group, answer))
            step = _Step(group, *self._note(rows))
        self._steps.append(step)
        self._again = None

    def undo(self) -> None:
        if not self._steps:
            raise TailsieveError("There is nothing to undo.")
        if self._states[self._steps[-1].group] != _SKIPPED:
            self.labels.take_back()
        self._again, before, keys = self._steps.pop()
        self._states[list(before)] = list(before.values())
        for key in keys:
            del self._known[key]

    def _sample(self, decision: str) -> tuple[Rate, int | None]:
        """Only the draws before the first open one count, so answers in another order cannot bias it."""
        states = self._states[draws := self._draws[decision]]
        done = int(np.argmax(np.append(states, _OPEN) == _OPEN))
        rate = Rate.of(
            int(np.sum(states[:done] == _MEASURED[decision])), int(np.sum(states[:done] != _SKIPPED))
        )
        return rate, int(draws[done]) if done < len(draws) else None

    def _waiting(self, filters: Filters) -> Array:
        columns, is_waiting = self.columns, self._states == _OPEN
        for wanted, column, numbers in (
            (filters.decision, columns.decisions, {str(name): at for at, name in enumerate(DECISIONS)}),
            (filters.relation, columns.relations, self.pile.relations),
            (filters.reason, columns.reasons, self.pile.reasons),
        ):
            if wanted:
                is_waiting &= column == numbers.get(wanted, -1)
        return np.asarray(is_waiting)

    def _next(self, is_waiting: Array) -> Iterator[tuple[int, bool]]:
        """With whether it is of the fair sample."""
        samples = sorted((self._sample(each) for each in _MEASURED), key=lambda sample: sample[0].answered)
        drawn = [group for _, group in samples if group is not None and is_waiting[group]]
        if self._again is not None and is_waiting[self._again]:
            yield self._again, self._again in drawn
        if drawn and len(self._steps) % _SAMPLE_EVERY == _SAMPLE_EVERY - 1:
            yield drawn[0], True
        if is_waiting.any():
            yield int(self._order[is_waiting[self._order].argmax()]), False

    def _shown(self, group: int, is_sample: bool) -> dict[str, Any]:
        seen = self.pile.firsts[group]
        fact, scores = seen.candidate, msgspec.structs.asdict(seen.evidence).items() if seen.evidence else ()
        evidence = {
            "Scores": [f"{name.replace('_', ' ')} {value:.2f}" for name, value in scores if value is not None]
        }
        return {
            "id": group,
            "triple": [fact.subject, f"not {fact.relation}" if fact.negated else fact.relation, fact.object],
            "decision": seen.decision,
            "reason": seen.reason,
            "score": seen.score,
            "count": int(self.columns.counts[self._groups_of(self.columns.keys[group])].sum()),
            "text": _marked(seen),
            "evidence": [
                each for each in (evidence | explain(self.validator, fact).findings).items() if each[1]
            ],
            "is_sample": is_sample,
        }

    def view(self, filters: Filters) -> dict[str, Any]:
        is_waiting, counts = self._waiting(filters), self.columns.counts
        chosen = next(self._next(is_waiting), None)
        return {
            "fact": chosen and self._shown(*chosen),
            "left": int(np.count_nonzero(is_waiting)),
            "labels": len(self.labels.rows),
            "settled": int(counts[(self._states == _TRUE) | (self._states == _FALSE)].sum()),
            "can_undo": bool(self._steps),
            "rates": {decision: self._sample(decision)[0]._asdict() for decision in _MEASURED},
        }

    def overview(self) -> dict[str, Any]:
        """What no answer changes."""

        def listed(names: Any, column: Array) -> list[tuple[str, int]]:
            totals = zip(
                names, np.bincount(column, self.columns.counts, len(names)).astype(int).tolist(), strict=True
            )
            return sorted((each for each in totals if each[1]), key=lambda each: -each[1])[:_MOST_LISTED]

        return {
            "snapshot": self.validator.snapshot_id,
            "file": str(self.labels.path),
            "verdicts": int(self.columns.counts.sum()),
            "choices": {
                "decision": listed(DECISIONS, self.columns.decisions),
                "relation": listed(self.pile.relations, self.columns.relations),
                "reason": listed(self.pile.reasons, self.columns.reasons),
            },
        }
