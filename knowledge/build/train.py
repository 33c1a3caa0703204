"""`train`: a snapshot's knowledge with classifiers fitted to labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.learning.classifiers.labelled import fit_with_labels, labelled_samples
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Draft, Published, Snapshot
from tailsieve.knowledge.tables.catalogue import Special
from tailsieve.knowledge.tables.classifier import Models
from tailsieve.schemas.errors import TailsieveError


class Trained(NamedTuple):
    published: Published
    used: int


def train_snapshot(
    ref: str | Path,
    rows: Sequence[Labelled],
    store: Path,
    *,
    target_precision: float | None = None,
    activate: bool = False,
) -> Trained:
    """Write the trained version into `store`. A classifier that no label reaches stays label-free."""
    snapshot = Snapshot.open(ref)
    validator = Validator(snapshot)
    usable = [row for row in rows if validator.sense(row.candidate) not in (Special.UNKNOWN, Special.NEGATED)]
    if len({row.good for row in usable}) < 2:
        raise TailsieveError("Training needs both good and bad labels of a relation that the snapshot knows.")
    with threadpool_limits(1):
        fitted = {
            name: fit_with_labels(validator.label_free[name], sample, target_precision).stored()
            for name, (sample, _) in sorted(labelled_samples(validator, usable).items())
        }
    manifest = snapshot.manifest
    with Draft(store, base=snapshot) as draft:
        published = draft.publish(
            Models(Models.of(snapshot).unlabelled, fitted).encoded(),
            settings=manifest.settings,
            sources=manifest.sources,
            counts={**manifest.counts, "labels": len(usable)},
            trained=True,
            activate=activate,
        )
    return Trained(published, len(usable))
