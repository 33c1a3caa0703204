"""Writes knowledge/tables/fitted.json from `training/`: `make fit DATA=FOLDER [SNAPSHOT=STORE]`."""

import argparse
import tempfile
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import compress
from pathlib import Path
from random import Random

import msgspec
import numpy as np

from ops.fit.associations import check_all, fit_associations
from ops.fit.examples import SOURCES, Example, read_aliases, read_examples
from ops.fit.weights import QUICK_SIGNS, READER_SIGNS, fit_signed, score_at_rate
from tailsieve.knowledge.build import Recipe, Resources
from tailsieve.knowledge.build.train import build_and_train
from tailsieve.knowledge.evidence.blocks import feature_names
from tailsieve.knowledge.evidence.links.checking import TextCheck
from tailsieve.knowledge.evidence.links.findings import find_in
from tailsieve.knowledge.evidence.links.weighing import QUICK
from tailsieve.knowledge.evidence.reader.features import READING, read_triple
from tailsieve.knowledge.evidence.reader.model import EntailmentModel
from tailsieve.knowledge.evidence.reader.stage import READ_FEATURES
from tailsieve.knowledge.evidence.sentence.stage import TEXT_FEATURES
from tailsieve.knowledge.learning.classifiers.thresholds import balanced_threshold
from tailsieve.knowledge.progress import Silent
from tailsieve.knowledge.store import Snapshot
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.fitted import FITTED_FILE, Fitted, associations_of

LEARNT_WEIGHT = 0.5  # Of a build's own patterns and wording, which no training set can show.
# The share of all bad examples that the quick check may accept, and of the good ones that the reader reads
# that it may refute. The reader accepts what is more likely than not.
FALSE_ACCEPTED, TRUE_REFUTED = 0.17, 0.005
READ_OF_EACH_KIND = 400  # Good or bad examples of one set.


def fit_quick(check: TextCheck, examples: Sequence[Example]) -> Classifier:
    checked = check_all(check, examples)
    found, features = find_in(checked), checked.weighed.features
    weights = np.insert(fit_signed(feature_names(QUICK), QUICK_SIGNS, features, examples), -1, LEARNT_WEIGHT)
    model, good = Classifier.shared(TEXT_FEATURES, weights), np.array([each.good for each in examples])
    scores = model.probabilities(np.pad(features, ((0, 0), (0, 1))), np.zeros(len(features), np.int64))
    may_accept = (found["stated"] | found["worded"]) & ~found["absent"]
    accept_from = -score_at_rate(-scores, ~good, may_accept, examples, FALSE_ACCEPTED)
    return replace(model, accept_from=accept_from, thresholds=np.array([balanced_threshold(scores, good)]))


def fit_reader(
    check: TextCheck, quick: Classifier, model: EntailmentModel, every: Sequence[Example]
) -> tuple[Classifier, float]:
    """The quick check's log-odds are one feature, on the examples that it leaves open."""
    found = find_in(check_all(check, every))
    left = list(
        compress(
            every, ~(found["absent"] | found["hedged"] | found["denied"] | found["turned"] | found["sure"])
        )
    )
    Random(0).shuffle(left)
    kinds = (
        [each for each in left if (each.source, each.good) == (source, good)]
        for source in SOURCES
        for good in (True, False)
    )
    examples = [each for kind in kinds for each in kind[:READ_OF_EACH_KIND]]
    checked = check_all(check, examples)
    with ThreadPoolExecutor(2) as pool:
        readings = pool.map(
            lambda item: read_triple(model, checked, item, *examples[item][:3], is_typed=False),
            range(len(examples)),
        )
        odds = np.array([each.features for each in readings], np.float32)
    own = np.pad(checked.weighed.features, ((0, 0), (0, 1)))
    logits = quick.logits(own, np.zeros(len(own), np.int64))
    *fitted, share, intercept = fit_signed(
        [*feature_names(READING), "quick"], READER_SIGNS, np.column_stack([odds, logits]), examples
    )
    weights = np.concatenate([fitted, share * quick.weights[0]])
    weights[-1] += intercept
    good = np.array([each.good for each in examples])
    refuted_below = score_at_rate(odds[:, 0], good, good, examples, TRUE_REFUTED)
    return Classifier.shared(READ_FEATURES, weights.round(4)), refuted_below


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with training/")
    parser.add_argument(
        "--snapshot", help="the starter snapshot with the default reader, instead of building it"
    )
    given = parser.parse_args()
    examples, aliases = read_examples(given.data / "training"), read_aliases(given.data / "training")
    # The weights are fitted on other texts than the associations, or they would trust those too far.
    is_held = np.array([zlib.crc32(each.text.encode()) % 3 == 0 for each in examples])
    held = list(compress(examples, is_held))
    with tempfile.TemporaryDirectory(prefix="tailsieve-fit-") as scratch:
        if not given.snapshot:
            build_and_train(
                Path(scratch),
                Recipe(starter=True),
                None,
                reader="default",
                activate=True,
                progress=Silent(),
                resources=Resources(),
            )
        snapshot = Snapshot.open(given.snapshot or scratch)
        check = TextCheck.open(snapshot)
        check = replace(check, cues=check.cues._replace(associations=associations_of({})))
        associations = fit_associations(check, list(compress(examples, ~is_held)), aliases)
        check = replace(check, cues=check.cues._replace(associations=associations_of(associations)))
        quick = fit_quick(check, held)
        reader, refuted_below = fit_reader(check, quick, EntailmentModel.of(snapshot), held)
    fitted = Fitted({"text": quick.stored(), "reader": reader.stored()}, refuted_below, associations)
    FITTED_FILE.write_bytes(msgspec.json.encode(fitted) + b"\n")


if __name__ == "__main__":
    main()
