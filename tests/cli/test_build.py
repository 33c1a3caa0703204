import re

from typer.testing import CliRunner

from tailsieve.knowledge import Validator
from tailsieve.worker.cli import app
from tests.fixtures.world import members


def tailsieve(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], env={"COLUMNS": "200"})


def test_build_train_and_explain(tmp_path, world_recipe):
    store, labels = tmp_path / "kb", tmp_path / "labels.csv"
    built = tailsieve("build", "--out", store, "--isa", world_recipe.isa[0])
    assert built.exit_code == 0 and "is active" in built.stdout
    first = Validator.open(store)

    # These labels take anything for a country, which the knowledge alone would never do.
    rows = [f"{name},isA,country,1" for name, _ in members() if name != "Lima"]
    rows += [f"{name},isA,fruit,{int(kind == 'fruit')}" for name, kind in members()]
    labels.write_text("\n".join(["subject,relation,object,label", *rows, "a,likes,b,1"]))
    trained = tailsieve("train", "--snapshot", store, "--labels", labels)
    assert "Kept 190 labels" in trained.stdout and Validator.open(store).snapshot_id == first.snapshot_id
    second = Validator.open(re.search(r"--snapshot (\S+@\w+)", trained.stdout)[1])
    lima, otter = ("Lima", "isA", "country"), ("otter", "isA", "animal")
    assert second.judge([lima])[0].score > first.judge([lima])[0].score + 0.1
    assert abs(second.judge([otter])[0].score - first.judge([otter])[0].score) < 0.01

    tailsieve("train", "--snapshot", store, "--labels", labels, "--activate")
    assert (
        "trained version"
        in tailsieve("build", "--out", store, "--isa", world_recipe.isa[0], "--activate").stdout
    )


def test_explain_shows_the_evidence_and_shares_that_add_up(store):
    output = tailsieve("explain", "--snapshot", store, "Rhodesia", "isA", "country").stdout
    assert "accept (context_match)" in output
    assert re.search(r"Seeds .*(France|Poland|Egypt)", output) and re.search(
        r"Shared attributes .*capital", output
    )
    log_odds = sum(map(float, re.findall(r" ([+-]\d+\.\d\d)\s*$", output, re.MULTILINE)))
    assert abs(1 / (1 + 2.718**-log_odds) - float(re.search(r"score (\S+)", output)[1])) < 0.03


def test_users_text_is_not_markup(store):
    assert (
        "[bold]x[/red] isA country"
        in tailsieve("explain", "--snapshot", store, "[bold]x[/red]", "isA", "country").stdout
    )


def test_a_build_with_no_source_or_a_missing_file_names_the_remedy(tmp_path):
    assert "--starter" in tailsieve("build", "--out", tmp_path / "kb").stderr
    assert (
        "no such file" in tailsieve("build", "--out", tmp_path / "kb", "--isa", tmp_path / "none.tsv").stderr
    )
    assert "dict" in tailsieve("build", "--out", tmp_path / "kb", "--wordnet", tmp_path).stderr
