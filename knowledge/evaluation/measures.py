"""The measures of quality. All lie between 0 and 1, and one that is undefined is NaN."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.metrics import roc_auc_score

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.learning.classifiers.thresholds import precision_curve
from tailsieve.knowledge.tables.classifier import EVEN

RATES = ("bp", "br", "bf1", "gp", "gr", "gf1", "wf1")
OUTCOMES = ("true_rejected", "false_rejected", "true_accepted", "false_accepted")
PRECISION = 0.9
BINS = 10
Figures = dict[str, float]


class Predictions(NamedTuple):
    """One item for each row. A row that is neither accepted nor rejected has abstained."""

    scores: Array
    accepted: Array
    rejected: Array

    @classmethod
    def decided(cls, scores: Array, accepted: Array) -> "Predictions":
        return cls(scores, accepted, ~accepted)

    def take(self, rows: Array) -> "Predictions":
        return Predictions(self.scores[rows], self.accepted[rows], self.rejected[rows])


def mean_of_defined(values: Sequence[float] | Array) -> float:
    defined = [value for value in values if not math.isnan(value)]
    return float(sum(defined) / len(defined)) if defined else math.nan


def _ratio(part: Array, whole: Array) -> Array:
    return np.asarray(part / np.maximum(whole, 1))


def rates(predicted: Predictions, good: Array, groups: Array) -> dict[str, Array]:
    """Each of the `RATES`, for each group present. An abstention lowers recall, and not precision."""
    present = np.bincount(groups) > 0

    def count(chosen: Array) -> Array:
        return np.asarray(np.bincount(groups, chosen)[present])

    found = {}
    for side, truth, said in (("b", ~good, predicted.rejected), ("g", good, predicted.accepted)):
        right, claimed, wanted = count(truth & said), count(said), count(truth)
        found[f"{side}p"], found[f"{side}r"] = _ratio(right, claimed), _ratio(right, wanted)
        found[f"{side}f1"] = _ratio(2 * right, claimed + wanted)
    found["wf1"] = _ratio(found["bf1"] * count(~good) + found["gf1"] * count(good), count(good | ~good))
    return found


def auc(scores: Array, good: Array) -> float:
    """The chance that a good row outscores a bad one. A tie counts half."""
    return float(roc_auc_score(good, scores)) if good.any() and not good.all() else math.nan


def recall_at_precision(scores: Array, good: Array, precision: float = PRECISION) -> float:
    """The highest recall of good rows at any threshold that reaches the precision."""
    reached, recall, _ = precision_curve(scores, good)
    return float(recall[reached >= precision].max(initial=0)) if good.any() else math.nan


def reliability(scores: Array, good: Array) -> tuple[Array, Array, Array]:
    """For each tenth of the scale that has rows: their mean score, their share of good, their number."""
    bins = np.minimum((scores * BINS).astype(np.int64), BINS - 1)
    sizes = np.bincount(bins)
    used = sizes > 0
    sizes = sizes[used]
    return np.bincount(bins, scores)[used] / sizes, np.bincount(bins, good)[used] / sizes, sizes


def risk_by_coverage(predicted: Predictions, good: Array) -> tuple[Array, Array]:
    """The share of rows decided, and the share of those that are wrong, as ever less sure ones are added.

    The verdicts come first, and then the abstentions, each as its score would decide it.
    """
    decided = predicted.accepted | predicted.rejected
    accepted = np.where(decided, predicted.accepted, predicted.scores >= EVEN)
    order = np.lexsort((-np.abs(predicted.scores - EVEN), ~decided))
    counts = np.arange(1, len(good) + 1)
    return counts / len(good), np.cumsum((accepted != good)[order]) / counts


def calibration_error(scores: Array, good: Array) -> float:
    """The gap between score and share of good rows, averaged over the bins by their size."""
    promised, found, sizes = reliability(scores, good)
    return float(np.average(np.abs(promised - found), weights=sizes))


def group_figures(predicted: Predictions, good: Array, groups: Array) -> dict[str, Array]:
    """The rates, AUC, recall at precision 0.9 and share of abstentions of each group."""
    parts = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    scores, abstained = predicted.scores, ~(predicted.accepted | predicted.rejected)
    return {
        **rates(predicted, good, groups),
        "auc": np.array([auc(scores[rows], good[rows]) for rows in parts]),
        "recall_at_p90": np.array([recall_at_precision(scores[rows], good[rows]) for rows in parts]),
        "abstained": np.array([abstained[rows].mean() for rows in parts]),
    }


def pooled_figures(predicted: Predictions, good: Array) -> Figures:
    """The figures of all rows as one group, the `OUTCOMES`, and the calibration error."""
    figures = group_figures(predicted, good, np.zeros(len(good), np.int64))
    pooled = {name: float(values[0]) for name, values in figures.items()}
    shares = (
        float(said[truth].mean()) if truth.any() else math.nan
        for said in (predicted.rejected, predicted.accepted)
        for truth in (good, ~good)
    )
    return {
        **pooled,
        **dict(zip(OUTCOMES, shares, strict=True)),
        "calibration_error": calibration_error(predicted.scores, good),
    }
