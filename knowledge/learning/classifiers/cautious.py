"""Moves a classifier towards a user's labels only as far as held-out labels show a gain."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.classifiers.labelled import Sample, Spread, fit_departures, grouped_folds
from tailsieve.knowledge.learning.classifiers.thresholds import ENOUGH_OF_EACH, balanced_threshold
from tailsieve.knowledge.tables.classifier import Classifier

_FOLDS = 5
_SPREADS = (Spread(0.15, 0.05, 0.5), Spread(0.5, 0.25, 1.0))
_STEPS = (0.5, 1.0)  # Shares of the way from the label-free weights to the fitted ones.
_BY_CHANCE, _STANDARD_ERRORS = 0.01, 2.0


class Fit(NamedTuple):
    classifier: Classifier
    held_out: Array  # Each label's probability, from a fit that did not see it.
    kept_because: str | None = None  # Why the weights did not move.


def _moved(base: Classifier, fitted: Classifier, step: float, centre: Array) -> Classifier:
    """A weight that would change its sign stops at 0, and the intercept makes up for it."""
    before = base.weights[np.append(0, base.rows(fitted.keys[:, None]))]
    weights = before + step * (fitted.weights - before)
    crossed = np.where(weights[:, :-1] * before[:, :-1] < 0, weights[:, :-1], 0)
    weights[:, :-1] -= crossed
    weights[:, -1] += crossed @ centre
    return replace(base, keys=fitted.keys, weights=weights, thresholds=fitted.thresholds.copy())


def _scores(model: Classifier, sample: Sample) -> Array:
    return model.probabilities(sample.features, model.rows(sample.keys))


def _sure_gain(before: Array, after: Array, sample: Sample) -> float:
    """The gain in log-likelihood, less what chance could give. One entity's labels count as one."""
    gains = np.log(np.where(sample.good, after / before, (1 - after) / (1 - before)))
    by_entity = np.bincount(np.unique(sample.groups, return_inverse=True)[1], gains)
    return float(by_entity.mean() - _STANDARD_ERRORS * by_entity.std() / np.sqrt(len(by_entity)))


def fit_with_labels(base: Classifier, sample: Sample) -> Fit:
    """The spread, the step and the threshold are chosen on scores held out within the sample."""
    before, good = _scores(base, sample), sample.good
    if min(good.sum(), (~good).sum()) < ENOUGH_OF_EACH:
        return Fit(
            base, before, f"it takes {ENOUGH_OF_EACH} good and {ENOUGH_OF_EACH} bad labels to move them"
        )
    # Corrections are the model's worst cases. Held-out ones would praise a model that does its opposite.
    if mannwhitneyu(before[good], before[~good], alternative="greater").pvalue > _BY_CHANCE:
        return Fit(base, before, "the labels look like corrections, and not like a fair sample")
    folds, centre = (
        grouped_folds(sample.groups, _FOLDS, seed=0),
        sample.features.mean(axis=0, dtype=np.float64),
    )
    scores = {(spread, step): before.copy() for spread in _SPREADS for step in _STEPS}
    for held in (folds == fold for fold in np.unique(folds) if folds.any()):
        for spread in _SPREADS:
            fitted = fit_departures(base, sample[~held], spread)
            for step in _STEPS:
                scores[spread, step][held] = _scores(_moved(base, fitted, step, centre), sample[held])
    sure = [tried for tried, after in scores.items() if _sure_gain(before, after, sample) > 0]
    if not sure:
        return Fit(base, before, "held-out labels showed no gain")
    spread, step = max(sure, key=lambda tried: np.log(np.where(good, scores[tried], 1 - scores[tried])).sum())
    moved = _moved(base, fit_departures(base, sample, spread), step, centre)
    moved.thresholds[moved.rows(sample.keys.reshape(-1, 1))] = balanced_threshold(scores[spread, step], good)
    return Fit(moved, scores[spread, step])
