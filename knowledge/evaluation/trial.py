"""Labelled rows against one snapshot: their groups and folds, and our model's predictions for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.relations.catalogue import Sense, Special
from tailsieve.knowledge.scoring.features import FEATURES, Measured
from tailsieve.knowledge.scoring.typecheck import Checked, decide, outcome_table
from tailsieve.knowledge.scoring.validator import Validator
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.keys import Stems, regular_singular, term_keys
from tailsieve.knowledge.training.labelled import fit_with_labels, grouped_folds
from tailsieve.knowledge.training.train import isa_sample, relation_samples
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Verdict


def _head_noun(phrase: str, key: int, stems: Stems) -> str:
    words = phrase.lower().replace("-", " ").split()
    heads = [word for word, own in zip(words, term_keys(words, stems).tolist(), strict=True) if own == key]
    return regular_singular(heads[0]) if heads else phrase


def _predictions(verdicts: Sequence[Verdict]) -> Predictions:
    decisions = np.array([verdict.decision for verdict in verdicts])
    return Predictions(
        np.array([verdict.score for verdict in verdicts]), decisions == "accept", decisions == "reject"
    )


class Trial:
    """`sample` and `measured` cover the isA rows, whose places are `typed`."""

    def __init__(
        self, snapshot: Snapshot, rows: Sequence[Labelled], *, abstain: bool, known_facts: bool = True
    ) -> None:
        if not rows:
            raise TailsieveError("The labels have no rows. Add rows of subject, relation, object and label.")
        self.rows = rows
        self.validator = Validator(snapshot, abstain=abstain, known_facts=known_facts)
        self._options = {"abstain": abstain, "known_facts": known_facts}
        self.tables = self.validator.types.tables
        self.verdicts = self.validator.judge([row.candidate for row in rows])
        self.good = np.array([row.good for row in rows], bool)
        self.entities = term_keys([row.candidate.subject for row in rows], self.tables.stems)
        self._senses = [self.validator.sense(row.candidate) for row in rows]
        self.typed = np.flatnonzero([sense is Special.ISA for sense in self._senses])
        self.sample, self.measured = isa_sample(
            self.validator.types, [rows[place] for place in self.typed.tolist()]
        )
        names, self.groups = np.unique(self._group_names(), return_inverse=True)
        self.group_names: list[str] = names.tolist()
        self._decisions = np.array([decision for decision, _ in outcome_table(abstain)])

    def _group_names(self) -> list[str]:
        """The class's head noun for isA, and otherwise the relation."""
        names = [
            sense.relation.name if isinstance(sense, Sense) else row.candidate.relation
            for row, sense in zip(self.rows, self._senses, strict=True)
        ]
        heads: dict[int, str] = {}
        for place, key in zip(self.typed.tolist(), self.measured.class_keys[:, 1].tolist(), strict=True):
            if key not in heads:
                heads[key] = _head_noun(self.rows[place].candidate.object, key, self.tables.stems)
            names[place] = heads[key] if len(self.typed) == len(names) else f"isA {heads[key]}"
        return names

    def folds(self, count: int, seed: int) -> Array:
        """The fold of each row."""
        entities = len(np.unique(self.entities))
        if len(np.unique(self.good)) < 2:
            raise TailsieveError("--folds needs both good and bad labels. Add some, or leave it out.")
        if entities < count:
            raise TailsieveError(
                f"The labels name {entities} entities, too few for {count} folds. Lower --folds."
            )
        return grouped_folds(self.entities, count, seed)

    def judged(self) -> Predictions:
        """The snapshot's own verdicts."""
        return _predictions(self.verdicts)

    def predict(self, folds: Array | None, without: str | None = None) -> Predictions:
        """Our model: cross-validated if there are folds, and blind to a named section of features."""
        predicted = self.judged()
        measured = self.measured if without is None else self._blinded(without)
        if folds is not None:
            self._cross_validate(measured, folds[self.typed], predicted)
            self._cross_validate_relations(folds, predicted)
        elif without is not None:
            every = np.ones(len(self.typed), bool)
            self._enter(decide(self.validator.types.classifier, measured), every, predicted)
        return predicted

    def _cross_validate(self, measured: Measured, folds: Array, predicted: Predictions) -> None:
        """Each fold is decided by what `train` would fit to the other folds, threshold included."""
        base = self.validator.unlabelled["isa"]
        sample = replace(self.sample, features=measured.features)
        for fold in np.unique(folds) if len(np.unique(folds)) > 1 else ():
            held = folds == fold
            self._enter(decide(fit_with_labels(base, sample[~held]), measured), held, predicted)

    def _cross_validate_relations(self, folds: Array, predicted: Predictions) -> None:
        snapshot, unlabelled = self.validator.snapshot, self.validator.unlabelled
        binary = np.array([isinstance(sense, Sense) for sense in self._senses])
        samples = relation_samples(snapshot, self.rows) if binary.any() else {}
        for fold in np.unique(folds[binary]):
            fitted = {
                name: fit_with_labels(unlabelled[name], sample[kept])
                for name, (sample, places) in samples.items()
                if (kept := folds[places] != fold).any()
            }
            held = np.flatnonzero(binary & (folds == fold))
            validator = Validator(snapshot, models={**unlabelled, **fitted}, **self._options)
            verdicts = validator.judge([self.rows[place].candidate for place in held.tolist()])
            for column, own in zip(predicted, _predictions(verdicts), strict=True):
                column[held] = own

    def _enter(self, checked: Checked, chosen: Array, predicted: Predictions) -> None:
        decisions, places = self._decisions[checked.outcomes()][chosen], self.typed[chosen]
        predicted.scores[places] = checked.scores[chosen]
        predicted.accepted[places], predicted.rejected[places] = decisions == "accept", decisions == "reject"

    def _blinded(self, section: str) -> Measured:
        """A section held at its mean tells no row from another, and leaves the average log-odds in place."""
        features = self.measured.features.copy()
        columns = [name.startswith(f"{section}.") for name in FEATURES]
        features[:, columns] = features[:, columns].mean(axis=0)
        return self.measured._replace(features=features)
