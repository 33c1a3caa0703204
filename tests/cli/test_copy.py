"""`tailsieve snapshots copy`."""

import shutil

from typer.testing import CliRunner

from tailsieve.knowledge.store import Draft, list_versions, verify
from tailsieve.worker.cli import app


def copy(*arguments):
    return CliRunner().invoke(app, ["snapshots", "copy", *map(str, arguments)], catch_exceptions=False)


def publish(store, model):
    with Draft(store) as draft:
        return draft.publish(model, settings={}, sources=[], counts={}, trained=False, activate=True).id


def test_a_copy_is_activated_and_shares_nothing_with_its_source(tmp_path):
    source, target = tmp_path / "source", tmp_path / "target"
    first, second, third = (publish(source, model) for model in (b"1", b"2", b"3"))
    (source / "tailsieve-store").unlink()
    for ref, wanted in ((f"{source}@{first}", first), (f"{source}@{second}", second), (source, third)):
        assert copy(ref, target, "--keep", 1).exit_code == 0 and verify(target).id == wanted
    assert [row.id for row in list_versions(target)] == [third, second]
    assert {path.stat().st_nlink for path in target.glob("versions/*/*")} == {1}
    assert not (source / "tailsieve-store").exists(), "the source was locked"


def test_a_copy_that_arrives_damaged_is_refused(tmp_path, monkeypatch):
    source, target = tmp_path / "source", tmp_path / "target"
    kept = publish(target, b"old")
    publish(source, b"new")
    monkeypatch.setattr(shutil, "copyfile", lambda old, new: new.write_bytes(old.read_bytes()[:-1]))
    result = copy(source, target)
    assert result.exit_code == 1 and "damaged" in result.stderr
    assert [row.id for row in list_versions(target)] == [kept] and not list(target.glob("staging/*"))
