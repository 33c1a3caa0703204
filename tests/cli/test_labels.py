"""Labels stick to their facts, and do no harm to others."""

import json
import random

import pytest
from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.knowledge.store import list_versions
from tailsieve.schemas.events import Candidate
from tailsieve.worker.cli import app
from tests.fixtures.world import CLASSES, members

EVERY_PAIR = [(name, "isA", kind) for name, _ in members() for kind in CLASSES]


def tailsieve(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def labels(tmp_path):
    def write(*rows):
        (path := tmp_path / "labels.csv").write_text(
            "\n".join(["subject,relation,object,label,sentence", *rows])
        )
        return path

    return write


@pytest.fixture
def train(store, tmp_path):
    return lambda file, *options, on=store: tailsieve(
        "train", "--snapshot", on, "--labels", file, "--out", tmp_path / "kb", *options
    )


def test_a_label_holds_in_any_spelling_and_for_its_own_sentence(labels, train, tmp_path):
    rows = [
        "otter,isA,fruit,yes,",
        "Lima,isCapitalOf,Peru,no,",
        "Al,likes,Bo,yes,",
        "Al,likes,Bo,no,Al hates Bo.",
    ]
    rows += ["Al,spouse,Bo,yes,", "Al,birthDate,1990-05-03,yes,"]
    assert train(labels(*rows)).exit_code == 0
    expected = [
        (Candidate("The Otters", "INSTANCE_OF", "Fruits"), "accept"),
        (Candidate("PERU", "capital", "lima"), "reject"),
        (Candidate("al", "LIKES", "bo", sentence="Al is fond of Bo."), "accept"),
        (Candidate("Al", "likes", "Bo", sentence="al hates Bo"), "reject"),
        (Candidate("Bo", "spouse", "Al"), "accept"),
        (Candidate("Al", "date of birth", "3 May 1990"), "accept"),
    ]
    validator = Validator.open(tmp_path / "kb")
    for candidate, decision in expected:
        assert [(each.decision, each.reason) for each in validator.judge([candidate])] == [
            (decision, "labelled")
        ]
    others = [Candidate("Bo", "likes", "Al"), Candidate("otter", "isA", "fruit", negated=True)]
    assert "labelled" not in [each.reason for each in validator.judge(others)]


def test_labels_that_conflict_name_both_lines(labels, train):
    result = train(labels("otter,isA,fruit,yes,", "dog,isA,animal,yes,", "Otters,is a,fruit,no,"))
    assert result.exit_code == 1 and "line 2" in result.stderr and "line 4" in result.stderr


def test_corrections_change_no_other_verdict(labels, train, validator, tmp_path):
    wrong = random.Random(0).sample(validator.judge(EVERY_PAIR), 10)
    rows = [f"{v.candidate.subject},isA,{v.candidate.object},{v.decision != 'accept'}," for v in wrong]
    assert "stay" in train(labels(*rows)).stdout
    pairs = zip(validator.judge(EVERY_PAIR), Validator.open(tmp_path / "kb").judge(EVERY_PAIR), strict=True)
    changed = {(old.candidate.subject, old.candidate.object) for old, new in pairs if old.score != new.score}
    assert changed == {(each.candidate.subject, each.candidate.object) for each in wrong}


def test_evaluation_hides_the_labels(labels, train, tmp_path):
    train(file := labels("otter,isA,fruit,yes,", "dog,isA,animal,no,"))
    result = tailsieve("evaluate", "--snapshot", tmp_path / "kb", "--labels", file, "--json")
    pooled = json.loads(result.stdout)["model"]["pooled"]
    assert (pooled["true_accepted"], pooled["false_accepted"]) == (0, 1)


def test_a_build_with_labels_is_a_build_and_a_training(labels, train, world_recipe, tmp_path):
    file, sources = labels("otter,isA,fruit,yes,"), ("--isa", world_recipe.isa[0])
    tailsieve("build", "--out", tmp_path / "plain", *sources)
    train(file, on=tmp_path / "plain")
    tailsieve("build", "--out", tmp_path / "both", *sources, "--labels", file)
    assert Validator.open(tmp_path / "both").snapshot_id == Validator.open(tmp_path / "kb").snapshot_id
    assert len(list_versions(tmp_path / "both")) == 1


def test_each_threshold_is_set_from_a_target_rate(labels, train, tmp_path):
    rng, truth = random.Random(0), set(members())
    file = labels(*(f"{a},isA,{b},{((a, b) in truth) != (rng.random() < 0.03)}," for a, _, b in EVERY_PAIR))
    assert train(file, "--max-false-accepted", 0.05, "--max-true-rejected", 0.2).exit_code == 0
    pooled = json.loads(
        tailsieve("evaluate", "--snapshot", tmp_path / "kb", "--labels", file, "--json").stdout
    )["model"]["pooled"]
    assert pooled["false_accepted"] <= 0.05 and pooled["true_rejected"] <= 0.22
    assert min(pooled["false_rejected"], pooled["true_accepted"]) > 0.7
    assert "at least 1000 good labels" in train(file, "--max-true-rejected", 0.001).stderr
