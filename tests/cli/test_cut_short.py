"""A build that meets Ctrl-C or a full disk says so plainly, and leaves no half-written version."""

import subprocess
import sys

import pytest

from tailsieve.knowledge.store import active_id, verify

COMMAND = """
import os, resource, signal, threading, time
from tailsieve.knowledge.build import pipeline, shards
from tailsieve.knowledge.learning import merge
from tailsieve.knowledge.sources import corpus
from tailsieve.knowledge.store import Draft, layout
from tailsieve.worker.cli import main

signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits it ignored.

def before(owner, name, action):
    original = getattr(owner, name)
    setattr(owner, name, lambda *given, **named: (action(*given), original(*given, **named))[1])

def press(*_):
    os.killpg(0, signal.SIGINT)  # As a terminal does. The group is this command's own.
    time.sleep(0.5)

def press_in_a_query(database, *_):
    threading.Timer(0.3, press).start()
    database.execute("SELECT sum(hash(i)) FROM range(1000000000000) t(i)").fetchall()

def press_in_a_finaliser(*_):
    type("Doomed", (), {{"__del__": press}})()
    time.sleep(20)

def press_and_disguise(*_):
    try:
        press()
    except KeyboardInterrupt:
        raise SystemError("returned a result with an exception set")

def use_processes():
    corpus.SHARD_CHARACTERS, shards.cpu_count = 500, lambda: 2

def fill(*_):
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

{}
main()
"""


def tailsieve(fault, *arguments):
    command = [sys.executable, "-B", "-c", COMMAND.format(fault), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, start_new_session=True, timeout=300)
    return result.returncode, [line for line in result.stderr.splitlines() if not line.endswith(" s")]


@pytest.fixture
def build(tmp_path, world_recipe, store):
    """`store` has put the kernels into their cache."""
    sources = "--isa", world_recipe.isa[0], "--corpus", world_recipe.corpus[0]
    return lambda fault: tailsieve(fault, "build", "--out", tmp_path, *sources)


@pytest.mark.parametrize(
    "fault",
    [
        "before(shards, 'mine_packed', press)",
        "use_processes(); before(shards.Future, 'result', press)",
        "use_processes(); before(shards, 'write_part', press)",
        "before(merge, '_sum_rows', press_in_a_query)",
        "before(pipeline, 'derive', press_in_a_finaliser)",
        "before(pipeline, 'derive', press_and_disguise)",
        "before(layout, 'sync', press)",
    ],
)
def test_ctrl_c_leaves_no_version(build, tmp_path, fault):
    assert build(fault) == (130, ["Interrupted."])
    assert [*tmp_path.glob("versions/*"), *tmp_path.glob("staging/*")] == [] and active_id(tmp_path) is None


def test_ctrl_c_waits_for_a_version_that_is_being_moved_into_place(build, tmp_path):
    assert build("before(layout, 'point_to', press)") == (130, ["Interrupted."])
    assert verify(tmp_path).id == active_id(tmp_path) and not list(tmp_path.glob("staging/*"))


@pytest.mark.parametrize(
    "step", ["pipeline, 'Draft'", "pipeline, 'gather'", "pipeline, 'merge'", "pipeline, 'write_knowledge'"]
)
def test_a_full_disk_in_a_build_names_the_store(build, tmp_path, step):
    status, [message] = build(f"before({step}, fill)")
    assert status == 1 and message.startswith("Error: Cannot write") and str(tmp_path) in message
    assert [*tmp_path.glob("versions/*"), *tmp_path.glob("staging/*")] == []


def test_a_full_disk_in_training_names_the_store(store, tmp_path):
    labels, out = tmp_path / "labels.csv", tmp_path / "kb"
    labels.write_text("subject,relation,object,label\nFrance,isA,country,1\notter,isA,country,0\n")
    arguments = "train", "--snapshot", store, "--labels", labels, "--out", out
    status, [message] = tailsieve("before(Draft, 'publish', fill)", *arguments)
    assert status == 1 and message.startswith(f"Error: Cannot write in {out}")
