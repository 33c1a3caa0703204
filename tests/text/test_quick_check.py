"""A triple against its own text, with no declaration, no seeds and no reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot
from tailsieve.schemas.events import Candidate, Span, Triple
from tests.text.cases import HEDGED, NOT_STATED, STATED, SWAPPED, UNSUPPORTED, cases

EVERY = cases(STATED) + cases(SWAPPED) + cases(UNSUPPORTED) + cases(HEDGED) + cases(NOT_STATED)
FILLER = "The weather stayed mild, and trade was good all year. " * 300


@pytest.fixture(scope="module")
def starter(starter_store):
    return Validator.open(starter_store)


def candidate(subject, relation, object, text):
    return Candidate(subject, relation, object, sentence=text)


def outcome(validator, *triple, **text):
    (verdict,) = validator.judge([Candidate(*triple, **text)])
    return verdict.decision, verdict.reason


def wrong(validator, table, is_right):
    rows = cases(table)
    verdicts = validator.judge([candidate(*row) for row in rows])
    return [
        (row, each.decision, each.reason)
        for row, each in zip(rows, verdicts, strict=True)
        if not is_right(each)
    ]


@pytest.mark.parametrize(
    ("table", "is_right"),
    [
        (STATED, lambda verdict: verdict.decision == "accept"),
        (SWAPPED, lambda verdict: verdict.reason == "swapped"),
        (
            UNSUPPORTED,
            lambda verdict: (verdict.decision, verdict.reason) == ("reject", "unsupported_by_sentence"),
        ),
        (HEDGED, lambda verdict: (verdict.decision, verdict.reason) == ("abstain", "hedged")),
        (NOT_STATED, lambda verdict: verdict.decision != "accept"),
    ],
    ids=["stated", "swapped", "unsupported", "hedged", "not stated"],
)
def test_each_kind_gets_its_verdict(starter, table, is_right):
    assert wrong(starter, table, is_right) == []


def test_a_hedge_is_not_accepted_even_where_nothing_may_abstain(starter_store):
    assert (
        wrong(Validator.open(starter_store, abstain=False), HEDGED, lambda each: each.decision == "reject")
        == []
    )


def test_a_snapshot_with_no_wordnet_judges_texts_too(validator):
    text = "Ada Quill works for Zentrix, which has 8,500 employees."
    assert outcome(validator, "Ada Quill", "WORKS_FOR", "Zentrix", sentence=text) == (
        "accept",
        "stated_by_sentence",
    )
    assert outcome(validator, "Zentrix", "WORKS_FOR", "Ada Quill", sentence=text) == ("reject", "swapped")
    assert outcome(validator, "Zentrix", "employees", "5800", sentence=text)[0] == "reject"
    assert outcome(validator, "Ada Quill", "WORKS_FOR", "Zentrix") == ("abstain", "unknown_relation")


def test_synonyms_and_peoples_come_from_wordnet(starter):
    assert (
        outcome(starter, "Norvane", "purchased", "Zentrix", sentence="Norvane bought Zentrix.")[0] == "accept"
    )
    assert (
        outcome(starter, "Ada Quill", "visited", "Mumbai", sentence="Ada Quill visited Bombay.")[0]
        == "accept"
    )
    assert (
        outcome(starter, "Ada Quill", "citizenOf", "France", sentence="Ada Quill is a French citizen.")[0]
        == "accept"
    )


@pytest.mark.parametrize("nothing", ["NULL", "N/A", "unknown", "None", "<not specified>", "NaN"])
@pytest.mark.parametrize("text", [None, "The parent company of Zentrix is unknown, or none."])
def test_a_placeholder_is_not_a_value(starter, nothing, text):
    assert outcome(starter, "Zentrix", "parentCompany", nothing, sentence=text) == ("reject", "not_a_value")


def test_a_schemas_type_is_not_a_value(starter):
    assert (
        outcome(starter, "Zentrix", "staff", "number", sentence="Zentrix has 85 staff.")[1] == "not_a_value"
    )
    assert outcome(starter, "Zentrix", "makes", "string", sentence="Zentrix makes string.")[0] == "accept"


@pytest.mark.parametrize(
    "text", ["He founded Zentrix.", "She founded Zentrix.", "In May she founded Zentrix."]
)
def test_a_small_word_is_not_taken_for_an_initial(starter, text):
    with_initial, without = (
        outcome(starter, f"{initial}. Quill", "founded", "Zentrix", sentence=text)
        for initial in (text[0], "K")
    )
    assert with_initial == without
    assert with_initial[0] != "reject"


def test_a_pronoun_that_the_text_has_is_neither_accepted_nor_lost(starter):
    assert outcome(starter, "She", "founded", "Zentrix", sentence="She founded Zentrix.") == (
        "abstain",
        "not_an_entity",
    )
    assert outcome(starter, "She", "founded", "Zentrix", sentence="Ada founded Zentrix.") == (
        "reject",
        "not_an_entity",
    )


def test_the_span_is_the_statement_wherever_it_stands(starter):
    before = f"Zoë 🙂 wrote this.\n{FILLER}"
    text = f"{before}In 1976 Ada Quill founded Zentrix, in a shed. {FILLER}"
    stated, swapped = starter.judge(
        [
            Candidate(left, "founded", right, source_text=text)
            for left, right in (("Ada Quill", "Zentrix"), ("Zentrix", "Ada Quill"))
        ]
    )
    start = len(before) + len("In 1976 ")
    assert stated.span == swapped.span == Span(start, start + 25, "Ada Quill founded Zentrix")
    assert (stated.decision, swapped.corrected) == ("accept", Triple("Ada Quill", "founded", "Zentrix"))


def test_a_silent_chunk_does_not_reject_a_known_fact_but_a_sentence_does(starter):
    known = "Nairobi", "CAPITAL_OF", "Kenya"
    assert outcome(starter, *known, source_text=FILLER) == ("accept", "known_fact")
    assert outcome(starter, *known, sentence="Trade was good.") == ("reject", "unsupported_by_sentence")
    assert outcome(starter, *known, source_text="Nairobi is not the capital of Kenya.")[0] == "reject"
    assert outcome(starter, "Bo Chen", "founded", "Zentrix", source_text=FILLER)[0] == "reject"
    assert outcome(starter, *known, sentence=" \n") == ("accept", "known_fact")


def test_known_facts_and_types_still_apply(starter):
    assert outcome(
        starter, "Sydney", "isCapitalOf", "Australia", sentence="Sydney is the capital of Australia."
    ) == (
        "reject",
        "contradicts_known_fact",
    )
    assert outcome(starter, "France", "isCapitalOf", "Paris", sentence="Paris lies in France.") == (
        "reject",
        "swapped",
    )
    assert (
        outcome(starter, "Ada Quill", "birthDate", "violin", sentence="Ada Quill loved her violin.")[1]
        == "wrong_object_type"
    )


def test_declaring_a_relation_loses_no_verdict(tmp_path, world_recipe, validator):
    names = (
        "founded",
        "acquired",
        "CEO_OF",
        "WORKS_FOR",
        "numberOfEmployees",
        "revenue",
        "exportsTo",
        "coached",
    )
    (tmp_path / "own.toml").write_text("".join(f'[{name}]\naliases = ["{name} too"]\n' for name in names))
    build_snapshot(tmp_path / "kb", Recipe(isa=world_recipe.isa, relations=tmp_path / "own.toml"))
    batch = [candidate(*row) for row in EVERY if row[1] in names]
    before, after = (
        [each.decision for each in judge.judge(batch)]
        for judge in (validator, Validator.open(tmp_path / "kb"))
    )
    assert before == after and set(before) == {"accept", "reject", "abstain"}


SAID = (
    "Ada Quill Zentrix she its founded former not may if by of the is 8,500 May 1976 km US ( ) , . ? 's \" -"
)
WORDS = st.sampled_from([*SAID.split(), "\n", "é\u0301", "\ud800", "\0", "{0}"])
PHRASES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)
CANDIDATES = st.one_of(
    st.sampled_from(EVERY).map(lambda row: candidate(*row)),
    st.builds(
        candidate,
        PHRASES,
        PHRASES | st.sampled_from(["isA", "born in", "spouse"]),
        PHRASES,
        st.lists(WORDS, max_size=14).map(" ".join),
    ),
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(CANDIDATES, min_size=2, max_size=8))
def test_a_verdict_does_not_depend_on_its_batch_and_quotes_its_own_text(starter, batch):
    verdicts = starter.judge(batch)
    assert verdicts == [starter.judge([each])[0] for each in batch]
    for each in verdicts:
        assert 0 <= each.score <= 1
        assert not each.span or 0 <= each.span.start < each.span.end <= len(each.candidate.sentence)


def test_a_text_of_nothing_but_mentions_is_judged(starter):
    assert outcome(starter, "Ann", "birthYear", "1879", source_text="Ann 1879 he " * 80_000)[0] != "accept"
