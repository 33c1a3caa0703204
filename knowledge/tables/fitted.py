"""The weights that ship with the package, for judging text. `make fit` writes them."""

from functools import cache
from pathlib import Path

import msgspec
import numpy as np

from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.classifier import Models, Stored
from tailsieve.knowledge.tables.thesaurus import Keyed

FITTED_FILE = Path(__file__).with_name("fitted.json")


class Fitted(msgspec.Struct):
    classifiers: dict[str, Stored]
    refuted_below: float  # As in `reader.Card`.
    associations: dict[int, float]  # By the keys of `evidence/links/cues.py`.


@cache
def shipped() -> Fitted:
    return msgspec.json.decode(FITTED_FILE.read_bytes(), type=Fitted)


def associations_of(strengths: dict[int, float]) -> Keyed:
    return Keyed.of(np.array(list(strengths), np.uint64), np.array(list(strengths.values())))


def models_of(snapshot: Snapshot) -> Models:
    """A snapshot that was written with no classifier for text gets the shipped one."""
    models = Models.of(snapshot)
    models.unlabelled.setdefault("text", shipped().classifiers["text"])
    return models
