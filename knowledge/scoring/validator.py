"""The entry to scoring, for Python users and for every command."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import compress, count
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tailsieve.knowledge.relations.catalogue import Catalogue, Sense, Special, denies_class
from tailsieve.knowledge.relations.check import Query, RelationCheck
from tailsieve.knowledge.scoring.claims import add_claims
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.models import read_models
from tailsieve.knowledge.scoring.tables import Tables, assemble
from tailsieve.knowledge.scoring.typecheck import TypeCheck, outcome_table
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.wordclasses import PERSONAL_PRONOUNS
from tailsieve.schemas.checks import TERMS, as_candidate
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate, Decision, Evidence, Reason, Triple, Verdict
from tailsieve.schemas.faults import RefusalError

CandidateLike = Candidate | Mapping[str, Any] | Sequence[str]
_OTHER_SIDE: dict[Reason, Reason] = {
    "wrong_subject_type": "wrong_object_type",
    "wrong_object_type": "wrong_subject_type",
}


def _as_candidate(item: CandidateLike) -> Candidate:
    if isinstance(item, Candidate):
        return item
    is_triple = isinstance(item, list | tuple) and len(item) == 3
    try:
        return as_candidate(dict(zip(TERMS, item, strict=True)) if is_triple else item)
    except (msgspec.ValidationError, RefusalError) as error:
        raise TailsieveError(
            f"Not a candidate: {error}. Give a subject, a relation and an object."
        ) from error


def query_of(candidate: Candidate, sense: Sense) -> Query:
    """The candidate with its arguments in the relation's own order."""
    if sense.inverse:
        return Query(candidate.object, candidate.subject, candidate.sentence)
    return Query(candidate.subject, candidate.object, candidate.sentence)


