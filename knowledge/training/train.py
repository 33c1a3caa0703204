"""`train`: a snapshot's knowledge with classifiers fitted to labels."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.relations.catalogue import Sense, Special
from tailsieve.knowledge.scoring.classifier import Classifier
from tailsieve.knowledge.scoring.features import Measured
from tailsieve.knowledge.scoring.models import write_models
from tailsieve.knowledge.scoring.typecheck import TypeCheck
from tailsieve.knowledge.scoring.validator import Validator, query_of
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.knowledge.store import Draft, Published, Snapshot
from tailsieve.knowledge.text.keys import term_keys
from tailsieve.knowledge.training.labelled import Sample, fit_with_labels
from tailsieve.schemas.errors import TailsieveError


class Trained(NamedTuple):
    published: Published
    used: int


def isa_sample(types: TypeCheck, rows: Sequence[Labelled]) -> tuple[Sample, Measured]:
    facts = [row.candidate for row in rows]
    subjects = [fact.subject for fact in facts]
    measured = types.check(
        subjects, [fact.object for fact in facts], [fact.sentence for fact in facts]
    ).measured
    good = np.array([row.good for row in rows], bool)
    return Sample(
        measured.features, measured.class_keys, good, term_keys(subjects, types.tables.stems)
    ), measured


def relation_samples(snapshot: Snapshot, rows: Sequence[Labelled]) -> dict[str, tuple[Sample, Array]]:
    """For each of the two classifiers of relations, the rows whose verdict it decides, and their places."""
    validator = Validator(snapshot)
    validator = Validator(snapshot, models=validator.unlabelled)
    groups = term_keys([row.candidate.subject for row in rows], validator.types.tables.stems)
    by_relation, found = defaultdict(list), defaultdict(list)
    for place, row in enumerate(rows):
        if isinstance(sense := validator.sense(row.candidate), Sense):
            by_relation[sense.relation.name].append((place, query_of(row.candidate, sense)))
    for name, queries in by_relation.items():
        key = validator.relations.readers[name].learned.key
        for (place, _), judged in zip(
            queries, validator.relations.judge(name, [query for _, query in queries]), strict=True
        ):
            if judged.features is not None and not judged.settled:
                found[judged.model].append((judged.features, (key, key), rows[place].good, place))
    samples = {}
    for model, entries in found.items():
        features, keys, good, places = zip(*entries, strict=True)
        sample = Sample(np.array(features), np.array(keys, np.uint64), np.array(good), groups[list(places)])
        samples[model] = sample, np.array(places)
    return samples


def train_snapshot(
    ref: str | Path,
    rows: Sequence[Labelled],
    store: Path,
    *,
    target_precision: float | None = None,
    activate: bool = False,
) -> Trained:
    """Write the trained version into `store`.

    A classifier that the labels do not reach is the label-free one.
    """
    snapshot = Snapshot.open(ref)
    validator = Validator(snapshot)
    usable = [row for row in rows if validator.sense(row.candidate) not in (Special.UNKNOWN, Special.NEGATED)]
    if len({row.good for row in usable}) < 2:
        raise TailsieveError("Training needs both good and bad labels of a relation that the snapshot knows.")
    samples = {name: sample for name, (sample, _) in relation_samples(snapshot, usable).items()}
    if typed := [row for row in usable if validator.sense(row.candidate) is Special.ISA]:
        samples["isa"] = isa_sample(validator.types, typed)[0]
    with threadpool_limits(1):
        fitted: dict[str, Classifier] = {
            name: fit_with_labels(validator.unlabelled[name], sample, target_precision)
            for name, sample in sorted(samples.items())
        }
    manifest = snapshot.manifest
    with Draft(store, base=snapshot) as draft:
        published = draft.publish(
            write_models(validator.unlabelled, fitted),
            settings=manifest.settings,
            sources=manifest.sources,
            counts={**manifest.counts, "labels": len(usable)},
            trained=True,
            activate=activate,
        )
    return Trained(published, len(usable))
