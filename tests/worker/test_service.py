"""Swapping snapshots, the supervisor, the probes, the logs and shutdown."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import urllib.error
import urllib.request
from contextlib import closing, contextmanager

import pytest

from ops.kafka.broker import free_port
from tailsieve.knowledge import Validator
from tailsieve.knowledge.store import activate, prune
from tailsieve.schemas.events import Candidate
from tailsieve.worker.service.probes import serve_probes
from tailsieve.worker.service.snapshots import FollowedSnapshot
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.metrics import Metrics
from tests.worker.streams import eventually

OTTER = {"subject": "otter", "relation": "isA", "object": "animal"}


@pytest.fixture
def versions(tmp_path, store, trained_store):
    """A store of its own, with its active version's id and another's."""
    own = shutil.copytree(store, tmp_path / "kb")
    shutil.copytree(trained_store / "versions", own / "versions", dirs_exist_ok=True)
    return own, Validator.open(store).snapshot_id, Validator.open(trained_store).snapshot_id


def status(port, path):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=5).status
    except urllib.error.HTTPError as error:
        return error.code
    except OSError:
        return None


@contextmanager
def running(kafka, store, *options):
    """The command, and a function that waits for its next log event with some message."""
    command = ["run", "--snapshot", store, "--bootstrap-servers", kafka.address, "--topic", kafka.topic]
    command += ["--session-timeout", 3, "--transaction-timeout", 3, *options]
    process = subprocess.Popen(
        [sys.executable, "-m", "tailsieve.worker.cli", *map(str, command)], stderr=subprocess.PIPE
    )
    lines = queue.Queue()
    threading.Thread(target=lambda: list(map(lines.put, process.stderr)), daemon=True).start()

    def event(message):
        while not (found := json.loads(lines.get(timeout=90)))["message"].startswith(message):
            pass
        return found

    try:
        yield process, event
    finally:
        process.kill()
        process.wait()


def damage(folder, how):
    for file in folder.iterdir():
        file.chmod(0o644)
    if how == "flipped":
        content = bytearray((folder / "model.msgpack").read_bytes())
        content[-1] ^= 1
        (folder / "model.msgpack").write_bytes(content)
    elif how == "half copied":
        os.truncate(folder / "knowledge.lmdb", 8192)
    else:
        manifest = json.loads((folder / "manifest.json").read_text())
        (folder / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))


@pytest.mark.parametrize("how", ["flipped", "half copied", "too new"])
def test_a_bad_version_is_refused_until_it_is_mended(versions, trained_store, how, caplog):
    own, old, new = versions
    metrics = Metrics()
    with closing(FollowedSnapshot(str(own), metrics, abstain=True)) as followed:
        followed.close()  # The test takes the thread's place.
        damage(own / "versions" / new, how)
        (own / "ACTIVE").chmod(0o644)
        (own / "ACTIVE").write_text(new)
        followed.refresh()
        followed.refresh()
        assert followed.validator().judge([Candidate(**OTTER)])[0].snapshot == old
        assert metrics.registry.get_sample_value("tailsieve_snapshot_refusals_total") == 1
        assert (
            metrics.registry.get_sample_value("tailsieve_snapshot_refused") == 1 and "Refused" in caplog.text
        )

        shutil.copytree(trained_store / "versions" / new, own / "versions" / new, dirs_exist_ok=True)
        followed.refresh()
        assert (
            followed.snapshot_id == new
            and metrics.registry.get_sample_value("tailsieve_snapshot_refused") == 0
        )


def test_a_worker_swaps_rolls_back_and_outlives_a_prune(kafka, versions):
    own, old, new = versions
    kafka.create()
    with running(kafka, own, "--metrics-port", 0) as (process, event):
        event("Judging")
        for number, wanted in enumerate((old, new, old)):
            if number:
                activate(own, wanted)
                assert event("Swapped")["snapshot"] == wanted
            if number == 2:
                prune(own, keep=0)
                shutil.rmtree(own / "versions")
            kafka.feed([json.dumps(OTTER | {"id": number}).encode()])
            eventually(lambda number=number: len(kafka.events("accepted")) > number)
        process.terminate()
        assert process.wait(30) == 0
    assert [verdict["snapshot"] for verdict in kafka.events("accepted")] == [old, new, old]


def test_the_supervisor_restarts_a_worker_and_its_workers_leave_with_it(kafka, store):
    kafka.create(partitions=4)
    port = free_port()
    with running(kafka, store, "--processes", 2, "--metrics-port", port) as (process, event):
        first = event("Started a worker")
        eventually(lambda: status(port, "/readyz") == status(port + 1, "/readyz") == 200)
        for partition in range(4):
            kafka.feed(
                [json.dumps(OTTER | {"id": n}).encode() for n in range(partition, 2000, 4)],
                partition=partition,
            )
        os.kill(first["worker_pid"], signal.SIGKILL)
        assert event("Restarting")["worker"] == first["worker"] == 0
        eventually(lambda: status(port, "/readyz") == 200 and len(kafka.ids()) >= 2000)
        assert b"tailsieve_restarts 1.0" in urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics").read()
        process.kill()
        eventually(lambda: status(port, "/healthz") is status(port + 1, "/healthz") is None)
    assert kafka.ids() == list(range(2000))


def test_an_error_of_settings_stops_every_process(kafka, store):
    command = ["run", "--snapshot", store, "--bootstrap-servers", kafka.address, "--topic", kafka.topic]
    done = subprocess.run(
        [sys.executable, "-m", "tailsieve.worker.cli", *command, "--processes", "2", "--metrics-port", "0"],
        capture_output=True,
        text=True,
        timeout=90,
        check=False,
    )
    assert done.returncode == 1 and "does not exist" in done.stderr and "Traceback" not in done.stderr


def test_the_probes_follow_the_loop_and_its_assignment():
    now = [0.0]
    health = Health(60, lambda: now[0])
    with serve_probes("127.0.0.1", 0, 0, Metrics().registry, health) as port:
        assert [status(port, path) for path in ("/healthz", "/readyz", "/metrics", "/other")] == [
            200,
            503,
            200,
            404,
        ]
        health.turn(assigned=True)
        assert status(port, "/readyz") == 200
        now[0] = 61
        assert status(port, "/healthz") == status(port, "/readyz") == 503


def test_a_stuck_process_ends_at_the_shutdown_deadline():
    stuck = (
        "import os, time; from tailsieve.worker.service.shutdown import stop_on_signal\n"
        "with stop_on_signal(0.2):\n os.kill(os.getpid(), 15); time.sleep(600)"
    )
    done = subprocess.run(
        [sys.executable, "-c", stuck], capture_output=True, text=True, timeout=60, check=False
    )
    assert done.returncode == 1 and "Could not stop" in done.stderr


def test_serving_imports_nothing_that_only_the_build_needs(store):
    serve = (
        "import sys, tailsieve.worker.cli.run, tailsieve.worker.replay.backfill\n"
        "sys.modules['tailsieve.knowledge'].Validator.open(sys.argv[1]).warm()\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", serve, store], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "tailsieve.knowledge.evidence.sentence.stage" in loaded
    assert not {
        "duckdb",
        "joblib",
        "pyarrow",
        "scipy.sparse",
        "sklearn",
        "tailsieve.knowledge.build",
    }.intersection(loaded)