class Validator:
    """Judges candidates. A verdict depends on nothing but the candidate and the snapshot.

    For evaluation, `models` replaces the snapshot's classifiers, and `known_facts=False` hides the
    facts of binary relations.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        *,
        abstain: bool = True,
        known_facts: bool = True,
        models: Mapping[str, Classifier] | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.snapshot_id = snapshot.id
        self.unlabelled, own = read_models(snapshot.model)
        models = models or own
        tables: Tables = assemble(Tables, "tables", snapshot.array)
        self.types = TypeCheck(tables, models["isa"])
        self.relations = RelationCheck.of(snapshot, tables, self.unlabelled, models, known_facts=known_facts)
        self.catalogue = Catalogue(reader.learned.relation for reader in self.relations.readers.values())
        self._names_class = lru_cache(maxsize=4096)(self.types.names_class)
        self._abstain = abstain
        self._outcomes = outcome_table(abstain)

    @classmethod
    def open(cls, store: str | Path, *, abstain: bool = True) -> "Validator":
        """Verify and open a store's active version, or the one that `STORE@ID` names."""
        return cls(Snapshot.open(store), abstain=abstain)

    def warm(self) -> None:
        """Load the compiled kernels now, and not during the first batch."""
        relations = [relation.name for relation in self.catalogue.relations]
        self.judge(
            [Candidate("Ann", relation, "Bo", sentence="Ann met Bo.") for relation in ("isA", *relations)]
        )

    def sense(self, candidate: Candidate) -> Sense | Special:
        """What the candidate's relation is taken for."""
        if candidate.negated:
            return Special.NEGATED
        sense = self.catalogue.resolve(candidate.relation, candidate.object)
        if sense is Special.COPULA:
            return Special.ISA if self._names_class(candidate.object) else Special.UNKNOWN
        return sense

    def judge(self, candidates: Iterable[CandidateLike]) -> list[Verdict]:
        """One verdict for each `Candidate`, mapping or triple, in order. Large batches cost the least."""
        given = list(candidates)
        batch = [item for item in given if type(item) is Candidate]
        if len(batch) == len(given):
            return self._judge(batch)
        verdicts = self._judge(list(map(_as_candidate, given)))
        for item, verdict in zip(given, verdicts, strict=True):
            if isinstance(item, Mapping):
                verdict.candidate = item
        return verdicts

    def _judge(self, batch: list[Candidate]) -> list[Verdict]:
        verdicts = self._judge_facts(batch)
        add_claims(batch, verdicts, self._judge_facts)
        return verdicts

    def _judge_facts(self, batch: list[Candidate]) -> list[Verdict]:
        names = {"is not" if candidate.negated else candidate.relation for candidate in batch}
        if all(self.catalogue.senses(name) is Special.ISA for name in names):
            typed = self._judge_types(batch)
            for place in compress(count(), map(denies_class, map(attrgetter("object"), batch))):
                typed[place] = self._unjudged(batch[place], "negated")
            return typed
        senses = list(map(self.sense, batch))
        groups: defaultdict[str | Special, list[int]] = defaultdict(list)
        for place, sense in enumerate(senses):
            groups[sense if isinstance(sense, Special) else sense.relation.name].append(place)
        verdicts: dict[int, Verdict] = {}
        for group, places in groups.items():
            part = [batch[place] for place in places]
            if isinstance(group, str):
                judged = self._judge_pairs(
                    group, part, [sense for place in places if isinstance(sense := senses[place], Sense)]
                )
            elif group is Special.ISA:
                judged = self._judge_types(part)
            else:
                judged = [
                    self._unjudged(candidate, "negated" if group is Special.NEGATED else "unknown_relation")
                    for candidate in part
                ]
            verdicts.update(zip(places, judged, strict=True))
        return [verdicts[place] for place in range(len(batch))]

    def _judge_types(self, batch: list[Candidate]) -> list[Verdict]:
        checked = self.types.check(
            [item.subject for item in batch],
            [item.object for item in batch],
            [item.sentence for item in batch],
        )
        cosines = checked.measured.cosines[:, :3].astype(np.float64).round(3)
        shown = cosines.astype(object)
        shown[np.isnan(cosines)] = None
        outcomes = map(self._outcomes.__getitem__, checked.outcomes())
        evidence = map(Evidence, *shown.T.tolist())
        snapshot = self.snapshot_id
        verdicts = [
            Verdict(candidate.id, decision, score, reason, found, candidate, snapshot)
            for candidate, (decision, reason), score, found in zip(
                batch, outcomes, checked.scores.tolist(), evidence, strict=True
            )
        ]
        return _with_corrections(verdicts)

    def _judge_pairs(self, relation: str, batch: list[Candidate], senses: list[Sense]) -> list[Verdict]:
        verdicts = []
        judged = self.relations.judge(relation, list(map(query_of, batch, senses)))
        for candidate, sense, each in zip(batch, senses, judged, strict=True):
            subject_type, object_type, joint, pattern = each.evidence
            reason = each.reason
            if sense.inverse:
                subject_type, object_type, reason = object_type, subject_type, _OTHER_SIDE.get(reason, reason)
            decision: Decision = each.decision if self._abstain else "accept" if each.passed else "reject"
            evidence = Evidence(None, None, joint, subject_type, object_type, pattern)
            verdicts.append(
                Verdict(candidate.id, decision, each.score, reason, evidence, candidate, self.snapshot_id)
            )
        return _with_corrections(verdicts)

    def _unjudged(self, candidate: Candidate, reason: Reason) -> Verdict:
        decision: Decision = "abstain" if self._abstain else "reject"
        subject = candidate.subject.strip()
        if reason == "unknown_relation" and (subject.lower() in PERSONAL_PRONOUNS or subject in ("it", "It")):
            decision, reason = "reject", "not_an_entity"  # No relation that is added later can mend this.
        return Verdict(
            candidate.id, decision, 0.0, reason, Evidence(None, None, None), candidate, self.snapshot_id
        )


def _with_corrections(verdicts: list[Verdict]) -> list[Verdict]:
    for verdict in [verdict for verdict in verdicts if verdict.reason == "swapped"]:
        verdict.corrected = Triple(
            verdict.candidate.object, verdict.candidate.relation, verdict.candidate.subject
        )
    return verdicts
