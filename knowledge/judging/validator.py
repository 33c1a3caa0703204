"""The entry to judging, for Python users and for every command."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import feature_names
from tailsieve.knowledge.evidence.interface import SHOWN, Explained, Stage
from tailsieve.knowledge.evidence.isa.stage import IsaStage
from tailsieve.knowledge.evidence.known.stage import KnownFactStage
from tailsieve.knowledge.evidence.labels.stage import LabelStage
from tailsieve.knowledge.evidence.pair.stage import PairStage
from tailsieve.knowledge.evidence.passages import Passages
from tailsieve.knowledge.evidence.sentence.stage import SentenceStage
from tailsieve.knowledge.evidence.sentence.statements import StatementStage
from tailsieve.knowledge.judging.order import Assessed, is_reversed, scores_higher, worth_turning
from tailsieve.knowledge.judging.policy import Scores, decide
from tailsieve.knowledge.judging.resolving import Resolved, Resolver
from tailsieve.knowledge.judging.verdicts import REASONS, SIDES, Verdicts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Sense, Special
from tailsieve.knowledge.tables.classifier import Classifier, Models
from tailsieve.schemas.checks import MAX_TERM, TERMS, as_candidate
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Verdict
from tailsieve.schemas.faults import RefusalError

STAGES: tuple[type[Stage], ...] = (
    IsaStage,
    StatementStage,
    PairStage,
    KnownFactStage,
    SentenceStage,
    LabelStage,
)
CandidateLike = Candidate | Mapping[str, Any] | Sequence[str]
_SHOWN_TYPES = list(map(feature_names(SHOWN).index, SIDES))
_WRONG_TYPES = [REASONS.index("wrong_subject_type"), REASONS.index("wrong_object_type")]
_UNSCORED = Classifier.shared((), np.zeros(1))
_OTHER_SIDE = np.arange(len(REASONS))
_OTHER_SIDE[_WRONG_TYPES] = _WRONG_TYPES[::-1]


def _as_candidate(item: CandidateLike) -> Candidate:
    if isinstance(item, list | tuple) and len(item) == len(TERMS):
        item = dict(zip(TERMS, item, strict=True))
    try:
        return as_candidate(item)
    except (msgspec.ValidationError, RefusalError) as error:
        raise TailsieveError(
            f"Not a candidate: {error}. Give a subject, a relation and an object."
        ) from error


def claimed_types(candidates: Sequence[Candidate]) -> dict[tuple[int, int], Candidate]:
    """The isA fact that each of an extractor's own types stands for, by its row and its place in `SIDES`."""
    return {
        (row, side): Candidate(term, "isA", name[:MAX_TERM])
        for row, each in enumerate(candidates)
        if each.subject_type or each.object_type
        for side, (term, name) in enumerate(
            ((each.subject, each.subject_type), (each.object, each.object_type))
        )
        if name and name.strip()
    }


