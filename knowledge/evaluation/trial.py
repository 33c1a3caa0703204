"""Labelled rows against one snapshot: their groups and folds, and our model's predictions for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.scoring.features import FEATURES, Measured
from tailsieve.knowledge.scoring.typecheck import Checked, decide, outcome_table
from tailsieve.knowledge.scoring.validator import Validator, is_isa
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.keys import Stems, regular_singular, term_keys
from tailsieve.knowledge.training.labelled import fit_with_labels, grouped_folds
from tailsieve.knowledge.training.train import isa_sample, unlabelled_classifier
from tailsieve.schemas.errors import TailsieveError


def _head_noun(phrase: str, key: int, stems: Stems) -> str:
    words = phrase.lower().replace("-", " ").split()
    heads = [word for word, own in zip(words, term_keys(words, stems).tolist(), strict=True) if own == key]
    return regular_singular(heads[0]) if heads else phrase


class Trial:
    """`sample` and `measured` cover the isA rows, whose places are `typed`."""

    def __init__(self, snapshot: Snapshot, rows: Sequence[Labelled], *, abstain: bool) -> None:
        if not rows:
            raise TailsieveError("The labels have no rows. Add rows of subject, relation, object and label.")
        self.rows = rows
        self.validator = Validator(snapshot, abstain=abstain)
        self.tables = self.validator.types.tables
        self.verdicts = self.validator.judge([row.candidate for row in rows])
        self.good = np.array([row.good for row in rows], bool)
        self.entities = term_keys([row.candidate.subject for row in rows], self.tables.stems)
        self.typed = np.flatnonzero([is_isa(row.candidate.relation) for row in rows])
        self.sample, self.measured = isa_sample(self.tables, [rows[place] for place in self.typed.tolist()])
        names, self.groups = np.unique(self._group_names(), return_inverse=True)
        self.group_names: list[str] = names.tolist()
        self._decisions = np.array([decision for decision, _ in outcome_table(abstain)])

    def _group_names(self) -> list[str]:
        """The class's head noun for isA, and otherwise the relation."""
        names = [row.candidate.relation for row in self.rows]
        heads: dict[int, str] = {}
        for place, key in zip(self.typed.tolist(), self.measured.class_keys[:, 1].tolist(), strict=True):
            if key not in heads:
                heads[key] = _head_noun(self.rows[place].candidate.object, key, self.tables.stems)
            names[place] = heads[key] if len(self.typed) == len(names) else f"isA {heads[key]}"
        return names

    def folds(self, count: int, seed: int) -> Array:
        """The fold of each isA row."""
        entities = len(np.unique(self.sample.groups))
        if len(np.unique(self.sample.good)) < 2:
            raise TailsieveError("--folds needs both good and bad isA labels. Add some, or leave it out.")
        if entities < count:
            raise TailsieveError(
                f"The labels name {entities} entities, too few for {count} folds. Lower --folds."
            )
        return grouped_folds(self.sample.groups, count, seed)

    def judged(self) -> Predictions:
        """The snapshot's own verdicts."""
        decisions = np.array([verdict.decision for verdict in self.verdicts])
        scores = np.array([verdict.score for verdict in self.verdicts])
        return Predictions(scores, decisions == "accept", decisions == "reject")

    def predict(self, folds: Array | None, without: str | None = None) -> Predictions:
        """Our model: cross-validated if there are folds, and blind to a named section of features."""
        predicted = self.judged()
        measured = self.measured if without is None else self._blinded(without)
        if folds is not None:
            self._cross_validate(measured, folds, predicted)
        elif without is not None:
            every = np.ones(len(self.typed), bool)
            self._enter(decide(self.validator.types.classifier, measured), every, predicted)
        return predicted

    def _cross_validate(self, measured: Measured, folds: Array, predicted: Predictions) -> None:
        """Each fold is decided by what `train` would fit to the other folds, threshold included."""
        base = unlabelled_classifier(self.validator.snapshot)
        sample = replace(self.sample, features=measured.features)
        for fold in np.unique(folds):
            held = folds == fold
            self._enter(decide(fit_with_labels(base, sample[~held]), measured), held, predicted)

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
