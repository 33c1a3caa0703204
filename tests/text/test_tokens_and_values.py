"""The tokeniser against a plain reference, and numbers, amounts and dates as values."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge.text.quantities import NEAR, QUANTITY, SAME, compare_quantities, find_quantities
from tailsieve.knowledge.text.tokens import tokenise
from tailsieve.knowledge.text.words import read_words

REFERENCE = re.compile(
    r"""(?:[A-Z]\.)+(?![a-z])
      | (?:Mr|Mrs|Ms|Dr|St|Mt|Ft|Jr|Sr|Inc|Ltd|Co|Corp|Bros|Prof|Gen|Rev|No|vs|ca|[bcd]|e\.g|i\.e)\.
      | (?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.
      | \w+(?:(?:['\u2019](?!s\b)|&|(?<=\d)[.,](?=\d))\w+)*(?:\+\+|\#)?
      | ['\u2019]s\b
      | (?<!\w)- | -(?!\w)
      | [^\w\s-] | \n""",
    re.VERBOSE,
)
PIECES = st.sampled_from([*"AUbcs19é東_ .,-'\u2019&+#\n(", "Mr", "Sept", "e.g", "🙂"])


@settings(max_examples=400, deadline=None, derandomize=True)
@given(st.lists(st.lists(PIECES, max_size=12).map("".join), max_size=4))
def test_tokens_are_those_of_the_reference(texts):
    tokens = tokenise(texts)
    words = [tokens.vocabulary[each] for each in tokens.ids]
    assert [words[first:end] for first, end in zip(tokens.starts, tokens.starts[1:], strict=False)] == [
        REFERENCE.findall(text + "\n") for text in texts
    ]
    assert [tokens.joined[start:end] for start, end in tokens.offsets] == words


def likeness(*texts):
    ((*_, given),), ((*_, found),) = (list(find_quantities(text, range(len(text)))) for text in texts)
    return compare_quantities(*np.array([given, found], QUANTITY))


@pytest.mark.parametrize(
    ("given", "found", "expected"),
    [
        ("8500", "8,500", SAME),
        ("8500.0", "8.5k", SAME),
        ("8500", "8.500", SAME),
        ("8.5", "8,500", 0),
        ("25", "twenty-five", SAME),
        ("5 million", "$5m", SAME),
        ("5 km", "3.1 miles", SAME),
        ("5 km", "5 kg", 0),
        ("12 km2", "12 square kilometres", SAME),
        ("-3", "3", 0),
        ("8.5 million", "8,512,000", NEAR),
        ("1990-02-01", "01/02/1990", SAME),
        ("1990-05-03T00:00:00Z", "the 3rd of May 1990", SAME),
        ("1990", "May 3, 1990", SAME),
        ("3 May 1990", "May 1990", NEAR),
        ("3 May 1990", "4 May 1990", 0),
    ],
)
def test_quantities_are_compared_as_values(given, found, expected):
    assert likeness(given, found) == expected


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.integers(0, 10**12), st.integers(1, 1000))
def test_a_number_is_itself_however_it_is_grouped_and_no_other(number, more):
    assert likeness(str(number), f"{number:,}") == SAME
    assert likeness(str(number), f"{number + more:,}") == 0


def test_forms_of_a_word_share_its_root():
    groups = [
        "own owns owned owner",
        "locate located location",
        "marry married marriage",
        "born birth",
        "succeeded successor",
    ]
    roots = [set(read_words(group.split())[0]["root"].tolist()) for group in groups]
    assert [len(each) for each in roots] == [1] * len(groups) and len(set.union(*roots)) == len(groups)
