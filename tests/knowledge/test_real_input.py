"""Spellings and claims as extractors and people produce them."""

import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot
from tailsieve.schemas.events import Candidate

LONG, RELATIONS = "é" * 300, ["is_a", "IS A", "instance of", "subclass of", "type", "INSTANCE_OF", "is"]


@pytest.fixture(scope="module")
def starter(starter_store):
    return Validator.open(starter_store)


def outcome(validator, *triple, **fields):
    [verdict] = validator.judge([dict(zip(("subject", "relation", "object"), triple, strict=True), **fields)])
    return verdict.decision, verdict.reason, verdict.score


@pytest.mark.parametrize(
    ("plain", "rest", "spellings"),
    [
        ("hazard", ("isA", "danger"), ["HAZARD", "Hazards", "the hazard"]),
        ("NATO", ("isA", "organization"), ["Nato"]),
        ("US", ("isA", "country"), ["Us", "the US", "U.S."]),
        ("New York", ("isA", "city"), ["New_York", "New\u00a0York"]),
        ("Zürich", ("isA", "city"), ["Zu\u0308rich", "Zurich"]),
        ("Cote d'Ivoire", ("isA", "country"), ["Côte d\u2019Ivoire"]),
        ("N'Djamena", ("isCapitalOf", "Chad"), ["N\u2019DJAMENA"]),
        ("Dili", ("isCapitalOf", "East Timor"), ["DILI", "Díli"]),
        ("Albert Einstein", ("birthYear", 1879), ["Albert_Einstein", "ALBERT\u00a0EINSTEIN"]),
    ],
)
def test_a_spelling_gets_the_verdict_of_the_plain_form_and_is_kept(starter, plain, rest, spellings):
    expected = outcome(starter, plain, *rest)
    assert expected[0] == "accept"
    for spelling in spellings:
        assert outcome(starter, spelling, *rest) == expected
        assert starter.judge([(spelling, *rest)])[0].candidate.subject == spelling


@pytest.mark.parametrize("subject", ["he", "He", "HE", "they", "THEY", "she", "it"])
@pytest.mark.parametrize("rest", [("isA", "person"), ("was born in", "Ulm"), ("destroyed", "the bond")])
def test_a_pronoun_is_not_an_entity(starter, subject, rest):
    assert outcome(starter, subject, *rest)[:2] == ("reject", "not_an_entity")


@pytest.mark.parametrize("relation", RELATIONS)
def test_the_names_of_isa(starter, relation):
    for subject in ("kestrel", "Paris"):
        assert outcome(starter, subject, relation, "bird") == outcome(starter, subject, "isA", "bird")


@pytest.mark.parametrize("object", ["blue", "born", "Superman", "the capital of France", "in France"])
def test_a_bare_is_needs_a_class(starter, object):
    assert outcome(starter, "Paris", "is", object)[:2] == ("abstain", "unknown_relation")


@pytest.mark.parametrize(
    ("relation", "object", "fields"),
    [
        ("isA", "city", {"negated": True}),
        ("isCapitalOf", "France", {"negated": True}),
        *(
            (relation, "city", {})
            for relation in ("is not a", "isn't a", "is n't a", "IS_NOT_A", "was never a")
        ),
        *(("isA", object, {}) for object in ("not a city", "No city", "non-city")),
        ("is", "not a city", {}),
    ],
)
def test_a_denial_is_never_accepted(starter, relation, object, fields):
    assert outcome(starter, "Paris", relation, object, **fields)[:2] == ("abstain", "negated")
    forced = Validator(starter.snapshot, abstain=False)
    assert outcome(forced, "Paris", relation, object, **fields)[:2] == ("reject", "negated")


def test_a_class_may_start_like_a_denial(starter):
    for object in ("non-profit organization", "not for profit organization", "northern city", "notable city"):
        assert outcome(starter, "Paris", "isA", object)[1] != "negated"


def test_an_extractors_types_are_checked_and_prove_nothing(starter):
    for triple, types, claims in [
        (("banana", "isCapitalOf", "France"), ("City", "GPE"), ("reject", "accept")),
        (("Paris", "isCapitalOf", "France"), ("Animal", None), ("reject", None)),
        (("xqzvrt", "isA", "country"), ("country", " "), ("abstain", None)),
        (("Paris", "admires", "NATO"), ("GEO", "ORG"), ("accept", "accept")),
    ]:
        typed, bare = starter.judge(
            [Candidate(*triple, subject_type=types[0], object_type=types[1]), Candidate(*triple)]
        )
        assert (typed.decision, typed.score, typed.evidence) == (bare.decision, bare.score, bare.evidence)
        checked = (typed.claims.subject_type, typed.claims.object_type)
        assert tuple(claim and claim.decision for claim in checked) == claims and bare.claims is None


def test_long_terms_and_other_scripts_are_terms_like_any_other(tmp_path, world_recipe, caplog):
    names = ["Ordinary", LONG, "東京", "Москва", "القاهرة", "NA", "null", "007"]
    rows = [f"{kind}\t{name}\t20" for name in names for kind in ("city", "town", "port", "都市", LONG + "x")]
    (tmp_path / "more.tsv").write_text(
        "\n".join([*rows, "city\tthey\t3", "city\tCities\t1"]), encoding="utf-8"
    )
    seeds = "".join(f"{name}\tisCapitalOf\t{name}land\n" for name in names)
    (tmp_path / "seeds.tsv").write_text(f"subject\trelation\tobject\n{seeds}", encoding="utf-8")
    build_snapshot(
        tmp_path / "kb",
        Recipe(isa=[*world_recipe.isa, tmp_path / "more.tsv"], seeds=[tmp_path / "seeds.tsv"]),
    )
    assert "left out 2 row(s) with a term that names nothing or is its own class" in caplog.text
    validator = Validator.open(tmp_path / "kb")
    for kind, decision in {
        "city": "accept",
        "都市": "accept",
        LONG + "x": "accept",
        "fruit": "abstain",
    }.items():
        assert {outcome(validator, name, "isA", kind)[0] for name in names} == {decision}
    assert len({outcome(validator, name, "isCapitalOf", f"{name}land")[:2] for name in names}) == 1
