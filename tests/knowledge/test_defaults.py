"""By default a fact is rejected only on evidence against it, and accepted only on evidence for it."""

import unicodedata

import pytest

from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate


@pytest.fixture(scope="module")
def judge(starter_store):
    validator = Validator.open(starter_store)

    def verdict(fact, sentence=None):
        return validator.judge([Candidate(*fact.split("|"), sentence=sentence)])[0]

    return verdict


@pytest.mark.parametrize(
    "fact",
    [
        *(f"{name}|isA|company" for name in ("Amazon", "Oracle", "oracle", "ORACLE", "Target")),
        "Ruby|isA|programming language",
        "Frozen|isA|film",
        "Mustang|isA|car",
        "Gone with the Wind|isA|novel",
        "turmeric|isA|spice",
        "paragliding|isA|sport",
        "Ada Lovelace|isA|programmer",
        "Square|headquarteredIn|Oakland",
        "Москва|isCapitalOf|Russia",
        "Cleopatra|deathDate|30 BC",
    ],
)
def test_an_unknown_sense_or_silence_is_no_ground_to_reject(judge, fact):
    assert judge(fact).decision != "reject"


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        ("table|isA|animal", "disjoint_class"),
        ("Africa|isA|country", "not_listed"),
        ("Oregon|isA|country", "not_listed"),
        ("Lisbon|isA|city in Japan", "modifier_conflict"),
        ("Peru|isA|African country", "modifier_conflict"),
        ("Canada|isA|European country", "modifier_conflict"),
        ("otters and|isA|vehicle", "malformed_phrase"),
        ("otter|isA|however", "not_a_value"),
    ],
)
def test_a_rejection_says_what_was_found(judge, fact, reason):
    assert (judge(fact).decision, judge(fact).reason) == ("reject", reason)


@pytest.mark.parametrize(
    "fact",
    [
        "scorpion|isA|insect",
        "Zelda Finch|isA|bird",
        "almond milk|isA|dairy product",
        ".BAT|isA|mammal",
        "aid|isA|disease",
        "London, Ontario|isCapitalOf|United Kingdom",
        "Atlanta|isCapitalOf|Georgia (country)",
    ],
)
def test_likeness_alone_accepts_nothing(judge, fact):
    assert judge(fact).decision != "accept"


@pytest.mark.parametrize(
    "fact",
    [
        "oboe|isA|MusicalInstrument",
        "oboe|isA|Musicalinstrument",
        '"PERU"|isA|"GEO"',
        "Lima, Peru|isCapitalOf|Peru",
        "Peru|isA|South American country",
    ],
)
def test_names_are_read_as_they_were_meant(judge, fact):
    assert judge(fact).decision == "accept"


@pytest.mark.parametrize(
    ("sentence", "is_stated"),
    [
        ("Slack is a messaging tool.", True),
        ("Slack, a tool for teams, was sold.", True),
        ("They use tools such as Zoom and Slack.", True),
        ("Slack and other tools went down.", True),
        ("Is Slack a tool?", False),
        ("Slack is a tool?", False),
        ("If Slack is a tool, say so.", False),
        ("Slack may be a tool.", False),
        ("Slack is a tool maker.", False),
        ("The rival of Slack is a tool.", False),
        ("Makers of tools, such as Slack, did well.", False),
        ("Slack is not a tool.", False),
    ],
)
def test_only_a_plain_statement_decides(judge, sentence, is_stated):
    for subject in ("Slack", "SLACK"):
        assert (judge(f"{subject}|isA|tool", sentence).reason == "stated_by_sentence") == is_stated


def test_a_statement_does_not_outweigh_a_complete_list(judge):
    assert judge("Africa|isA|country", "Africa is a country.").decision == "reject"


@pytest.mark.parametrize("written", ["Bo\u00adgotá", unicodedata.normalize("NFD", "Bogotá"), "Bogota"])
def test_text_is_normalised_as_names_are(judge, written):
    assert judge("Bogotá|isCapitalOf|Colombia", f"{written} is the capital of Colombia.").decision == "accept"
