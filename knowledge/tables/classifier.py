"""A logistic regression as plain arrays, with its own weights for the classes that have labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import msgspec
import numpy as np

from tailsieve.knowledge.compiled import Array, kernel
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.text.keys import KeyIndex, find
from tailsieve.schemas.errors import TailsieveError

EVEN = 0.5  # The threshold where no labels give another.
KNOWN_SCORE = 0.9  # The least that a known fact scores.
VETOED_SHARE = 0.05  # What is left of a score where a finding settles the matter against it.
_RENAMED = {"sentence.cue_leads_target": "sentence.cue_leads_object"}  # Format 1 has the old name.


class Stored(msgspec.Struct):
    """A classifier as a snapshot holds it."""

    features: list[str]
    keys: list[int]
    weights: list[list[float]]
    thresholds: list[float]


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
        return logits

    def probabilities(self, features: Array, rows: Array) -> Array:
        """Eq. 10: the probability that each pair is good."""
        return np.asarray(1 / (1 + np.exp(-np.clip(self.logits(features, rows), -30, 30))))

    def holding(self, values: Mapping[str, float]) -> "Classifier":
        """The same, as if these features always had these values."""
        weights, columns = self.weights.copy(), list(map(self.features.index, values))
        weights[:, -1] += weights[:, columns] @ list(values.values())
        weights[:, columns] = 0
        return replace(self, weights=weights)

    def stored(self) -> Stored:
        weights, thresholds = self.weights.round(6).tolist(), self.thresholds.round(6).tolist()
        return Stored(list(self.features), self.keys.tolist(), weights, thresholds)

    @classmethod
    def load(cls, stored: Stored, features: Sequence[str]) -> "Classifier":
        """Weights are matched to `features` by name, and a feature that was not fitted counts for nothing."""
        names = [_RENAMED.get(name, name) for name in stored.features]
        if strange := set(names) - set(features):
            raise TailsieveError(
                f"The snapshot uses the feature {min(strange)}. Upgrade Tailsieve to serve it."
            )
        weights = np.zeros((len(stored.weights), len(features) + 1))
        weights[:, [*map(features.index, names), -1]] = stored.weights
        return cls(features, np.array(stored.keys, np.uint64), weights, np.array(stored.thresholds))


class Models(msgspec.Struct):
    """A snapshot's classifiers by name. Training starts from the label-free ones, so it never compounds."""

    unlabelled: dict[str, Stored]
    trained: dict[str, Stored] = {}

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Models":
        return msgspec.msgpack.decode(snapshot.model, type=cls)

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(self)
