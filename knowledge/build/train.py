"""`train`: a snapshot's knowledge with a reader, or with a user's labels and classifiers fitted to them."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.build.pipeline import build_snapshot
from tailsieve.knowledge.build.recipe import Recipe, Resources
from tailsieve.knowledge.evidence.labels.stage import label_keys
from tailsieve.knowledge.judging.policy import LEVELS
from tailsieve.knowledge.judging.validator import Validator
from tailsieve.knowledge.learning.classifiers.cautious import fit_with_labels
from tailsieve.knowledge.learning.classifiers.labelled import labelled_samples
from tailsieve.knowledge.learning.classifiers.targets import Targets, meet_targets
from tailsieve.knowledge.progress import Progress, Silent
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Draft, Published, Snapshot
from tailsieve.knowledge.tables.classifier import Classifier, Models
from tailsieve.knowledge.tables.fitted import models_of, shipped
from tailsieve.knowledge.tables.reader import READER
from tailsieve.knowledge.tables.terms import read_tables
from tailsieve.schemas.errors import TailsieveError

Key = TypeVar("Key")
_JUDGES = {
    "isa": "isA facts",
    "pair": "pairs",
    "graph": "the graph",
    "text": "facts with a text",
    "reader": "the reader",
}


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


def _refuse_plain_conflicts(rows: Sequence[Labelled]) -> None:
    """These need no snapshot to be seen, so they are refused before anything slow."""
    facts = (row.candidate for row in rows)
    spelt = [
        (*map(str.casefold, (each.subject, each.relation, each.object)), each.sentence) for each in facts
    ]
    _without_conflicts(spelt, rows)


def _thresholds(model: Classifier) -> str:
    rows = model.limits(np.arange(len(model.weights)))
    accept_from, reject_below = (
        sorted({f"{rows[end].min():.2f}", f"{rows[end].max():.2f}"})
        for end in ("accept_from", "reject_below")
    )
    return f"The thresholds are {' to '.join(reject_below)} and {' to '.join(accept_from)}."


def _add_reader(
    snapshot: Snapshot, store: Path, reader: str, *, activate: bool, progress: Progress
) -> Trained:
    """Labels and what was fitted to them stay, but for the weights of an earlier reader."""
    progress.stage("Fetching and converting the reader")
    from tailsieve.knowledge.learning.reader import convert_reader

    manifest, models = snapshot.manifest, models_of(snapshot)
    models.unlabelled["reader"] = shipped().classifiers["reader"]
    changes = ["The earlier reader's weights are dropped. Give --labels to fit this one."] * (
        "reader" in models.trained
    )
    models.trained.pop("reader", None)
    with Draft(store, base=snapshot) as draft:
        source = convert_reader(reader, draft.scratch)
        READER.write(draft, draft.scratch)
        published = draft.publish(
            models.encoded(),
            settings=manifest.settings,
            sources=[*(each for each in manifest.sources if each.kind != source.kind), source],
            counts=manifest.counts,
            trained=manifest.trained,
            activate=activate,
        )
    said = f"The reader is {source.name}. Its licence: {source.licence}."
    return Trained(
        replace(published, replaced_trained=published.replaced_trained and not manifest.trained),
        [said, *changes],
    )


def fit_labels(snapshot: Snapshot, rows: Sequence[Labelled], targets: Targets) -> tuple[Models, list[str]]:
    """With what it changes, in words. Labels of an earlier training are replaced."""
    stored = models_of(snapshot)
    validator = Validator(snapshot.with_model(Models(stored.unlabelled).encoded()))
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
            model = meet_targets(fit, targets, assessed, LEVELS[name], places, sample)
            fitted[name] = model.stored()
            what = (
                f"stay, as {fit.kept_because}"
                if fit.kept_because
                else f"are fitted to {len(places):,} labels"
            )
            changes.append(f"The weights for {_JUDGES[name]} {what}. {_thresholds(model)}")
    return Models(stored.unlabelled, fitted, labels), changes


def _add_labels(
    snapshot: Snapshot, store: Path, rows: Sequence[Labelled], targets: Targets, *, activate: bool
) -> Trained:
    (models, changes), manifest = fit_labels(snapshot, rows, targets), snapshot.manifest
    with Draft(store, base=snapshot) as draft:
        published = draft.publish(
            models.encoded(),
            settings=manifest.settings,
            sources=manifest.sources,
            counts={**manifest.counts, "labels": len(models.labels)},
            trained=True,
            activate=activate,
        )
    return Trained(published, changes)


def train_snapshot(
    ref: str | Path,
    rows: Sequence[Labelled] | None,
    store: Path,
    *,
    reader: str | None = None,
    targets: Targets | None = None,
    activate: bool = False,
    progress: Progress | None = None,
) -> Trained:
    """Write the new version into `store`. With both, the reader comes first, and the labels adjust it."""
    snapshot, progress, changes = Snapshot.open(ref), progress or Silent(), []
    if reader and rows is None:
        return _add_reader(snapshot, store, reader, activate=activate, progress=progress)
    _refuse_plain_conflicts(rows or ())
    with ExitStack() as cleanup:
        if reader:
            between = cleanup.enter_context(Draft(store)).scratch / "unlabelled"
            changes = _add_reader(snapshot, between, reader, activate=True, progress=progress).changes[:1]
            snapshot = Snapshot.open(between)
        progress.stage("Fitting to the labels")
        trained = _add_labels(snapshot, store, rows or (), targets or Targets(), activate=activate)
    return Trained(trained.published, [*changes, *trained.changes])


def build_and_train(
    store: Path,
    recipe: Recipe,
    rows: Sequence[Labelled] | None,
    *,
    reader: str | None = None,
    activate: bool,
    progress: Progress,
    resources: Resources,
) -> Trained:
    """The version without the labels or the reader is never in the store, so no worker can serve it."""
    recipe.check()
    if rows is not None:
        _refuse_plain_conflicts(rows)
    if reader:
        from tailsieve.knowledge.learning.reader import check_reader

        check_reader(reader)
    with Draft(store) as holder:
        untrained = holder.scratch / "untrained"
        build_snapshot(untrained, recipe, progress=progress, resources=resources, resume_in=store)
        return train_snapshot(untrained, rows, store, reader=reader, activate=activate, progress=progress)
