import pytest

from tailsieve.knowledge.learning.mining.definitions import definitions
from tailsieve.knowledge.learning.mining.hearst import listed_pairs
from tailsieve.knowledge.sources.corpus import Document
from tailsieve.knowledge.text.lexicon import Lexicon
from tailsieve.knowledge.text.tagging import tag_texts

LEXICON = Lexicon()


def mined(text, title=None):
    tagged, _ = tag_texts([text], LEXICON).without_asides()
    pairs = {(entity, name) for entity, name, _ in listed_pairs(tagged, LEXICON)}
    for definition in definitions(tagged, [Document(text, title)], LEXICON):
        pairs |= {(entity, name) for entity in definition.names for name, _ in definition.classes}
    return pairs


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        (
            "We are in countries such as Peru, Chile and East Timor.",
            {("Peru", "country"), ("Chile", "country"), ("East Timor", "country")},
        ),
        ("Statins such as Lipitor are common.", {("Lipitor", "statin")}),
        ("They eat figs, plums and other fruits.", {("figs", "fruit"), ("plums", "fruit")}),
        ("Some birds, including the kestrel, can hover.", {("kestrel", "bird")}),
        ("Then Dili, the capital of the country, grew.", {("Dili", "capital")}),
        ("It went to the painter Frida Kahlo.", {("Frida Kahlo", "painter")}),
        ("She lives in the city of Accra.", {("Accra", "city")}),
        ("She is with the mayor of Accra.", set()),
        ("A quokka is a kind of marsupial.", {("quokka", "marsupial")}),
        ("A quokka is not a rodent.", set()),
        ("It was a surprise.", set()),
    ],
)
def test_patterns(text, pairs):
    assert mined(text) == pairs


def test_a_first_sentence_defines_the_title_and_its_full_name():
    pairs = mined(
        "Ada K. Okoro (born 1950) is a Nigerian painter and poet. She is a teacher.", "Ada Okoro (artist)"
    )
    assert {name for entity, name in pairs if entity == "Ada Okoro"} == {
        "painter",
        "Nigerian painter",
        "poet",
        "teacher",
        "artist",
    }
    assert ("Ada K. Okoro", "painter") in pairs


def test_a_first_sentence_about_something_else_does_not_define_the_title():
    assert mined("Rain is a liquid.", "Weather") == {("Rain", "liquid")}


def test_an_acronym_shares_its_title_s_classes():
    assert ("RBS", "society") in mined("The Rare Bird Society (RBS) is a society.", "Rare Bird Society")
    assert ("USA", "society") not in mined("The Rare Bird Society (USA) is a society.", "Rare Bird Society")
