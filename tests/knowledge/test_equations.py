"""Each formula of the AIC paper against a case small enough to work out by hand."""

import math

import numpy as np
import pytest
from scipy.sparse import csr_array

from tailsieve.knowledge.evidence.conceptualise import SMOOTHING, conceptualise
from tailsieve.knowledge.learning.mining.attributes import attribute_pairs
from tailsieve.knowledge.learning.vectors import classes, concepts, entities, sparse
from tailsieve.knowledge.learning.vectors.clusters import k_medoids
from tailsieve.knowledge.learning.vectors.mentions import Mentions
from tailsieve.knowledge.learning.vectors.synonyms import representatives, spelling_variants
from tailsieve.knowledge.learning.vectors.workspace import Workspace
from tailsieve.knowledge.tables.classifier import Classifier
from tailsieve.knowledge.tables.terms import Conceptualiser
from tailsieve.knowledge.tables.vectors import cosine
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import tag_texts

BYTE = 0.005  # Weights are stored as bytes.


def square(rows, size):
    dense = np.zeros((size, size), np.float32)
    for row, entries in rows.items():
        dense[row, list(entries)] = list(entries.values())
    return csr_array(dense)


def packed_cosine(left, one, right, another):
    left, right = (sparse.packed(sparse.normalised(rows, "length")) for rows in (left, right))
    return cosine(left, one, right, another)


def test_seeds_are_the_most_typical_members():
    seeds = classes.typical_members(square({0: {1: 6, 2: 1, 3: 3}}, 4), 2)
    assert seeds.toarray()[0] == pytest.approx([0, 0.6, 0, 0.3])


def test_eq_5_isa_context():
    india, china, rhodesia, country, market, colony = range(6)
    counts = square(
        {india: {country: 3, market: 1}, china: {country: 2, market: 2}, rhodesia: {country: 1, colony: 1}}, 6
    )
    isa = entities.isa_contexts(
        entities.Memberships(counts, square({}, 6), square({}, 6), sparse.identity(6)), Workspace()
    )
    seeds = classes.seed_sum(square({country: {india: 1, china: 1}}, 6), isa)
    assert seeds.toarray()[country, [country, market]] == pytest.approx([0.75 + 0.5, 0.25 + 0.5])
    expected = 0.5 * 1.25 / (math.hypot(0.5, 0.5) * math.hypot(1.25, 0.75))
    assert packed_cosine(isa, rhodesia, seeds, country) == pytest.approx(expected, abs=BYTE)


def test_eq_6_attribute_context():
    india, china, rhodesia, country, capital, wall = range(6)
    contexts = entities.attribute_contexts(
        square({india: {capital: 4}, china: {capital: 1, wall: 1}, rhodesia: {capital: 9}}, 6)
    )
    seeds = classes.seed_sum(square({country: {india: 1, china: 1}}, 6), contexts)
    assert packed_cosine(contexts, rhodesia, seeds, country) == pytest.approx(
        1.5 / math.hypot(1.5, 0.5), abs=BYTE
    )
    assert math.isnan(packed_cosine(contexts, wall, seeds, country))


def test_eq_7_class_context_and_the_sentence_filter():
    """Seeds 0 and 1 of class 5 meet once. Terms 0 to 2 invoke cluster 0, and term 3 cluster 1."""
    invoked = csr_array(np.array([[1, 0], [1, 0], [1, 0], [0, 1], [0, 0], [0, 0]], np.float32))
    reader = Conceptualiser(sparse.packed(invoked), np.array([0.5, 0.5]))
    terms, sentences = np.array([0, 1, 0, 3, 4, 2], np.int32), np.array([0, 0, 1, 1, 2, 2], np.int32)
    text = Mentions(terms, np.arange(6, dtype=np.int32), sentences, np.ones(6, bool))
    seeds = square({5: {0: 1, 1: 1}}, 6)
    summed = concepts.sum_concepts([text], reader, seeds, square({}, 6), np.full(6, 5))
    # One term gives its cluster 0.5 * 1.5 against the other's 0.5.
    assert summed.entity.toarray()[[0, 4]] == pytest.approx(np.array([[0.6, 0.6], [0.6, 0]]))
    assert summed.filtered.toarray()[5] == pytest.approx([1.2, 0])
    assert packed_cosine(summed.entity, 0, summed.filtered, 5) == pytest.approx(math.sqrt(0.5), abs=BYTE)


