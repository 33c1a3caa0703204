"""How far figures can be trusted: bootstrap intervals, and the Friedman and Bonferroni-Dunn tests."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from scipy import stats

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions, auc, mean_of_defined, rates

ALPHA = 0.05
RESAMPLES = 500


class Ranking(Struct, frozen=True):
    """Variants ranked within each group. The lists follow the variants' order."""

    mean_ranks: list[float]
    chi_square: float
    f_statistic: float
    p_value: float
    critical_difference: float
    differs_from_control: list[bool]


def rank(figures: Array, control: int) -> Ranking:
    """Section 6.2's tests, on a row for each group and a column for each variant. Higher is better."""
    n, k = figures.shape
    ranks = stats.rankdata(-figures.round(9), axis=1).mean(axis=0)
    chi_square = max(float(12 * n / (k * (k + 1)) * ((ranks**2).sum() - k * (k + 1) ** 2 / 4)), 0.0)
    slack = n * (k - 1) - chi_square
    f_statistic = (n - 1) * chi_square / slack if slack > 1e-9 else math.inf
    # F is infinite where all groups agree on the order, however few they are. Then that chance is exact.
    p_value = (
        float(stats.f.sf(f_statistic, k - 1, (k - 1) * (n - 1)))
        if math.isfinite(f_statistic)
        else float(math.factorial(k)) ** (1 - n)
    )
    critical = float(stats.norm.isf(ALPHA / (2 * (k - 1))) * math.sqrt(k * (k + 1) / (6 * n)))
    differs = (np.abs(ranks - ranks[control]) >= critical) & (p_value < ALPHA)
    return Ranking(ranks.tolist(), chi_square, f_statistic, p_value, critical, differs.tolist())


def intervals(
    shuffles: Sequence[Predictions], good: Array, groups: Array, entities: Array, seed: int
) -> dict[str, tuple[float, float]]:
    """95% percentile intervals of the mean over shuffles. An entity is drawn with all of its rows."""
    distinct, entity = np.unique(entities, return_inverse=True)
    random = np.random.default_rng(seed)
    drawn: defaultdict[str, list[float]] = defaultdict(list)
    for _ in range(RESAMPLES):
        times = np.bincount(random.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
        rows = np.repeat(np.arange(len(good)), times[entity])
        taken, truth = [predicted.take(rows) for predicted in shuffles], good[rows]
        for scope, grouping in (("mean", groups[rows]), ("pooled", np.zeros(len(rows), np.int64))):
            found = [rates(predicted, truth, grouping) for predicted in taken]
            for name in ("bf1", "gf1", "wf1"):
                drawn[f"{scope}_{name}"].append(float(np.mean([each[name] for each in found])))
        drawn["pooled_auc"].append(mean_of_defined([auc(each.scores, truth) for each in taken]))
    return {name: _middle(np.array(values)) for name, values in drawn.items()}


def _middle(values: Array) -> tuple[float, float]:
    if np.isnan(values).all():
        return math.nan, math.nan
    low, high = np.nanquantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)
