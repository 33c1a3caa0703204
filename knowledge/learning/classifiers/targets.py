"""Sets the two thresholds from the error rates that a user can bear."""

from bisect import bisect_left
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.judging.order import Assessed
from tailsieve.knowledge.judging.policy import Scores, decide
from tailsieve.knowledge.judging.verdicts import DECISIONS
from tailsieve.knowledge.learning.classifiers.cautious import Fit
from tailsieve.knowledge.learning.classifiers.labelled import Sample
from tailsieve.knowledge.learning.classifiers.thresholds import threshold_for_precision
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Decision

_TRIED = np.linspace(0, 1, 1001).round(3).tolist()


class Targets(NamedTuple):
    precision: float | None = None
    false_accepted: float | None = None
    true_rejected: float | None = None


def meet_targets(
    fit: Fit, targets: Targets, assessed: Assessed, level: int, places: Array, sample: Sample
) -> Classifier:
    """Rates are those of the whole policy, on held-out scores. `places` are the sample's rows."""

    def rate(model: Classifier, decision: Decision, among: Array) -> float:
        probability, limits = (column.copy() for column in assessed.scores)
        probability[level, places], limits[level][places] = (
            fit.held_out,
            model.limits(model.rows(sample.keys)),
        )
        decisions = decide(assessed.found, Scores(probability, limits)).outcomes["decision"][places]
        return float(np.mean(decisions[among] == DECISIONS.index(decision)))

    def first(
        option: str, most: float, models: list[Classifier], decision: Decision, among: Array
    ) -> Classifier:
        if among.sum() * most < 1:
            kind = "good" if decision == "reject" else "bad"
            raise TailsieveError(f"{option} {most} needs at least {np.ceil(1 / most):.0f} {kind} labels.")
        at = bisect_left(models, True, key=lambda model: rate(model, decision, among) <= most)
        if at == len(models):
            raise TailsieveError(
                f"No threshold meets {option} {most} on these labels; the best is "
                f"{rate(models[-1], decision, among):.3f}. Raise it, or check the labels."
            )
        return models[at]

    model, good = fit.classifier, sample.good
    if targets.precision is not None:
        threshold = threshold_for_precision(fit.held_out, good, targets.precision)
        model = replace(
            model, thresholds=np.full(len(model.weights), threshold), accept_from=None, is_tuned=True
        )
    if targets.false_accepted is not None:
        least = model.thresholds[0] if targets.precision else 0
        rising = [replace(model, accept_from=each, is_tuned=True) for each in _TRIED if each >= least]
        model = first("--max-false-accepted", targets.false_accepted, rising, "accept", ~good)
    if targets.true_rejected is not None:
        falling = [replace(model, reject_below=each, is_measured=True) for each in reversed(_TRIED)]
        model = first("--max-true-rejected", targets.true_rejected, falling, "reject", good)
    return model
