import numpy as np
import pytest

from tailsieve.knowledge.learning.classifiers.cautious import fit_with_labels
from tailsieve.knowledge.learning.classifiers.labelled import Sample, grouped_folds
from tailsieve.knowledge.learning.classifiers.thresholds import threshold_for_precision
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.schemas.errors import TailsieveError

BASE = Classifier.shared(["useful", "noise"], np.array([2.0, 0.0, 0.0]))


def sample(seed, size, classes):
    """Pairs whose log-odds are the base's, plus a class's shift and its own use of the second feature."""
    rng = np.random.default_rng(seed)
    features, which = rng.normal(size=(size, 2)).astype(np.float32), rng.integers(len(classes), size=size)
    keys, shift, slope = (np.array(column)[which] for column in zip(*classes, strict=True))
    truth = 1 / (1 + np.exp(-(2 * features[:, 0] + slope * features[:, 1] + shift)))
    keys = np.column_stack([keys, keys]).astype(np.uint64)
    return Sample(features, keys, rng.random(size) < truth, np.arange(size)), truth


def scores(classifier, drawn):
    return classifier.probabilities(drawn.features, classifier.rows(drawn.keys))


def test_scores_are_calibrated_for_each_class():
    classes = [(1, 2.0, 0.0), (2, -1.0, 1.5)]
    fitted = fit_with_labels(BASE, sample(0, 1500, classes)[0]).classifier
    fresh, truth = sample(1, 2000, classes)
    assert (
        np.abs(scores(fitted, fresh) - truth).mean() < 0.03 < 0.1 < np.abs(scores(BASE, fresh) - truth).mean()
    )


def test_a_class_departs_as_far_as_its_labels_justify():
    fresh = sample(1, 500, [(1, 3.0, 0.0)])[0]
    moved = [
        (
            scores(fit_with_labels(BASE, sample(0, size, [(1, 3.0, 0.0)])[0]).classifier, fresh)
            - scores(BASE, fresh)
        ).mean()
        for size in (6, 600)
    ]
    assert moved[0] == 0 and moved[1] > 0.2


def test_twelve_labelled_classes_do_not_move_the_others():
    fitted = fit_with_labels(BASE, sample(0, 1200, [(key, 3.0, 2.0) for key in range(1, 13)])[0]).classifier
    other = sample(1, 500, [(99, 0.0, 0.0)])[0]
    assert np.abs(scores(fitted, other) - scores(BASE, other)).max() < 0.01 and fitted.thresholds[0] == 0.5


def test_labels_on_many_classes_reach_the_others():
    fitted = fit_with_labels(
        BASE, sample(0, 2000, [(key, -2.0, 0.0) for key in range(1, 1000)])[0]
    ).classifier
    other, truth = sample(1, 500, [(9999, -2.0, 0.0)])
    assert np.abs(scores(fitted, other) - truth).mean() < 0.05


@pytest.mark.parametrize("size", [10, 300])
def test_corrections_alone_move_no_weight(size):
    drawn = sample(0, 5000, [(1, 0.0, 0.0)])[0]
    worst = drawn[np.argsort(-np.abs(scores(BASE, drawn) - drawn.good))[:size]]
    fit = fit_with_labels(BASE, worst)
    assert fit.classifier is BASE and fit.kept_because


@pytest.mark.parametrize("seed", range(3))
def test_no_weight_changes_its_sign(seed):
    base = Classifier.shared(["useful", "noise"], np.array([2.0, 0.2, 0.0]))
    weights = fit_with_labels(base, sample(seed, 1000, [(1, 1.0, -1.0)])[0]).classifier.weights
    assert len(weights) == 2 and weights[:, :-1].min() == 0


def test_a_precision_out_of_reach_is_refused():
    with pytest.raises(TailsieveError, match=r"best is 0\.500"):
        threshold_for_precision(np.array([0.9, 0.9, 0.1]), np.array([True, False, False]), 0.95)


@pytest.mark.parametrize("seed", range(3))
def test_an_entity_stays_in_one_fold(seed):
    groups = np.random.default_rng(seed).integers(40, size=300)
    folds = grouped_folds(groups, 10, seed)
    assert len(set(zip(groups, folds, strict=True))) == 40 and len(set(folds)) == 10
