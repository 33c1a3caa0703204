"""Fits a classifier to labels: the label-free one, plus what all classes share, plus each class's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evidence.isa.features import UNWEIGHTED
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.knowledge.text.keys import term_keys

_LABELS_FOR_OWN_WEIGHTS = 8  # With fewer, a class departs in its intercept alone.
_CLASSES_TO_GENERALISE = 200  # Labels on this many classes carry half their lesson to all the others.


class Spread(NamedTuple):
    """How far weights may depart a priori: the standard deviations of their Gaussian priors."""

    shared: float
    own: float
    intercept: float


@dataclass(frozen=True)
class Sample:
    """Measured pairs with their labels."""

    features: Array
    keys: Array  # For each pair, its class's key and then its head noun's.
    good: Array
    groups: Array  # Pairs of one group, which is their entity, stay in one fold.

    @classmethod
    def joined(cls, samples: Sequence["Sample"]) -> "Sample":
        columns = ((each.features, each.keys, each.good, each.groups) for each in samples)
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def __getitem__(self, rows: Array) -> "Sample":
        return Sample(self.features[rows], self.keys[rows], self.good[rows], self.groups[rows])


def labelled_samples(validator: Validator, rows: Sequence[Labelled]) -> dict[str, tuple[Sample, Array]]:
    """For each classifier, the rows that it scores, and their places. A settled pair is left out."""
    candidates, good = [row.candidate for row in rows], np.array([row.good for row in rows], bool)
    (facts, found, *_), verdicts = validator.with_models({}).assess(candidates)
    groups = term_keys([each.subject for each in candidates], read_tables(validator.snapshot).stems)
    is_open = ~verdicts.because("contradicts_known_fact", "swapped", "not_an_entity")
    is_open &= found.by_text | ~verdicts.because("known_fact")
    is_open[facts.typed] = True
    is_open |= found.informed & found.graph_rival & ~found.graph_declared_rival  # A high score lifts this.
    deciding = {
        "isa": found.is_typed,
        "pair": ~found.by_text & ~found.measured,
        "graph": ~found.by_text,
        "text": ~found.is_typed & ~found.read & ~found.hedged,
        "reader": found.read,
    }
    samples = {}
    for name, (places, keys, values) in found.features.items():
        if (kept := (is_open & deciding[name])[places]).any():
            values = values * ~UNWEIGHTED if name == "isa" else values
            samples[name] = Sample(values, keys, good[places], groups[places])[kept], places[kept]
    return samples


def grouped_folds(groups: Array, count: int, seed: int) -> Array:
    """Each item's fold, of fewer if there are fewer groups."""
    folds, count = np.zeros(len(groups), np.int64), min(count, len(np.unique(groups)))
    splits = (
        GroupKFold(count, shuffle=True, random_state=seed).split(groups, groups=groups) if count > 1 else ()
    )
    for fold, (_, rows) in enumerate(splits):
        folds[rows] = fold
    return folds


def fit_departures(base: Classifier, sample: Sample, spread: Spread) -> Classifier:
    """A classifier with a row for each key in the sample, besides those that the base has."""
    count, width = sample.features.shape
    centre = sample.features.mean(axis=0, dtype=np.float64)
    centred = sample.features - centre
    prior = base.logits(sample.features, base.rows(sample.keys))
    keys, inverse = np.unique(sample.keys, return_inverse=True)
    own, head = inverse.reshape(sample.keys.shape).T
    heads = np.flatnonzero(np.bincount(head, minlength=len(keys)) >= _LABELS_FOR_OWN_WEIGHTS)
    slot = np.searchsorted(heads, head)
    rows = np.flatnonzero(np.isin(head, heads))

    # Each block is scaled by its spread, so that one unit penalty gives each its own prior.
    departures = sparse.csr_array(
        (
            (centred[rows] * spread.own).ravel(),
            (np.repeat(rows, width), (slot[rows, None] * width + np.arange(width)).ravel()),
        ),
        shape=(count, len(heads) * width),
    )
    every = np.arange(count)
    intercepts = sparse.csr_array(
        (
            np.concatenate([np.ones(count), own != head]) * spread.intercept,
            (np.tile(every, 2), np.concatenate([head, own])),
        ),
        shape=(count, len(keys)),
    )
    design = sparse.hstack([prior[:, None], centred * spread.shared, intercepts, departures], format="csr")
    # Four rows that agree with the label-free classifier hold a handful of labels close to it.
    anchors = sparse.csr_array(([2.0, 2.0, -2.0, -2.0], (range(4), [0] * 4)), shape=(4, design.shape[1]))
    model = LogisticRegression(max_iter=500).fit(
        sparse.vstack([design, anchors], format="csr"),
        np.concatenate([sample.good, [True, False, False, True]]),
        sample_weight=np.concatenate([np.ones(count), [8.8, 1.2, 8.8, 1.2]]),
    )

    slope, shared, offsets, departed = np.split(model.coef_[0], np.cumsum([1, width, len(keys)]))

    def uncentred(weights: Array) -> Array:
        return np.concatenate([weights, -(weights @ centre)[..., None]], axis=-1)

    common = uncentred(shared * spread.shared)
    common[-1] += model.intercept_[0]
    weights = slope * base.weights[base.rows(keys[:, None])] + common
    weights[heads] += uncentred(departed.reshape(len(heads), width) * spread.own)
    weights[:, -1] += offsets * spread.intercept
    narrow, wide = np.unique(np.column_stack([own, head])[own != head], axis=0).T
    weights[narrow] = weights[wide]
    weights[narrow, -1] += offsets[narrow] * spread.intercept
    classes = len(np.unique(head))
    reach = classes**2 / (classes**2 + _CLASSES_TO_GENERALISE**2)
    general = (1 - reach) * base.weights[0] + reach * (slope * base.weights[0] + common)
    every_key, first = np.unique(np.concatenate([keys, base.keys]), return_index=True)
    weights = np.vstack([general, np.vstack([weights, base.weights[1:]])[first]])
    return Classifier(base.features, every_key, weights, np.full(len(weights), 0.5))
