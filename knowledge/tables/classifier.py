"""A logistic regression as plain arrays, with its own weights for the classes that have labels.

Boosted trees may add to its log-odds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.store.sections import read_only
from tailsieve.knowledge.tables.trees import Trees, log_odds
from tailsieve.knowledge.text.keys import KeyIndex, find
from tailsieve.schemas.errors import TailsieveError

EVEN = 0.5  # The threshold where no labels give another.
KNOWN_SCORE = 0.9  # The least that a known fact scores.
VETOED_SHARE = 0.05  # What is left of a score where a finding settles the matter against it.
REJECT_BELOW = 0.15  # The lower threshold, where no examples give another.
# `balanced` decides where nothing may abstain. With `is_measured`, labels set the lower threshold, and a low
# score rejects by itself. With `is_tuned`, they set the upper one, and it holds for plain statements too.
THRESHOLDS = np.dtype(
    [
        ("balanced", float),
        ("accept_from", float),
        ("reject_below", float),
        ("is_measured", bool),
        ("has_own_weights", bool),
        ("is_tuned", bool),
    ]
)
_DROPPED = ("sentence.states", "sentence.denies")  # Format 1 has these for isA, where they are now findings.
_RENAMED = {"sentence.cue_leads_target": "sentence.cue_leads_object"}  # Format 1 has the old name.


class Stored(msgspec.Struct):
    """A classifier as a snapshot holds it."""

    features: list[str]
    keys: list[int]
    weights: list[list[float]]
    thresholds: list[float]
    accept_from: float | None = None
    reject_below: float = REJECT_BELOW
    is_measured: bool = False
    is_tuned: bool = False
    trees: list[list[list[float]]] = []


@kernel
def _rows(index: KeyIndex, keys: Array, rows: Array) -> None:
    for item in range(len(keys)):
        for choice in range(keys.shape[1]):
            if rows[item] == 0:
                rows[item] = find(index, keys[item, choice]) + 1


@kernel
def _logits(weights: Array, rows: Array, features: Array, logits: Array) -> None:
    """Summed in one order, unlike a matrix product, so that a batch's size cannot move a score."""
    for item in range(len(features)):
        own = weights[rows[item]]
        total = own[-1]
        for feature in range(features.shape[1]):
            total += own[feature] * features[item, feature]
        logits[item] = total


@dataclass(frozen=True)
class Classifier:
    """Row 0 serves every class, and row i + 1 the class with `keys[i]`. A row ends with the intercept."""

    features: Sequence[str]
    keys: Array
    weights: Array
    thresholds: Array
    accept_from: float | None = None  # In place of each row's threshold, unless nothing may abstain.
    reject_below: float = REJECT_BELOW
    is_measured: bool = False
    is_tuned: bool = False
    trees: Trees | None = None

    @classmethod
    def shared(cls, features: Sequence[str], weights: Array) -> "Classifier":
        """One row of weights, which accepts what is more likely than not."""
        return cls(features, np.zeros(0, np.uint64), np.array([weights], np.float64), np.array([EVEN]))

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex.of(self.keys)

    def rows(self, keys: Array) -> Array:
        """The row for each item: that of the first of its keys that has one."""
        rows = np.zeros(len(keys), np.int64)
        _rows(self._index, keys, rows)
        return rows

    def logits(self, features: Array, rows: Array) -> Array:
        logits = np.empty(len(features))
        _logits(self.weights, rows, features, logits)
        return logits + log_odds(self.trees, features) if self.trees else logits

    def probabilities(self, features: Array, rows: Array) -> Array:
        """Eq. 10: the probability that each pair is good."""
        return np.asarray(1 / (1 + np.exp(-np.clip(self.logits(features, rows), -30, 30))))

    def limits(self, rows: Array) -> Array:
        """The `THRESHOLDS` of each row."""
        limits = np.empty(len(rows), THRESHOLDS)
        limits["balanced"], limits["is_measured"] = self.thresholds[rows], self.is_measured
        limits["has_own_weights"], limits["is_tuned"] = rows > 0, self.is_tuned
        limits["accept_from"] = limits["balanced"] if self.accept_from is None else self.accept_from
        limits["reject_below"] = np.minimum(limits["accept_from"], self.reject_below)
        return limits

    def holding(self, values: Mapping[str, float]) -> "Classifier":
        """The same, as if these features always had these values."""
        weights, columns = self.weights.copy(), list(map(self.features.index, values))
        weights[:, -1] += weights[:, columns] @ list(values.values())
        weights[:, columns] = 0
        return replace(self, weights=weights)

    def stored(self) -> Stored:
        weights, thresholds = self.weights.round(6).tolist(), self.thresholds.round(6).tolist()
        band = self.accept_from, self.reject_below, self.is_measured, self.is_tuned
        return Stored(
            list(self.features),
            self.keys.tolist(),
            weights,
            thresholds,
            *band,
            [each.tolist() for each in self.trees or ()],
        )

    @classmethod
    def load(cls, stored: Stored, features: Sequence[str]) -> "Classifier":
        """Weights are matched to `features` by name, and a feature that was not fitted counts for nothing."""
        names = [_RENAMED.get(name, name) for name in stored.features]
        if strange := set(names) - {*features, *_DROPPED}:
            raise TailsieveError(
                f"The snapshot uses the feature {min(strange)}. Upgrade Tailsieve to serve it."
            )
        weights = np.zeros((len(stored.weights), len(features) + 1))
        kept = [at for at, name in enumerate(names) if name in features]
        weights[:, [*(features.index(names[at]) for at in kept), -1]] = np.array(stored.weights)[
            :, [*kept, -1]
        ]
        band = stored.accept_from, stored.reject_below, stored.is_measured, stored.is_tuned
        trees = None
        if stored.trees:
            trees = Trees(
                *(np.array(own, each.dtype) for own, each in zip(stored.trees, Trees.blank(0), strict=True))
            )
            trees.features[:] = np.array(list(map(features.index, names)))[trees.features]
        return cls(
            features,
            np.array(stored.keys, np.uint64),
            weights,
            np.array(stored.thresholds),
            *band,
            trees and read_only(trees),
        )


class Models(msgspec.Struct):
    """A snapshot's classifiers by name. Training starts from the label-free ones, so it never compounds."""

    unlabelled: dict[str, Stored]
    trained: dict[str, Stored] = {}
    labels: dict[int, bool] = {}  # By the keys of `evidence/labels`.

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Models":
        return msgspec.msgpack.decode(snapshot.model, type=cls)

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(self)
