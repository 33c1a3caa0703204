"""However a build is spread out, cut up or interrupted, it gives the same snapshot."""

import gc
import subprocess
import sys
import weakref
from contextlib import ExitStack

import pytest

from ops.kafka.broker import free_port
from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, Resources, build_snapshot, pipeline, shards
from tailsieve.knowledge.judging.explanation import explain
from tailsieve.knowledge.learning.vectors import workspace
from tailsieve.knowledge.progress import Silent
from tailsieve.knowledge.sources import corpus, lines
from tailsieve.schemas.errors import TailsieveError
from tailsieve.schemas.events import Candidate


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(corpus, "SHARD_CHARACTERS", 2000)


def test_small_blocks_on_disk_change_nothing(tmp_path, world_recipe, validator, monkeypatch):
    monkeypatch.setattr(pipeline, "_BYTES_FOR_AN_ENTRY", 10**7)
    monkeypatch.setattr(workspace, "_IN_MEMORY_BYTES", 64)
    monkeypatch.setattr("tailsieve.knowledge.learning.merge._BYTES_FOR_A_ROW", 10**6)
    assert build_snapshot(tmp_path, world_recipe, resources=Resources(10**9)).id == validator.snapshot_id


@pytest.mark.usefixtures("small_shards")
def test_an_interrupted_build_mines_nothing_twice(tmp_path, world_recipe, monkeypatch):
    mined, mine, one_core = [], shards.mine_packed, Resources(10**9)
    monkeypatch.setattr(shards, "mine_packed", lambda *given: mined.append(1) or mine(*given))
    expected = build_snapshot(tmp_path / "whole", world_recipe, resources=one_core).id
    count = len(mined)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(pipeline, "merge", lambda *_: 1 / 0)
        build_snapshot(tmp_path / "kb", world_recipe, resources=one_core)
    assert build_snapshot(tmp_path / "kb", world_recipe, resources=one_core).id == expected
    assert count > 3 and len(mined) == 2 * count and not (tmp_path / "kb" / shards.RESUME_FOLDER).exists()


@pytest.mark.usefixtures("small_shards")
def test_a_dask_cluster_gives_the_id_of_a_local_build(tmp_path, world_recipe):
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    loopback = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", *loopback]
    with ExitStack() as cluster:
        for command in ([*dask, "scheduler", "--host", address, *loopback], worker, worker):
            process = cluster.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            cluster.callback(process.kill)
        local = build_snapshot(tmp_path / "local", world_recipe).id
        assert (
            build_snapshot(tmp_path / "dask", world_recipe, resources=Resources(scheduler=address)).id
            == local
        )


def test_a_missing_scheduler_is_named(tmp_path, world_recipe):
    with pytest.raises(TailsieveError, match="No Dask scheduler"):
        build_snapshot(tmp_path, world_recipe, resources=Resources(scheduler="nonsense://127.0.0.1:1"))


def test_a_huge_line_is_mined_to_its_end(tmp_path):
    text = "So it goes, and on, and on " * 60_000 + "x" * 600_000 + ". A tayra is a weasel."
    (tmp_path / "line.txt").write_text(text)
    pieces = [piece for shard in corpus.shards_of([corpus.Document(text)]) for piece in shard]
    assert len(pieces) > 3 and "".join(piece.text for piece in pieces) == text
    build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "line.txt"]))
    assert Validator.open(tmp_path / "kb").judge([("tayra", "isA", "weasel")])[0].decision == "accept"


def test_a_line_is_never_held_whole_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 100)
    text = " ".join(f"Sentence {number} ends here." for number in range(50))
    (tmp_path / "a.txt").write_text(text)
    parts = [document.text for document in corpus.read_documents(tmp_path / "a.txt")]
    assert " ".join(parts) == text and all(len(part) < 200 and part.endswith(".") for part in parts)
    (tmp_path / "a.jsonl").write_text(f'{{"text": "Short."}}\n{{"text": "{text}"}}\n')
    for read in (corpus.read_documents, lines.read_lines):
        with pytest.raises(TailsieveError, match="line 2: it is over the limit of 100 "):
            list(read(tmp_path / "a.jsonl"))


def test_a_class_far_larger_than_a_block_keeps_its_members_and_few_seeds(tmp_path, monkeypatch):
    """`make bench` builds one with a million members."""
    monkeypatch.setattr(pipeline, "_BYTES_FOR_AN_ENTRY", 2 * 10**6)
    rows = (f"thing\te{n}\t{3 + n % 7}\nc{n % 50}\te{n}\t2\n" for n in range(40_000))
    (tmp_path / "isa.tsv").write_text("".join(rows))
    build_snapshot(tmp_path / "kb", Recipe(isa=[tmp_path / "isa.tsv"]))
    validator = Validator.open(tmp_path / "kb")
    assert validator.snapshot.manifest.counts["edges"] == 80_000
    verdict, findings, _ = explain(validator, Candidate("e39999", "isA", "thing"))
    assert verdict.decision == "accept" and 0 < len(findings["Seeds"]) <= 10


def test_the_merge_starts_without_the_garbage_of_the_sources(tmp_path):
    class Litterer(Silent):
        def stage(self, name, total=None):
            if name.startswith("Mining"):
                cycle = Silent()
                cycle.itself, self.litter = cycle, weakref.ref(cycle)
                gc.collect()  # Now it is old, and only a full collection frees it.
            if name == "Merging":
                self.left = self.litter()

    (tmp_path / "text").write_text("Cities such as Lima grow. Lima is a city.\n")
    build_snapshot(tmp_path / "kb", Recipe(corpus=[tmp_path / "text"]), progress=(progress := Litterer()))
    assert progress.left is None
