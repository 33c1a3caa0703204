"""Chooses the score from which a pair is accepted."""

import numpy as np

from tailsieve.knowledge.compiled import Array
from tailsieve.schemas.errors import TailsieveError

_ENOUGH_OF_EACH = 20


def balanced_threshold(scores: Array, good: Array) -> float:
    """The threshold with the best F1 on good and on bad pairs, weighted by the roots of their shares.

    Scores near a threshold count for both sides, so that one row cannot move it far.
    """
    if min(good.sum(), (~good).sum()) < _ENOUGH_OF_EACH:
        return 0.5
    thresholds = np.linspace(0.2, 0.8, 61)
    accepted = 1 / (1 + np.exp((thresholds[:, None] - scores) / 0.04))
    kept, dropped = accepted @ good, (1 - accepted) @ ~good
    errors = len(good) - kept - dropped
    weighted = good.sum() ** 0.5 * kept / (2 * kept + errors) + (~good).sum() ** 0.5 * dropped / (
        2 * dropped + errors
    )
    return float(thresholds[weighted.argmax()])


def threshold_for_precision(scores: Array, good: Array, target: float) -> float:
    """The lowest threshold at which at least `target` of the accepted pairs are good."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    precision = np.cumsum(good[order]) / np.arange(1, len(good) + 1)
    ends_tie = np.append(ranked[1:] < ranked[:-1], True)
    reached = np.flatnonzero(ends_tie & (precision >= target))
    if len(reached) == 0:
        raise TailsieveError(
            f"No threshold gives a precision of {target} on these labels; the best is "
            f"{precision[ends_tie].max():.3f}. Lower --target-precision, or add labels or knowledge."
        )
    return float(np.floor(ranked[reached[-1]] * 1e4) / 1e4)
