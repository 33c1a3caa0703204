"""Labelled rows against one snapshot: their groups and folds, and our model's predictions for them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.evidence.isa.features import FEATURES
from tailsieve.knowledge.judging.groups import group_of
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.judging.verdicts import Verdicts
from tailsieve.knowledge.learning.classifiers.cautious import fit_with_labels
from tailsieve.knowledge.learning.classifiers.labelled import Sample, grouped_folds, labelled_samples
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.tables.catalogue import Special
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import term_keys
from tailsieve.schemas.errors import TailsieveError


def _predictions(verdicts: Verdicts) -> Predictions:
    return Predictions(
        verdicts.outcomes["score"].copy(), verdicts.decided("accept"), verdicts.decided("reject")
    )


class Trial:
    def __init__(self, validator: Validator, rows: Sequence[Labelled]) -> None:
        if not rows:
            raise TailsieveError("The labels have no rows. Add rows of subject, relation, object and label.")
        self.validator, self.rows, self.tables = validator, rows, read_tables(validator.snapshot)
        self.candidates = [row.candidate for row in rows]
        self.verdicts = validator.judge_columns(self.candidates)
        self.good = np.array([row.good for row in rows], bool)
        self.entities = term_keys([each.subject for each in self.candidates], self.tables.stems)
        senses = list(map(validator.sense, self.candidates))
        self.is_all_isa = all(sense is Special.ISA for sense in senses)
        groups = map(partial(group_of, by_head=True), senses, self.candidates)
        names, self.groups = np.unique(
            [name.removeprefix("isA " * self.is_all_isa) for name in groups], return_inverse=True
        )
        self.group_names: list[str] = names.tolist()

    @cached_property
    def samples(self) -> dict[str, tuple[Sample, Array]]:
        return labelled_samples(self.validator, self.rows)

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

    def predict(self, folds: Array | None, without: str | None = None) -> Predictions:
        """Our model, blind to a named block of isA features.

        With folds, each is decided by what `train` would fit to the others, threshold included.
        """
        samples, held = dict(self.samples) if without or folds is not None else {}, {}
        if without:
            # A block held at its mean tells no row from another, and leaves the average log-odds in place.
            (sample, places), columns = samples["isa"], [name.startswith(f"{without}.") for name in FEATURES]
            means = sample.features.mean(axis=0)
            held = dict(compress(zip(FEATURES, means.tolist(), strict=True), columns))
            samples["isa"] = replace(sample, features=np.where(columns, means, sample.features)), places
        predicted, label_free = _predictions(self.verdicts), self.validator.label_free
        for rows in [np.ones(len(self.rows), bool)] if folds is None else folds == np.unique(folds)[:, None]:
            models = (
                self.validator.models
                if folds is None
                else label_free
                | {
                    name: fit_with_labels(label_free[name], sample[~rows[places]]).classifier
                    for name, (sample, places) in samples.items()
                    if not rows[places].all()
                }
            )
            validator = self.validator.with_models(models | {"isa": models["isa"].holding(held)})
            verdicts = validator.judge_columns(list(compress(self.candidates, rows)))
            for column, own in zip(predicted, _predictions(verdicts), strict=True):
                column[rows] = own
        return predicted
