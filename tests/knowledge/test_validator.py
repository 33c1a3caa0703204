import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate
from tests.fixtures.world import CLASSES, TAIL, members

EVERY_PAIR = [Candidate(name, "isA", kind) for name, _ in members() for kind in CLASSES]


def test_the_world_is_sorted_with_no_labels(validator):
    accepted = {
        (v.candidate.subject, v.candidate.object)
        for v in validator.judge(EVERY_PAIR)
        if v.decision == "accept"
    }
    assert accepted == set(members())


@pytest.mark.parametrize(("name", "kind"), TAIL.items())
def test_all_three_contexts_speak_for_an_entity_with_no_edge(validator, name, kind):
    right, wrong = validator.judge([(name, "isA", kind), (name, "isA", "company")])
    assert (right.reason, wrong.reason) == ("context_match", "uncertain")
    for own, other in zip(*(msgspec.structs.astuple(v.evidence)[:3] for v in (right, wrong)), strict=True):
        assert own > other


def test_an_edge_from_a_table_is_no_known_fact(validator):
    assert validator.judge([("France", "isA", "country")])[0].reason == "context_match"


@pytest.mark.parametrize(
    ("triple", "reason"),
    [
        (("Qwfpgj", "isA", "country"), "no_evidence"),
        (("France", "isA", "qwfpgj"), "unknown_class"),
        (("France", "borders", "Spain"), "unknown_relation"),
    ],
)
def test_missing_evidence_abstains_unless_told_not_to(store, validator, triple, reason):
    (verdict,) = validator.judge([triple])
    assert (verdict.decision, verdict.reason) == ("abstain", reason)
    assert set(msgspec.structs.astuple(verdict.evidence)) == {None}
    assert Validator.open(store, abstain=False).judge([triple])[0].decision == "reject"


def test_a_verdict_does_not_depend_on_its_batch(validator):
    mixed = [*EVERY_PAIR[:200], Candidate("a", "b", "c"), Candidate("Zürich", "isA", "old city")]
    random.Random(1).shuffle(mixed)
    assert validator.judge(mixed) == [validator.judge([candidate])[0] for candidate in mixed]
    assert validator.judge([]) == []


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text(st.characters()), st.text(st.characters()))
def test_any_text_gets_a_score(validator, subject, kind):
    assert 0 <= validator.judge([Candidate(subject, "isA", kind)])[0].score <= 1


def test_a_mapping_keeps_its_other_fields(validator):
    given = {"id": 7, "subject": "dog", "relation": "isA", "object": "animal", "page": 3}
    (verdict,) = validator.judge([given])
    assert (verdict.id, verdict.candidate) == (7, given)
    with pytest.raises(TailsieveError, match="object"):
        validator.judge([{"subject": "dog", "relation": "isA"}])


def test_equal_sources_give_an_equal_id(tmp_path, world_recipe, validator):
    assert build_snapshot(tmp_path, world_recipe).id == validator.snapshot_id


def test_a_graph_of_four_lines_is_enough(tmp_path):
    (tmp_path / "isa.tsv").write_text("metal\tiron\t1\nmetal\ttin\t1\ntree\toak\t1\ntree\telm\t1\n")
    build_snapshot(tmp_path / "kb", Recipe(isa=[tmp_path / "isa.tsv"]))
    verdicts = Validator.open(tmp_path / "kb").judge([("tin", "isA", "metal"), ("oak", "isA", "metal")])
    assert [verdict.decision for verdict in verdicts] == ["accept", "reject"]


def test_text_alone_is_enough(tmp_path):
    lines = [
        f"We like {kind}s such as {', '.join(names[:-1])} and {names[-1]}."
        for kind, names in CLASSES.items()
        if kind[-1] != "y"
    ]
    (tmp_path / "text.txt").write_text("\n".join([*lines, "A tayra is a kind of animal."]))
    build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "text.txt"]))
    verdicts = Validator.open(tmp_path / "kb").judge(
        [(name, "isA", "animal") for name in ("otter", "tayra", "plum")]
    )
    assert [verdict.decision for verdict in verdicts] == ["accept", "accept", "reject"]


def test_sources_with_no_pair_are_refused(tmp_path):
    (tmp_path / "text.txt").write_text("Nothing to see.\n")
    with pytest.raises(TailsieveError, match="no isA pair"):
        build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "text.txt"]))
