"""Relations on the starter knowledge, under default settings."""

import pytest

from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate

CASES = [
    ("Nairobi|isCapitalOf|Kenya", "accept", "known_fact"),
    ("Peru|capital|Lima", "accept", "known_fact"),
    ("oslo|CAPITAL OF|norway", "accept", "known_fact"),
    ("Mombasa|isCapitalOf|Kenya", "reject", "contradicts_known_fact"),
    ("France|isCapitalOf|Paris", "reject", "swapped"),
    ("yen|isCurrencyOf|Japan", "accept", "known_fact"),
    ("French franc|isCurrencyOf|France", "accept", "known_fact"),
    ("yen|isCurrencyOf|Norway", "reject", "contradicts_known_fact"),
    ("Albert Einstein|born in|1879", "accept", "known_fact"),
    ("Albert Einstein|born in|1900", "reject", "contradicts_known_fact"),
    ("Ilse Quorn|birthPlace|Oslo", "abstain", "no_evidence"),
]


@pytest.fixture(scope="module")
def judge(starter_store):
    return Validator.open(starter_store).judge


@pytest.mark.parametrize(("triple", "decision", "reason"), CASES)
def test_facts(judge, triple, decision, reason):
    (verdict,) = judge([triple.split("|")])
    assert (verdict.decision, verdict.reason) == (decision, reason)


@pytest.mark.parametrize(
    ("words", "decision"), [("was born in", "accept"), ("was not born in", "reject"), ("died in", "reject")]
)
def test_a_relations_own_words_are_cues(judge, words, decision):
    (verdict,) = judge([Candidate("Ilse Quorn", "birthPlace", "Oslo", sentence=f"Ilse Quorn {words} Oslo.")])
    assert verdict.decision == decision


def test_a_known_fact_has_one_canonical_form_under_all_its_names(starter_store):
    spellings = [
        ("Usa", "HAS_CAPITAL", "Washington"),
        ("washington", "capital of", "United States of America"),
    ]
    one, other, war = Validator.open(starter_store).judge([*spellings, ("world war ii", "isA", "war")])
    assert one.canonical == other.canonical and one.canonical.object == "United States"
    assert war.canonical.subject == "World War II"