class Validator:
    """Judges candidates. A verdict depends on nothing but the candidate and the snapshot.

    For evaluation, `known_facts=False` hides the facts of binary relations, and `labels=False` the labels.
    """

    def __init__(
        self, snapshot: Snapshot, *, abstain: bool = True, known_facts: bool = True, labels: bool = True
    ) -> None:
        self.snapshot, self.snapshot_id = snapshot, snapshot.id
        self._resolver, self._abstain = Resolver(snapshot), abstain
        wanted: dict[type[Stage], bool] = {KnownFactStage: known_facts, LabelStage: labels}
        opened = (stage.open(snapshot) for stage in STAGES if wanted.get(stage, True))
        self._stages = [stage for stage in opened if stage is not None]
        stored = Models.of(snapshot)
        layouts = {
            name: feature_names(layout)
            for stage in self._stages
            for name, layout in stage.classifiers.items()
        }
        self.label_free, self.models = (
            {name: Classifier.load(models[name], features) for name, features in layouts.items()}
            for models in (stored.unlabelled, stored.unlabelled | stored.trained)
        )

    @classmethod
    def open(cls, store: str | Path, *, abstain: bool = True) -> "Validator":
        """Verify and open a store's active version, or the one that `STORE@ID` names."""
        return cls(Snapshot.open(store), abstain=abstain)

    def with_models(self, models: Mapping[str, Classifier]) -> "Validator":
        """The same, with these classifiers and otherwise the label-free ones."""
        other = copy(self)
        other.models = {**self.label_free, **models}
        return other

    def warm(self) -> None:
        """Load the compiled kernels now, and not during the first batch."""
        self.judge(Candidate("Ann", name, "Bo", sentence="Ann met Bo.") for name in self.relation_names())

    def relation_names(self) -> list[str]:
        return ["isA", *sorted(each.relation.name for each in self._resolver.learned)]

    def sense(self, candidate: Candidate) -> Sense | Special:
        """What the candidate's relation is taken for."""
        return self._resolver.sense(candidate)

    def judge(self, candidates: Iterable[CandidateLike]) -> list[Verdict]:
        """One verdict for each `Candidate`, mapping or triple, in order. Large batches cost the least."""
        given = list(candidates)
        batch = [item if isinstance(item, Candidate) else _as_candidate(item) for item in given]
        verdicts = self.judge_columns(batch).objects(batch)
        for item, verdict in zip(given, verdicts, strict=True):
            if item is not verdict.candidate and isinstance(item, Mapping):
                verdict.candidate = item
        return verdicts

    def judge_columns(self, candidates: Sequence[Candidate]) -> Verdicts:
        verdicts, _ = self._judge(candidates)
        if claimed := claimed_types(candidates):
            rows, sides = zip(*claimed, strict=True)
            verdicts.claims[rows, sides] = self._judge(list(claimed.values()))[0].outcomes
        return verdicts

    def assess(self, candidates: Sequence[Candidate]) -> tuple[Assessed, Verdicts]:
        """The evidence, in the order of each pair that decided, and the verdicts."""
        verdicts, turned = self._judge(candidates)
        resolved = self._resolver.resolve(candidates)
        for row in turned.tolist():
            resolved.subjects[row], resolved.objects[row] = resolved.objects[row], resolved.subjects[row]
        return self._assess(resolved, Passages(self._resolver.tables.stems)), verdicts

    def explain_stages(self, assessed: Assessed) -> Explained:
        parts = (stage.explain(assessed.facts, assessed.found) for stage in self._stages)
        return {heading: items for part in parts for heading, items in part.items()}

    def _assess(self, resolved: Resolved, passages: Passages) -> Assessed:
        facts, found = self._resolver.facts(resolved, passages)
        for stage in self._stages:
            stage.assess(facts, found)
        count = len(facts.subjects)
        scores = Scores(np.zeros(count), _UNSCORED.limits(np.zeros(count, np.int64)))
        for name, (rows, keys, values) in found.features.items():
            model = self.models[name]
            own = model.rows(keys)
            scores.probability[rows], scores.thresholds[rows] = (
                model.probabilities(values, own),
                model.limits(own),
            )
        verdicts = Verdicts.blank(self.snapshot_id, count)
        verdicts.outcomes[:] = decide(found, scores)
        return Assessed(facts, found, scores, verdicts)

    def _judge(self, candidates: Sequence[Candidate]) -> tuple[Verdicts, Array]:
        """Also gives the rows of symmetric relations that hold better the other way round."""
        resolved, passages = self._resolver.resolve(candidates), Passages(self._resolver.tables.stems)
        _, found, scores, verdicts = forward = self._assess(resolved, passages)
        rows = turned = worth_turning(forward)
        if len(rows):
            backward = self._assess(resolved.turned(rows), passages)
            symmetric = np.array([each.relation.symmetric for each in self._resolver.learned])[
                resolved.relations[rows]
            ]
            better = (
                symmetric
                & scores_higher(forward, rows, backward)
                & ~verdicts.because("contradicts_known_fact")[rows]
            )
            swapped, turned = rows[~symmetric & is_reversed(forward, rows, backward)], rows[better]
            found.reversed[swapped], scores.probability[swapped] = True, verdicts.outcomes["score"][swapped]
            found.take(turned, backward.found, better)
            for column, other in zip(scores, backward.scores, strict=True):
                column[turned] = other[better]
        if len(rows) or not self._abstain:
            verdicts.outcomes[:] = decide(found, scores, abstain=self._abstain)
        verdicts.evidence[:] = found.shown.astype(np.float64).round(3)
        inverse = np.flatnonzero(resolved.inverse)
        verdicts.outcomes["reason"][inverse] = _OTHER_SIDE[verdicts.outcomes["reason"][inverse]]
        verdicts.evidence[inverse[:, None], _SHOWN_TYPES] = verdicts.evidence[
            inverse[:, None], _SHOWN_TYPES[::-1]
        ]
        return verdicts, turned
