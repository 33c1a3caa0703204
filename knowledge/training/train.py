"""`train`: a snapshot's knowledge with a classifier fitted to labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.scoring.classifier import Classifier, decode_models, encode_models
from tailsieve.knowledge.scoring.features import FEATURES, Measured, measure
from tailsieve.knowledge.scoring.tables import Tables
from tailsieve.knowledge.scoring.typecheck import TypeCheck
from tailsieve.knowledge.scoring.validator import is_isa
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Draft, Published, Snapshot
from tailsieve.knowledge.text.keys import term_keys
from tailsieve.knowledge.training.labelled import Sample, fit_with_labels
from tailsieve.schemas.errors import TailsieveError


class Trained(NamedTuple):
    published: Published
    used: int


def unlabelled_classifier(snapshot: Snapshot) -> Classifier:
    """The classifier that `build` fitted. Training always starts from it, so it never compounds."""
    return Classifier.load(decode_models(snapshot.model)["isa.unlabelled"], FEATURES)


def isa_sample(tables: Tables, rows: Sequence[Labelled]) -> tuple[Sample, Measured]:
    subjects = [row.candidate.subject for row in rows]
    measured = measure(tables, subjects, [row.candidate.object for row in rows])
    good = np.array([row.good for row in rows], bool)
    return Sample(measured.features, measured.class_keys, good, term_keys(subjects, tables.stems)), measured


def train_snapshot(
    ref: str | Path,
    rows: Sequence[Labelled],
    store: Path,
    *,
    target_precision: float | None = None,
    activate: bool = False,
) -> Trained:
    """Write the trained version into `store`."""
    snapshot = Snapshot.open(ref)
    usable = [row for row in rows if is_isa(row.candidate.relation)]
    if len({row.good for row in usable}) < 2:
        raise TailsieveError("Training needs both good and bad labels of a relation that the snapshot knows.")
    base = unlabelled_classifier(snapshot)
    with threadpool_limits(1):
        fitted = fit_with_labels(base, isa_sample(TypeCheck.of(snapshot).tables, usable)[0], target_precision)
    manifest = snapshot.manifest
    with Draft(store, base=snapshot) as draft:
        published = draft.publish(
            encode_models({"isa": fitted, "isa.unlabelled": base}),
            settings=manifest.settings,
            sources=manifest.sources,
            counts={**manifest.counts, "labels": len(usable)},
            trained=True,
            activate=activate,
        )
    return Trained(published, len(usable))