def test_eq_8_attribute_patterns():
    text = tag_texts(
        ["The capital of Rhodesia is small. They fear the bite of a dog. Peru's flag is red."], Lexicon()
    )
    assert set(attribute_pairs(text)) == {
        ("Rhodesia", "capital", 1.0),
        ("dog", "bite", 0.5),
        ("Peru", "flag", 0.5),
    }


def test_noisy_or():
    assert concepts.noisy_or(square({0: {0: 0.5, 1: 0.2}}, 2), square({0: {0: 0.4}}, 2)).toarray()[
        0
    ] == pytest.approx([0.7, 0.2])


def test_eq_9_naive_bayes():
    prior, given_term = np.array([0.5, 0.3, 0.2]), np.array([[0.8, 0.2, 0], [0, 1, 0]])
    smoothed = SMOOTHING * prior + (1 - SMOOTHING) * given_term
    assert smoothed == pytest.approx(np.array([[0.56, 0.28, 0.16], [0.4, 0.44, 0.16]]))
    by_hand = np.array([0.56 * 0.4 / 0.5, 0.28 * 0.44 / 0.3, 0.16 * 0.16 / 0.2])
    posterior, touched = np.zeros(3), np.empty(3, np.int32)
    reader = Conceptualiser(sparse.packed(csr_array(given_term.astype(np.float32))), prior)
    assert conceptualise(reader, np.array([0, 1], np.int32), posterior, touched) == 2
    assert posterior[:2] == pytest.approx((by_hand / by_hand.sum())[:2])


def test_eq_10_logistic_regression():
    classifier = Classifier.shared(["a", "b"], np.array([2.0, -1.0, math.log(3)]))
    features = np.array([[0.5, 1.0]], np.float32)
    assert classifier.probabilities(features, np.zeros(1, np.int64)) == pytest.approx([0.75])


def test_k_medoids_finds_the_centre_of_each_group():
    places = np.array([0, 1, 2, 20, 21, 22], np.float32)
    medoids, cluster = k_medoids(1 / (1 + abs(places[:, None] - places)), 2, np.ones(6, np.float32))
    assert medoids[cluster].tolist() == [1, 1, 1, 4, 4, 4]


def test_synonyms_merge_unless_known_to_differ():
    names = {
        0: "birth date",
        1: "birthdate",
        2: "date of birth",
        3: "birthday",
        4: "size",
        5: "extent",
        6: "length",
    }
    counts = {0: 1, 1: 1, 2: 9, 3: 2, 4: 5, 5: 1, 6: 7}
    merged = representatives(counts, [*spelling_variants(names), (1, 3), (4, 5), (5, 6)], contrasts=[(6, 4)])
    assert merged == {0: 2, 1: 2, 2: 2, 3: 2, 4: 4, 5: 4}


def test_a_junk_member_does_not_define_a_class():
    """Members 1 to 3 of class 0 share class 5. Member 4 is as typical, but shares nothing else."""
    isa = square({**{member: {0: 0.5, 5: 0.5} for member in (1, 2, 3)}, 4: {0: 0.1, 6: 0.9}}, 7)
    weights = classes.agreeing_seeds(
        square({0: dict.fromkeys((1, 2, 3, 4), 0.25)}, 7), isa, Workspace()
    ).weights.toarray()[0]
    assert weights[1] == 1 and weights[4] < 0.5


@pytest.mark.parametrize("seed", range(5))
def test_the_pruned_product_keeps_the_largest_entries_of_the_product(seed):
    rng = np.random.default_rng(seed)
    left, right = (rng.random((30, 30), np.float32) * (rng.random((30, 30)) < 0.2) for _ in range(2))
    whole = left @ right
    expected = whole * (whole >= np.sort(whole)[:, [-4]])
    assert sparse.product(csr_array(left), csr_array(right), 4).toarray() == pytest.approx(expected, rel=1e-5)
