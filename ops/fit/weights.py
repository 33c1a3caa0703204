"""Fits a logistic regression in which each weight may have only the sign that its meaning allows.

Spoilt examples differ from real mistakes in ways that a free fit would learn.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ops.fit.examples import Example
from tailsieve.knowledge.compiled import Array

_FOR = (
    "plain is_light relation_here all_here words_here *.best *.seen *.here "
    "link.together link.subject_first link.adjacent "
    "link.verbatim link.coverage link.cue link.same_root link.association link.cue_between link.agrees "
    "link.same_link link.typed link.*.quality link.subject.leads"
)
_AGAINST = (
    "words_missing apart *_missing *.clashes link.cue_apart link.reversed link.other_* "
    "link.narrowed link.detached link.opposite link.hedged "
    "link.denied link.*.in_name link.*.modified link.*.continued link.subject.governed link.*.possesses "
    "link.between.* link.far.* link.near.*"
)
QUICK_SIGNS = dict.fromkeys(_FOR.split(), 1) | dict.fromkeys(_AGAINST.split(), -1)
READER_SIGNS = {"entailed": 1, "contradicted": -1, "backward": -1, "quick": 1}
# Sets whose bad rows are real count for more than those made by a machine, or to order.
_SHARES = {
    "knowledgenet": 1.5,
    "redocred": 1.0,
    "fewrel": 0.5,
    "tekgen": 0.3,
    "wdv": 0.2,
    "carb": 1.0,
    "refchecker": 1.0,
}
_PENALTY = 0.01


def example_weights(examples: Sequence[Example]) -> Array:
    """The good and the bad rows of each set have equal weight. They sum to 1."""
    counts = Counter((each.source, each.good) for each in examples)
    weights = np.array([_SHARES[each.source] / counts[each.source, each.good] for each in examples])
    return np.asarray(weights / weights.sum())


def fit_signed(
    names: Sequence[str], signs: Mapping[str, int], features: Array, examples: Sequence[Example]
) -> Array:
    """The weights, and last the intercept. A feature with no sign gets no weight."""
    allowed = (next((sign for mask, sign in signs.items() if fnmatchcase(name, mask)), 0) for name in names)
    bounds = [(None if sign < 0 else 0, None if sign > 0 else 0) for sign in allowed]
    design = np.column_stack([features, np.ones(len(features))]).astype(np.float64)
    good, shares = np.array([each.good for each in examples]), example_weights(examples)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, shrunk = design @ weights, np.append(weights[:-1], 0)
        value = shares @ np.logaddexp(0, np.where(good, -logits, logits)) + _PENALTY * shrunk @ shrunk
        return value, design.T @ (shares * (expit(logits) - good)) + 2 * _PENALTY * shrunk

    found = minimize(
        loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B", bounds=[*bounds, (None, None)]
    )
    return np.asarray(found.x.round(3))


def score_at_rate(scores: Array, among: Array, may: Array, examples: Sequence[Example], rate: float) -> float:
    """The score below which lies this share of the examples `among`, counting those that it `may` decide."""
    weights = example_weights(examples) * among
    order = np.argsort(scores, kind="stable")
    reached = np.cumsum((weights * may)[order]) / weights.sum()
    return round(float(scores[order][min(int(np.searchsorted(reached, rate)), len(order) - 1)]), 3)
