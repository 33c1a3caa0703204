"""Moves a classifier towards a user's labels only as far as held-out labels show a gain."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.stats import mannwhitneyu

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.classifiers.boosting import fit_trees
from tailsieve.knowledge.learning.classifiers.labelled import Sample, Spread, fit_departures, grouped_folds
from tailsieve.knowledge.learning.classifiers.thresholds import ENOUGH_OF_EACH, balanced_threshold
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.classifier import Classifier

_FOLDS, _TREES = 5, 200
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


def _is_boosted(base: Classifier) -> bool:
    """Whether its features are too raw for weights alone."""
    return "trees" in base.features


def _fitters(base: Classifier, centre: Array) -> list[Callable[[Sample], list[Classifier]]]:
    """Each gives a classifier for each step."""

    def linear(spread: Spread, sample: Sample) -> list[Classifier]:
        fitted = fit_departures(base, sample, spread)
        return [_moved(base, fitted, step, centre) for step in _STEPS]

    def boosted(sample: Sample) -> list[Classifier]:
        trees = fit_trees(sample.features, sample.good, None, _TREES)
        return [
            replace(
                base,
                weights=(1 - step) * base.weights,
                thresholds=base.thresholds.copy(),
                trees=read_only(trees._replace(leaves=step * trees.leaves)),
            )
            for step in _STEPS
        ]

    spreads = _SPREADS[:1] if _is_boosted(base) else _SPREADS
    return [*(partial(linear, spread) for spread in spreads), *[boosted] * _is_boosted(base)]


def _rebanded(model: Classifier, before: Array, after: Array, good: Array) -> Classifier:
    """New trees give scores on a new scale. The two thresholds keep their error rates on the labels."""
    rejected, accepted = (
        np.mean(before[good] < model.reject_below),
        np.mean(before[~good] >= (model.accept_from or 1)),
    )
    return replace(
        model,
        reject_below=float(np.quantile(after[good], rejected, method="lower")),
        accept_from=max(
            float(np.quantile(after[~good], 1 - accepted, method="higher")), float(model.thresholds.max())
        ),
    )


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
    fitters = _fitters(base, centre)
    scores = [before.copy() for _ in range(len(fitters) * len(_STEPS))]
    for held in (folds == fold for fold in np.unique(folds) if folds.any()):
        models = (model for fit in fitters for model in fit(sample[~held]))
        for own, model in zip(scores, models, strict=True):
            own[held] = _scores(model, sample[held])
    sure = [tried for tried, after in enumerate(scores) if _sure_gain(before, after, sample) > 0]
    if not sure:
        return Fit(base, before, "held-out labels showed no gain")
    best = max(sure, key=lambda tried: np.log(np.where(good, scores[tried], 1 - scores[tried])).sum())
    moved = fitters[best // len(_STEPS)](sample)[best % len(_STEPS)]
    moved.thresholds[moved.rows(sample.keys.reshape(-1, 1))] = balanced_threshold(scores[best], good)
    return Fit(_rebanded(moved, before, scores[best], good) if _is_boosted(base) else moved, scores[best])
