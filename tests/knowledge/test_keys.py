import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge.text.keys import regular_singular, term_keys, word_key
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.wordclasses import CLOSED_WORDS, IRREGULAR_PLURALS

quick = settings(derandomize=True, max_examples=200, deadline=None)


def keys(*terms):
    return term_keys(terms, Lexicon().stems).tolist()


@pytest.mark.parametrize(
    "spellings",
    [
        ("hazard", "HAZARD", "Hazards", "the hazard", "A hazard", " hazard. ", '"hazard"', "HAZARDS"),
        ("IBM", "Ibm", "I.B.M."),
        ("New York", "New_York", "new\u00a0york", "New-York", "New  York"),
        ("Zürich", "Zu\u0308rich", "Zurich", "ZÜRICH"),
        ("O'Neill", "O\u2019Neill", "ONeill"),
        ("Moody's", "Moody\u2019s", "moody"),
        ("city", "cities"),
        ("mouse", "mice"),
        ("body of water", "bodies of water"),
        ("Łódź", "Lodz"),
        ("Straße", "STRASSE"),
        ("Москва", "Москва".upper()),
        ("US", "U.S.", "the US", "u.s.", "Us"),
        ("he", "He", "HE"),
        ("Johnson & Johnson", "Johnson and Johnson"),
    ],
)
def test_spellings_of_one_term_share_a_key(spellings):
    assert len(set(keys(*spellings))) == 1


@pytest.mark.parametrize(
    "words",
    [
        ("WHO", "who"),
        ("US", "us"),
        ("C", "C++", "C#"),
        ("東京", "京都"),
        ("vitamin", "vitamin A"),
        ("a b c", "c b"),
    ],
)
def test_other_words_keep_other_keys(words):
    assert len(set(keys(*words))) == len(words)


def test_long_terms_differ_in_their_last_word():
    assert len(set(keys("word " * 150 + "one", "word " * 150 + "two"))) == 2


@quick
@given(st.from_regex(r"[a-z]{0,6}(s|ies|es|ss|us|xes|ches|sses|shes|is|y)", fullmatch=True))
def test_the_compiled_plural_rules_are_those_on_text(word):
    if word not in CLOSED_WORDS:
        assert keys(word) == [word_key(IRREGULAR_PLURALS.get(word) or regular_singular(word))]


@quick
@given(st.lists(st.text(st.characters(), max_size=12), max_size=6))
def test_a_key_does_not_depend_on_its_neighbours(terms):
    assert keys(*terms) == [keys(term)[0] for term in terms]


@quick
@given(st.text(st.characters(min_codepoint=0x20, max_codepoint=0x52F, categories=["L", "Zs"]), max_size=12))
def test_composition_does_not_change_a_key(term):
    assert len(set(keys(*(unicodedata.normalize(form, term) for form in ("NFC", "NFD"))))) == 1
