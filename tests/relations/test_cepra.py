"""CEPRA's formulas against cases worked by hand, alignment, and the matcher against regular expressions."""

import re
from math import log

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from tailsieve.knowledge.learning.cepra import estimators as e
from tailsieve.knowledge.patterns.alignment import Example, align
from tailsieve.knowledge.patterns.matching import OBJECT, SUBJECT, Matcher, matches
from tailsieve.knowledge.patterns.units import END, Units
from tailsieve.knowledge.tables.learned import Pattern

LETTERS = {"H": SUBJECT, "T": OBJECT, ".": END} | {letter: 1000 + ord(letter) for letter in "abc"}


def counts(*tables):
    return e.Counts(*(np.array(table, np.float32) for table in tables))


def symbols(text):
    return tuple(map(LETTERS.get, text))


def example(middle, left=""):
    return Example(symbols(left), symbols(middle), (), symbols(middle))


def test_precision_eta_and_jaccard():
    extracted = np.array([[2, 1, 0]])
    precisions = e.precision(np.array([[1, 1, 0]]), extracted)
    assert precisions.tolist() == [[0.5, 1, 0]]
    assert e.expected_accuracy(precisions, extracted > 0, np.array([1.0, 3, 9])) == approx([3.5 / 4])
    assert e.extended_jaccard(np.array([[1.0, 2]]), np.array([[2.0, 2]])) == approx([6 / (5 + 8 - 6)])


def test_seed_weights():
    assert e.seed_weights(np.array([1.0, 2, 4])) == approx([0, 5, 15])
    assert e.seed_weights(np.array([3.0, 3])) == approx([1, 1])


def test_a_wrong_seed_loses_its_weight_and_a_loose_pattern_is_dropped():
    right = [[1, 1, 1, 0]] * 2
    found = e.cepra(counts([[1, 1, 1, 1], [4, 4, 4, 4]], right, right))
    assert found.votes == approx([1, 1, 1, 0])
    assert found.weights == approx([20, 20, 20, 0])
    loose = 0.25 / (0.25**2 + 1 - 0.25)
    assert found.consistency == approx([1, loose])
    assert found.scores == approx([1, 0.5 + loose / 2])
    assert found.retained.tolist() == [True, False]


def test_a_pattern_seen_once_is_not_retained():
    assert not e.cepra(counts(*[[[1, 0, 0]]] * 3)).retained.any()


def test_the_rivals():
    table = counts([[2, 0], [2, 4]], [[2, 0], [0, 2]], [[2, 0], [0, 2]])
    assert e.frequency(table) == approx([2, 6])
    assert e.confidence(table) == approx([1, 1 / 3])
    # The mutual information is log 4 and log 4/3. Five rounds apply their ratio nine times.
    assert e.espresso(table) == approx([0.5, 0.5 * (log(4 / 3) / log(4)) ** 9], rel=1e-3)


def test_alignment_keeps_what_is_shared_and_bounds_the_rest():
    assert list(align(example("HabT", "c"), example("HacbT", "c"))) == [
        Pattern(symbols("HabT"), (0, 0, 2, 0)),
        Pattern(symbols("cHabT"), (0, 0, 0, 2, 0)),
    ]
    assert not list(align(example("HaT"), example("TaH")))
    assert not list(align(example("HaT"), example(f"Ha{'b' * 13}T")))


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text("ab", max_size=2), st.text("aab.", min_size=2, max_size=14), st.data())
def test_the_matcher_agrees_with_a_regular_expression(words, text, data):
    shape = data.draw(st.permutations(f"HT{words}"))
    gaps = (0, *(data.draw(st.sampled_from([0, 2, 5])) for _ in shape[1:]))
    regex = "".join(f"[ab]{{0,{gap}}}{letter}" for gap, letter in zip(gaps, shape, strict=True))
    text += "."
    places = [at for at, letter in enumerate(text) if letter != "."]
    expected = {
        (subject, object)
        for subject in places
        for object in places
        if subject != object
        and re.search(regex, "".join({subject: "H", object: "T"}.get(*each) for each in enumerate(text)))
    }
    keys, first = np.array(symbols(text), np.uint64), np.arange(len(text), dtype=np.int32)
    units = Units(keys, np.zeros(len(text), np.uint8), keys, keys, first, first + 1)
    _, subjects, objects = matches(
        Matcher.of([Pattern(symbols(shape), gaps)]), units, keys != END, keys != END
    )
    assert set(zip(subjects.tolist(), objects.tolist(), strict=True)) == expected
