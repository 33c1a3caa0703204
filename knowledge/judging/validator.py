"""The entry to judging, for Python users and for every command."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import copy
from itertools import count
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.blocks import feature_names
from tailsieve.knowledge.evidence.graph.stage import GraphStage
from tailsieve.knowledge.evidence.interface import SHOWN, Explained, Findings, Stage
from tailsieve.knowledge.evidence.isa.stage import IsaStage
from tailsieve.knowledge.evidence.known.stage import KnownFactStage
from tailsieve.knowledge.evidence.labels.stage import LabelStage, label_keys
from tailsieve.knowledge.evidence.pair.stage import PairStage
from tailsieve.knowledge.evidence.reader.stage import ReaderStage
from tailsieve.knowledge.evidence.sentence.stage import TextStage
from tailsieve.knowledge.judging.canonical import CanonicalNames
from tailsieve.knowledge.judging.documents import Document, filter_documents
from tailsieve.knowledge.judging.order import Assessed, is_reversed, scores_higher, worth_turning
from tailsieve.knowledge.judging.policy import BY_KNOWLEDGE, LEVELS, SCORES, Scores, decide
from tailsieve.knowledge.judging.resolving import Resolved, Resolver
from tailsieve.knowledge.judging.verdicts import DECISIONS, REASONS, SIDES, Verdicts
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.catalogue import Sense, Special
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.fitted import models_of
from tailsieve.knowledge.tables.graph_names import nearest_name
from tailsieve.schemas.checks import MAX_TERM, TERMS, as_candidate
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Decision, Verdict
from tailsieve.schemas.faults import RefusalError

STAGES: tuple[type[Stage], ...] = (IsaStage, PairStage, KnownFactStage, GraphStage, TextStage, LabelStage)
LAST_STAGES: tuple[type[Stage], ...] = (ReaderStage,)
"""These get only the rows that the others leave open."""
CandidateLike = Candidate | Mapping[str, Any] | Sequence[str]
_WARMED = 200
_SHOWN_TYPES = list(map(feature_names(SHOWN).index, SIDES))
_WRONG_TYPES = [REASONS.index("wrong_subject_type"), REASONS.index("wrong_object_type")]
_UNSCORED = Classifier.shared((), np.zeros(1)).limits(np.zeros(1, np.int64))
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
        self._canonical = CanonicalNames(snapshot)
        wanted: dict[type[Stage], bool] = {KnownFactStage: known_facts, LabelStage: labels}
        self._stages, self._last_stages = (
            [stage for kind in kinds if wanted.get(kind, True) and (stage := kind.open(snapshot))]
            for kinds in (STAGES, LAST_STAGES)
        )
        stages = [*self._stages, *self._last_stages]
        self.text_cost = sum(stage.text_cost for stage in stages)
        stored = models_of(snapshot)
        layouts = {
            name: feature_names(layout) for stage in stages for name, layout in stage.classifiers.items()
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
        self.judge(
            Candidate("Ann", name, "Bo", sentence="Ann met Bo.") for name in self.relation_names()[:_WARMED]
        )
        self.judge([Candidate("Ann", "saw", "2", sentence="Ann met 2.")])

    def relation_names(self) -> list[str]:
        return ["isA", *sorted(set(self._resolver.known_names().values()))]

    def nearest_relation(self, name: str) -> str | None:
        """The snapshot's relation whose name is most like this one, if any is."""
        return nearest_name(name, self._resolver.known_names())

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

    def filter_documents(
        self, documents: Iterable[Document], keep: Collection[Decision] = DECISIONS[:1]
    ) -> list[Document]:
        """Copies of LangChain's `GraphDocument`s, with only the facts whose decision is one to keep."""
        return filter_documents(self.judge, documents, keep)

    def fact_keys(self, candidates: Sequence[Candidate]) -> tuple[Array, Array]:
        """The key under which a label holds for each fact in any text, and that for its own text alone."""
        return label_keys(
            self._resolver.facts(self._resolver.resolve(candidates))[0], self._resolver.tables.stems
        )

    def judge_columns(self, candidates: Sequence[Candidate]) -> Verdicts:
        assessed, verdicts = self.assess(candidates)
        self._canonical.fill(candidates, assessed.facts, assessed.found, verdicts)
        if claimed := claimed_types(candidates):
            (rows, sides), pairs = (
                zip(*claimed, strict=True),
                [(each.subject, each.object) for each in claimed.values()],
            )
            places = dict(zip(dict.fromkeys(pairs), count()))
            outcomes = self.assess([Candidate(term, "isA", name) for term, name in places])[1].outcomes
            verdicts.claims[rows, sides] = outcomes[list(map(places.__getitem__, pairs))]
        return verdicts

    def assess(self, candidates: Sequence[Candidate]) -> tuple[Assessed, Verdicts]:
        """The evidence, in the order of each pair that decided, and the verdicts."""
        resolved = self._resolver.resolve(candidates)
        facts, found, scores, default = assessed = self._in_best_order(resolved)
        verdicts = Verdicts.blank(self.snapshot_id, len(candidates))
        if self._last_stages and found.is_open.any():
            began, scored = time.thread_time(), set(found.features)
            for stage in self._last_stages:
                stage.assess(facts, found)
            self._score(found, found.features.keys() - scored, scores)
            default.outcomes[:] = decide(found, scores).outcomes
            verdicts.reader_seconds[found.read] = (time.thread_time() - began) / max(found.read.sum(), 1)
        verdicts.outcomes[:] = (
            default.outcomes if self._abstain else decide(found, scores, abstain=False).outcomes
        )
        verdicts.evidence[:], verdicts.undeclared[:] = (
            found.shown.astype(np.float64).round(3),
            found.unknown_relation & ~found.by_graph & ~found.is_unnamed,
        )
        verdicts.spans[:], verdicts.by_text[:], verdicts.read[:] = found.spans, found.by_text, found.read
        if len(inverse := resolved.inverse.nonzero()[0]):
            verdicts.outcomes["reason"][inverse] = _OTHER_SIDE[verdicts.outcomes["reason"][inverse]]
            verdicts.evidence[inverse[:, None], _SHOWN_TYPES] = verdicts.evidence[
                inverse[:, None], _SHOWN_TYPES[::-1]
            ]
        return assessed, verdicts

    def explain_stages(self, assessed: Assessed) -> Explained:
        parts = (
            stage.explain(assessed.facts, assessed.found) for stage in (*self._stages, *self._last_stages)
        )
        return {heading: items for part in parts for heading, items in part.items()}

    def _score(self, found: Findings, names: Iterable[str], scores: Scores) -> None:
        for name in names:
            model, (rows, keys, values), level = self.models[name], found.features[name], LEVELS[name]
            own = model.rows(keys)
            scores.probability[level, rows] = model.probabilities(values, own)
            scores.thresholds[level][rows] = model.limits(own)

    def _assess(self, resolved: Resolved) -> Assessed:
        facts, found = self._resolver.facts(resolved)
        for stage in self._stages:
            stage.assess(facts, found)
        size = len(facts.subjects)
        scores = Scores(
            np.zeros((len(SCORES), size)), _UNSCORED.repeat(len(SCORES) * size).reshape(len(SCORES), size)
        )
        self._score(found, found.features, scores)
        verdicts = Verdicts.blank(self.snapshot_id, size)
        verdicts.outcomes[:], found.is_open = decide(found, scores)
        return Assessed(facts, found, scores, verdicts)

    def _in_best_order(self, resolved: Resolved) -> Assessed:
        """Finds the swapped pairs, and turns a symmetric pair that holds better the other way round."""
        forward = self._assess(resolved)
        if not len(rows := worth_turning(forward)):
            return forward
        backward = self._assess(resolved.turned(rows))
        symmetric = np.array([each.relation.symmetric for each in self._resolver.learned])[
            resolved.relations[rows]
        ]
        swapped = rows[~symmetric & is_reversed(forward, rows, backward)]
        better = symmetric & scores_higher(forward, rows, backward)
        better &= ~forward.verdicts.because("contradicts_known_fact")[rows]
        for row in rows[better].tolist():
            resolved.subjects[row], resolved.objects[row] = resolved.objects[row], resolved.subjects[row]
        _, found, scores, verdicts = assessed = self._assess(resolved) if better.any() else forward
        if len(swapped):
            found.reversed[swapped], scores.probability[BY_KNOWLEDGE, swapped] = (
                True,
                verdicts.outcomes["score"][swapped],
            )
            verdicts.outcomes[:], found.is_open = decide(found, scores)
        return assessed
