"""The paper's way to a verdict: a classifier on a few scores, fitted to each class alone."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from tailsieve.knowledge.compiled import Array
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.learning.classifiers.labelled import Sample, grouped_folds
from tailsieve.knowledge.learning.classifiers.thresholds import balanced_threshold

LOGISTIC = "logistic regression"
CLASSIFIERS: dict[str, Callable[[], Any]] = {
    LOGISTIC: partial(LogisticRegression, solver="liblinear", intercept_scaling=10, random_state=0),
    "decision tree": partial(DecisionTreeClassifier, criterion="entropy", min_samples_leaf=2, random_state=0),
    "random forest": partial(RandomForestClassifier, n_estimators=20, random_state=0),
    "polynomial SVM": partial(SVC, kernel="poly", degree=2, coef0=1.0),
    "RBF SVM": partial(SVC, kernel="rbf"),
    "naive Bayes": partial(GaussianNB, var_smoothing=1e-3),
    "perceptron": partial(Perceptron, random_state=0),
}
UNFITTED_THRESHOLD = 0.3  # Algorithm 2's threshold on a similarity.
_INNER_FOLDS = 3


def _class_scores(classifier: str, known: Sample, features: Array) -> Array:
    centre, spread = known.features.mean(axis=0), known.features.std(axis=0)
    spread = np.where(spread > 1e-9, spread, 1.0)
    model = CLASSIFIERS[classifier]().fit((known.features - centre) / spread, known.good)
    scaled = (features - centre) / spread
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(scaled)[:, 1])
    return np.asarray(expit(model.decision_function(scaled)))


def _scores(classifier: str, training: Sample, held: Sample) -> Array:
    """A class with nothing to learn from gets its share of good pairs, smoothed towards that of all."""
    overall = (training.good.sum() + 1) / (len(training.good) + 2)
    scores = np.empty(len(held.good))
    for head in np.unique(held.keys[:, 1]):
        known, rows = training[training.keys[:, 1] == head], held.keys[:, 1] == head
        if 0 < known.good.sum() < len(known.good) and np.ptp(known.features, axis=0).max() > 1e-9:
            scores[rows] = _class_scores(classifier, known, held.features[rows])
        else:
            scores[rows] = (known.good.sum() + overall) / (len(known.good) + 1)
    return scores


def _held_out(classifier: str, sample: Sample, folds: Array) -> Array:
    scores = np.empty(len(folds))
    for fold in np.unique(folds):
        scores[folds == fold] = _scores(classifier, sample[folds != fold], sample[folds == fold])
    return scores


def predict_per_class(sample: Sample, folds: Array | None, classifier: str = LOGISTIC) -> Predictions:
    """Cross-validate, with each threshold from the training folds. With no folds, take the mean score."""
    if folds is None:
        scores = sample.features.mean(axis=1).clip(0, 1)
        return Predictions.decided(scores, scores > UNFITTED_THRESHOLD)
    thresholds = np.empty(len(folds))
    for fold in np.unique(folds):
        training = sample[folds != fold]
        inner = _held_out(classifier, training, grouped_folds(training.groups, _INNER_FOLDS, seed=0))
        thresholds[folds == fold] = balanced_threshold(inner, training.good)
    scores = _held_out(classifier, sample, folds)
    return Predictions.decided(scores, scores >= thresholds)
