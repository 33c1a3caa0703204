"""Chooses the score from which a pair is accepted."""

import numpy as np
from sklearn.metrics import precision_recall_curve

from tailsieve.knowledge.compiled import Array
from tailsieve.schemas.errors import TailsieveError

ENOUGH_OF_EACH = 20
_BLUR = 0.04  # How near to a threshold a score counts for both sides.


def balanced_threshold(scores: Array, good: Array) -> float:
    """The threshold with the best F1 on good and on bad pairs, weighted by the roots of their shares.

    Scores near a threshold count for both sides, so that one row cannot move it far.
    """
    thresholds = np.linspace(0.2, 0.8, 61)
    accepted = 1 / (1 + np.exp((thresholds[:, None] - scores) / _BLUR))
    kept, dropped = accepted @ good, (1 - accepted) @ ~good
    errors = len(good) - kept - dropped
    weighted = good.sum() ** 0.5 * kept / (2 * kept + errors) + (~good).sum() ** 0.5 * dropped / (
        2 * dropped + errors
    )
    return float(thresholds[weighted.argmax()])


def threshold_for_precision(scores: Array, good: Array, target: float) -> float:
    """The lowest threshold at which at least `target` of the accepted pairs are good."""
    precision, _, thresholds = precision_curve(scores, good)
    if not (precision >= target).any():
        raise TailsieveError(
            f"No threshold gives a precision of {target} on these labels; the best is "
            f"{precision.max(initial=0):.3f}. Lower --target-precision, or add labels or knowledge."
        )
    return float(np.floor(thresholds[precision >= target].min() * 1e4) / 1e4)


def precision_curve(scores: Array, good: Array) -> tuple[Array, Array, Array]:
    """The precision and recall of good rows, from the highest threshold down. Empty if no row is good."""
    if not good.any():
        return np.zeros(0), np.zeros(0), np.zeros(0)
    precision, recall, thresholds = precision_recall_curve(good, scores)
    return precision[-2::-1], recall[-2::-1], thresholds[::-1]
