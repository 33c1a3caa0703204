"""Features by name. A row of a feature matrix is viewed as nested records, in NumPy and in kernels alike."""

from typing import Any

import numpy as np

from tailsieve.knowledge.compiled import Array

Block = Any  # One such record.


def block(*names: str, **inner: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype([*((name, np.float32) for name in names), *inner.items()])


def feature_names(layout: np.dtype[Any], prefix: str = "") -> tuple[str, ...]:
    """Dotted, in the order of the columns."""
    if layout.names is None:
        return (prefix.removesuffix("."),)
    return tuple(name for part in layout.names for name in feature_names(layout[part], f"{prefix}{part}."))


def as_blocks(features: Array, layout: np.dtype[Any]) -> Array:
    """A view, with one record for each row."""
    return np.ndarray(features.shape[:-1], layout, features)


def blank(rows: int, layout: np.dtype[Any]) -> Array:
    return np.zeros((rows, layout.itemsize // np.float32().itemsize), np.float32)
