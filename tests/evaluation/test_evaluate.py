"""`tailsieve evaluate` and the accuracy table, on the small world."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from ops import accuracy
from tailsieve.knowledge import Validator
from tailsieve.knowledge.evaluation.trial import Trial
from tailsieve.knowledge.evidence.isa.features import ISA
from tailsieve.knowledge.sources.tables import Labelled
from tailsieve.schemas.events import Candidate
from tailsieve.worker.cli import app
from tests.fixtures.world import members

ROWS = [
    (name, "isA", wanted, int(wanted.endswith(kind)))
    for name, kind in members()
    for wanted in ("country", "large country", "fruit")
]


def write(path, rows):
    lines = [("subject", "relation", "object", "label"), *rows]
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines), encoding="utf-8")
    return str(path)


@pytest.fixture
def evaluate(store, tmp_path):
    def run(*options, rows=ROWS):
        command = ["evaluate", "--snapshot", str(store), "--labels", write(tmp_path / "labels.tsv", rows)]
        return CliRunner().invoke(app, [*command, *map(str, options)], catch_exceptions=False)

    return run


def test_the_figures_are_those_of_the_validators_verdicts(evaluate, validator):
    rows = [*ROWS, ("Qzxv", "isA", "fruit", 1), ("Peru", "admires", "Chile", 1)]
    found = json.loads(evaluate("--json", rows=rows).stdout)
    decisions = np.array([verdict.decision for verdict in validator.judge([row[:3] for row in rows])])
    good = np.array([row[3] for row in rows], bool)
    pooled = found["model"]["pooled"]
    assert pooled["gr"] == pytest.approx((decisions[good] == "accept").mean())
    assert pooled["br"] == pytest.approx((decisions[~good] == "reject").mean())
    assert 0 < pooled["abstained"] == pytest.approx((decisions == "abstain").mean())
    assert [group["name"] for group in found["groups"]] == ["admires", "isA country", "isA fruit"]
    assert [(each["pooled"]["gr"], each["pooled"]["br"]) for each in found["baselines"]] == [(1, 0), (0, 1)]
    assert (
        json.loads(evaluate("--json", "--no-abstain", rows=rows).stdout)["model"]["pooled"]["abstained"] == 0
    )


def test_labels_with_no_isa_and_no_bad_rows_are_reported(evaluate, tmp_path):
    result = evaluate("--report", tmp_path, rows=[("Peru", "admires", "Chile", 1)])
    assert result.exit_code == 0
    assert "1 rows have a relation that the snapshot does not know" in result.stdout


def test_cross_validation_keeps_an_entitys_labels_from_its_own_scores(store):
    def trial(flipped):
        rows = [Labelled(Candidate(*row[:3]), bool(row[3]) ^ (row[0] == flipped)) for row in ROWS]
        return Trial(Validator.open(store, abstain=False), rows)

    folds = trial(None).folds(3, seed=0)
    own = np.array([row[0] == "Rhodesia" for row in ROWS])
    before, after = trial(None).predict(folds), trial("Rhodesia").predict(folds)
    np.testing.assert_array_equal(before.take(own), after.take(own))
    assert (before.scores != after.scores).any()


def test_methods_are_compared_on_repeatable_folds(evaluate, world_recipe):
    options = ("--json", "--folds", 2, "--shuffles", 2, "--corpus", world_recipe.corpus[0])
    output = evaluate(*options).stdout
    methods = json.loads(output)["comparisons"]["methods"]
    areas = {each["name"]: each["pooled"]["auc"] for each in methods["variants"]}
    assert list(areas) == ["Tailsieve", "AIC", "IM", "AM", "CM", "BM", "PM"]
    assert min(areas["Tailsieve"], areas["AIC"], areas["BM"]) > 0.8
    assert sum(methods["rankings"]["bf1"]["mean_ranks"]) == 28
    assert evaluate(*options).stdout == output


def test_the_other_comparisons_vary_what_they_name(evaluate):
    kinds = {"similarities": 5, "seeds": 6, "features": len(ISA.names) + 1}
    found = json.loads(evaluate("--json", *(f"--compare={kind}" for kind in kinds)).stdout)["comparisons"]
    for kind, count in kinds.items():
        assert len(found[kind]["variants"]) == count
        assert len({each["pooled"]["calibration_error"] for each in found[kind]["variants"]}) > 2


def test_the_report_escapes_text_and_loads_nothing(evaluate, tmp_path):
    rows = [
        *ROWS,
        ("<b>Peru</b>", "isA", "<script>", 0),
        ("<Peru>", "isA", "country", 0),
        ("a", "[/x]<script>", "b", 1),
    ]
    result = evaluate("--no-abstain", "--report", tmp_path / "report", rows=rows)
    page = (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
    assert "[/x]" in result.stdout
    assert page.count("<svg") == 4
    assert "&lt;Peru&gt;" in page and "&lt;script&gt;" in page
    assert not any(text in page for text in ("<script", "<Peru", "src=", "href=", "url("))


@pytest.mark.parametrize(
    ("options", "rows", "remedy"),
    [
        ([], [], "Add rows"),
        (["--shuffles", 2], ROWS, "Add --folds"),
        (["--compare", "classifiers"], ROWS, "Add --folds"),
        (["--folds", 5], ROWS[:6], "Lower --folds"),
        (["--folds", 2], ROWS[:2], "both good and bad"),
        (["--compare", "aic"], [("Peru", "admires", "Chile", 1)], "isA only"),
        (["--corpus", "absent.txt"], ROWS, "absent.txt"),
    ],
)
def test_bad_input_names_its_remedy(evaluate, options, rows, remedy):
    result = evaluate(*options, rows=rows)
    assert result.exit_code == 1
    assert remedy in result.stderr


def test_the_accuracy_table_has_rows_for_each_group(store, tmp_path):
    (tmp_path / "labels").mkdir()
    write(tmp_path / "labels" / "world.tsv", ROWS)
    table = accuracy.TABLES["crowd"]._replace(benchmarks=[accuracy.Benchmark("world", by_relation=True)])
    lines = accuracy.markdown(table, tmp_path, str(store), 2, 1)
    methods = [line.split(" | ")[2] for line in lines if "`world`: country" in line]
    assert methods == ["Tailsieve"]


def test_the_accuracy_table(store, tmp_path):
    (tmp_path / "labels").mkdir()
    write(tmp_path / "labels" / "world.tsv", ROWS)
    table = accuracy.TABLES["types"]._replace(benchmarks=[accuracy.Benchmark("world", trained=True)])
    rows = [line.split(" | ") for line in accuracy.markdown(table, tmp_path, str(store), 2, 1) if "`" in line]
    assert [row[2] for row in rows] == ["Tailsieve", "AIC"]
    assert rows[0][-1] == f"{100 * 2 * 16 / (16 + len(members())):.1f} |"
