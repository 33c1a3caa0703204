"""Measures, similarities and tests of significance, against cases worked by hand."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from tailsieve.knowledge.evaluation import measures
from tailsieve.knowledge.evaluation.measures import Predictions
from tailsieve.knowledge.evaluation.perclass import CLASSIFIERS, predict_per_class
from tailsieve.knowledge.evaluation.significance import intervals, rank
from tailsieve.knowledge.evaluation.similarities import SIMILARITIES, compare
from tailsieve.knowledge.evaluation.syntactic import syntactic_scores
from tailsieve.knowledge.learning.classifiers.labelled import Sample, grouped_folds
from tailsieve.knowledge.text.lexicon import Lexicon

GOOD = np.array([1, 1, 1, 1, 0, 0], bool)
SCORES = np.array([0.95, 0.85, 0.65, 0.25, 0.65, 0.15])
DECIDED = Predictions.decided(SCORES, SCORES > 0.5)


def test_pooled_figures():
    """Three of four good rows are accepted, and one of two bad rows. Good wins 6.5 of 8 pairs."""
    assert measures.pooled_figures(DECIDED, GOOD) == approx(
        {
            **{"bp": 1 / 2, "br": 1 / 2, "bf1": 1 / 2, "gp": 3 / 4, "gr": 3 / 4, "gf1": 3 / 4, "wf1": 2 / 3},
            **{"auc": 6.5 / 8, "recall_at_p90": 2 / 4, "abstained": 0},
            **{
                "true_rejected": 1 / 4,
                "false_rejected": 1 / 2,
                "true_accepted": 3 / 4,
                "false_accepted": 1 / 2,
            },
            "calibration_error": (0.05 + 0.15 + 2 * 0.15 + 0.75 + 0.15) / 6,
        }
    )


def test_an_abstention_lowers_recall_and_not_precision():
    answered = np.array([0, 1, 1, 1, 0, 1], bool)
    predicted = Predictions(SCORES, DECIDED.accepted & answered, DECIDED.rejected & answered)
    found = measures.pooled_figures(predicted, GOOD)
    assert [found[key] for key in ("gp", "gr", "br", "abstained")] == approx([1, 1 / 2, 1 / 2, 1 / 3])


def test_a_group_with_no_bad_rows_has_a_bf1_of_zero_and_no_auc():
    found = measures.group_figures(DECIDED, GOOD, np.array([0, 0, 1, 1, 1, 1]))
    assert found["bf1"].tolist() == [0, 0.5]
    assert found["gf1"].tolist() == [1, 0.5]
    assert math.isnan(found["auc"][0])
    assert measures.mean_of_defined(found["auc"]) == 2.5 / 4


def test_friedman_and_bonferroni_dunn():
    """The ranks sum to 5, 8 and 11 over four groups."""
    figures = np.array([[3, 2, 1], [3, 2, 1], [3, 1, 2], [2, 3, 1]], float)
    found = rank(figures, control=0)
    assert found.mean_ranks == [1.25, 2, 2.75]
    assert found.chi_square == approx(4.5) == stats.friedmanchisquare(*figures.T).statistic
    assert found.f_statistic == approx(3 * 4.5 / 3.5)
    assert found.critical_difference == approx(2.241 * math.sqrt(12 / 24), abs=1e-3)
    assert found.differs_from_control == [False] * 3
    assert rank(np.tile(figures, (3, 1)), 0).differs_from_control == [False, False, True]


def test_two_groups_that_agree_prove_nothing():
    assert rank(np.array([[2.0, 1.0], [2.0, 1.0]]), 0).p_value == 0.5


def test_the_bootstrap_draws_entities_and_not_rows():
    random = np.random.default_rng(0)
    good = random.random(60) < 0.6
    scores = (random.random(60) + 0.4 * good) / 1.4

    def drawn(rows, entities):
        predicted = Predictions.decided(scores, scores > 0.5).take(rows)
        return intervals([predicted], good[rows], np.zeros(len(rows), int), entities, seed=1)["pooled_auc"]

    once, repeated = np.arange(60), np.repeat(np.arange(60), 9)
    low, high = drawn(once, once)
    assert low < measures.auc(scores, good) < high
    assert drawn(repeated, repeated) == approx((low, high))
    assert np.ptp(drawn(repeated, np.arange(540))) < (high - low) / 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("cosine", 1 / 2),
        ("Jaccard", 1 / 3),
        ("Tanimoto", 1 / 3),
        ("Jensen-Shannon", 1 / 2),
        ("Kullback-Leibler", 0.1),  # exp(-0.5 ln 100)
    ],
)
def test_similarities(name, expected):
    left, right = {"a": 1.0, "b": 1.0}, {"b": 1.0, "c": 1.0}
    assert compare(SIMILARITIES[name], left, right) == approx(expected)
    assert compare(SIMILARITIES[name], left, left) == approx(1)
    assert compare(SIMILARITIES[name], left, {}) == 0


def test_bags_ignore_order_and_bigrams_do_not_and_neither_leaves_its_sentence():
    texts = ["Snow fell. People visit Peru. Rain came.", "People visit East Timor.", "Visit people Chad."]
    entities = ["east timor", "Chad", "Atlantis"]
    found = syntactic_scores(texts, entities, [("Peru",)] * 3, Lexicon().stems)
    assert found["BM"] == approx([1, 1, 0])
    assert found["PM"] == approx([1, 0, 0])


def _opposed_classes():
    """A high score is good in one class and bad in the other."""
    rows = np.arange(80)
    head, high = rows % 2, rows // 2 % 2
    features = (high + np.random.default_rng(0).normal(0, 0.05, 80))[:, None]
    return Sample(features, np.column_stack([head, head]), high == head, rows)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_the_papers_classifiers_are_fitted_per_class(classifier):
    sample = _opposed_classes()
    predicted = predict_per_class(sample, grouped_folds(sample.groups, 2, 0), classifier)
    assert (predicted.accepted == sample.good).mean() > 0.95


def test_a_folds_labels_never_reach_its_own_predictions():
    sample = _opposed_classes()
    folds = grouped_folds(sample.groups, 4, 0)
    flipped = Sample(sample.features, sample.keys, sample.good ^ (folds == 0), sample.groups)
    before, after = (predict_per_class(each, folds).take(folds == 0) for each in (sample, flipped))
    np.testing.assert_array_equal(before, after)


def test_risk_is_counted_from_the_surest_verdict_and_abstentions_come_last():
    scores, good = np.array([0.99, 0.9, 0.2, 0.6]), np.array([False, True, False, False])
    predicted = Predictions(scores, np.array([0, 1, 0, 1], bool), np.array([0, 0, 1, 0], bool))
    coverage, risk = measures.risk_by_coverage(predicted, good)
    assert coverage.tolist() == [0.25, 0.5, 0.75, 1] and risk.tolist() == approx([0, 0, 1 / 3, 1 / 2])
