"""`train`: a snapshot's knowledge with a user's labels, and with classifiers fitted to them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.build.pipeline import build_snapshot
from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.knowledge.evidence.labels.stage import label_keys
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.learning.classifiers.cautious import fit_with_labels
from tailsieve.knowledge.learning.classifiers.labelled import labelled_samples
from tailsieve.knowledge.learning.classifiers.targets import Targets, meet_targets
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Draft, Published, Snapshot
from tailsieve.knowledge.tables.classifier import Classifier, Models
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.schemas.errors import TailsieveError

Key = TypeVar("Key")
_JUDGES = {"isa": "isA facts", "pair": "pairs", "sentence": "facts with a sentence"}


class Trained(NamedTuple):
    published: Published
    changes: list[str]  # In words.


def _without_conflicts(keys: Sequence[Key], rows: Sequence[Labelled]) -> dict[Key, Labelled]:
    if not rows:
        raise TailsieveError("The labels have no rows. Add rows of subject, relation, object and label.")
    first: dict[Key, Labelled] = {}
    for key, row in zip(keys, rows, strict=True):
        if first.setdefault(key, row).good != row.good:
            fact = row.candidate
            raise TailsieveError(
                f"{first[key].place} and {row.place} give opposite labels to "
                f"{fact.subject} | {fact.relation} | {fact.object}. Remove one of them."
            )
    return first


def _thresholds(model: Classifier) -> str:
    rows = model.limits(np.arange(len(model.weights)))
    accept_from, reject_below = (
        sorted({f"{rows[end].min():.2f}", f"{rows[end].max():.2f}"})
        for end in ("accept_from", "reject_below")
    )
    return f"The thresholds are {' to '.join(reject_below)} and {' to '.join(accept_from)}."


def train_snapshot(
    ref: str | Path,
    rows: Sequence[Labelled],
    store: Path,
    *,
    targets: Targets | None = None,
    activate: bool = False,
) -> Trained:
    """Write the trained version into `store`. Labels of an earlier training are replaced."""
    snapshot = Snapshot.open(ref)
    validator, stored = Validator(snapshot, labels=False).with_models({}), Models.of(snapshot)
    assessed, verdicts = validator.assess([row.candidate for row in rows])
    _, keys = label_keys(assessed.facts, read_tables(snapshot).stems)
    labels = {key: row.good for key, row in sorted(_without_conflicts(keys.tolist(), rows).items())}
    good = np.array([row.good for row in rows])
    overruled = np.count_nonzero(~np.where(good, verdicts.decided("accept"), verdicts.decided("reject")))
    changes = [f"Kept {len(labels):,} labels. {overruled:,} of the {len(rows):,} rows needed theirs."]
    if dropped := len(stored.labels.keys() - labels.keys()):
        changes.append(
            f"Dropped {dropped:,} labels of the earlier training. To keep them, give their file too."
        )
    fitted = {}
    with threadpool_limits(1):
        for name, (sample, places) in sorted(labelled_samples(validator, rows).items()):
            fit = fit_with_labels(validator.label_free[name], sample)
            model = meet_targets(fit, targets or Targets(), assessed, places, sample)
            fitted[name] = model.stored()
            what = (
                f"stay, as {fit.kept_because}"
                if fit.kept_because
                else f"are fitted to {len(places):,} labels"
            )
            changes.append(f"The weights for {_JUDGES[name]} {what}. {_thresholds(model)}")
    manifest = snapshot.manifest
    with Draft(store, base=snapshot) as draft:
        published = draft.publish(
            Models(stored.unlabelled, fitted, labels).encoded(),
            settings=manifest.settings,
            sources=manifest.sources,
            counts={**manifest.counts, "labels": len(labels)},
            trained=True,
            activate=activate,
        )
    return Trained(published, changes)


def build_and_train(
    store: Path,
    recipe: Recipe,
    rows: Sequence[Labelled],
    *,
    activate: bool,
    progress: Progress,
    resources: Resources,
) -> Trained:
    """The version without the labels is never in the store, so no worker can serve it."""
    recipe.check()
    spelt = [
        (*map(str.casefold, (each.subject, each.relation, each.object)), each.sentence)
        for each in (row.candidate for row in rows)
    ]
    _without_conflicts(spelt, rows)  # The plain ones are refused before the build.
    with Draft(store) as holder:
        untrained = holder.scratch / "untrained"
        build_snapshot(untrained, recipe, progress=progress, resources=resources, resume_in=store)
        progress.stage("Fitting to the labels")
        return train_snapshot(untrained, rows, store, activate=activate)
