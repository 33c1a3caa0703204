"""Relations' names, their declarations, and dates."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge.tables.catalogue import Catalogue, Special, read_relations
from tailsieve.knowledge.text.dates import format_date, parse_date
from tailsieve.schemas.errors import TailsieveError

CATALOGUE = Catalogue(read_relations())
SPELLINGS = (
    "%Y-%m-%d",
    "%d %B %Y",
    "%b. %d, %Y",
    "%A, %B %d %Y",
    "%d/%m/%Y",
    "%Y%m%d",
    "+%Y-%m-%dT00:00:00Z",
)


@settings(derandomize=True, deadline=None)
@given(st.dates(date(1000, 1, 1), date(2099, 12, 31)), st.sampled_from(SPELLINGS))
def test_dates_round_trip(day, spelling):
    assert day.isoformat() in map(format_date, parse_date(day.strftime(spelling)))


def test_partial_ambiguous_and_impossible_dates():
    assert parse_date("the 14th of March, 1879") == (18790314,)
    assert parse_date("March 1879") == (18790300,)
    assert parse_date("c. 1879") == (18790000,)
    assert parse_date("01/02/1990") == (19900201, 19900102)
    assert not any(map(parse_date, ["", "Paris", "30 February 1900", "1900-13-01", "14 March"]))


@pytest.mark.parametrize(
    ("names", "object", "relation", "inverse"),
    [
        ("capital_of|CAPITAL OF|is the capital of|IS_CAPITAL|P1376", "Peru", "isCapitalOf", False),
        ("capital|hasCapital|P36", "Lima", "isCapitalOf", True),
        ("was born in|place of birth", "Ulm", "birthPlace", False),
        ("was born in|born|was born", "1879", "birthYear", False),
        ("born|date of birth", "14 March 1879", "birthDate", False),
    ],
)
def test_many_names_are_one_relation(names, object, relation, inverse):
    senses = [CATALOGUE.resolve(name, object) for name in names.split("|")]
    assert {(sense.relation.name, sense.inverse) for sense in senses} == {(relation, inverse)}


def test_an_auxiliary_verb_that_gives_the_direction_is_kept(tmp_path):
    (tmp_path / "own.toml").write_text('[isOwner]\n[hasOwner]\n[acquired]\ninverse_aliases = ["acquired by"]')
    catalogue = Catalogue(read_relations(tmp_path / "own.toml"))
    names = ("IS_OWNER", "was the owner", "owner", "has acquired", "was acquired by", "is married")
    senses = [
        (sense.relation.name, sense.inverse) for sense in (catalogue.resolve(name, "x") for name in names)
    ]
    expected = ["isOwner", "isOwner", "hasOwner", "acquired", "acquired", "spouse"]
    assert senses == [
        (relation, name == "was acquired by") for relation, name in zip(expected, names, strict=True)
    ]
    assert {catalogue.resolve(name, "x") for name in ("was acquired", "has been acquired")} == {
        Special.UNKNOWN
    }


def test_other_names():
    found = [CATALOGUE.resolve(name, "x") for name in ("instance of", "wasn't born in", "feedsOn")]
    assert found == [Special.ISA, Special.NEGATED, Special.UNKNOWN]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[owns", "not TOML"),
        ("[owner]\n[hasOwner]", "are one name"),
        ('name = "owns"', "not a table"),
        ("[owns]\nsymetric = true", "The fields are"),
        ('[owns]\naliases = ["capital of"]', "names both"),
        ('[owns]\naliases = ["is a"]', "means isA"),
    ],
)
def test_a_bad_declaration_is_explained(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(TailsieveError, match=message):
        read_relations(tmp_path / "own.toml")
