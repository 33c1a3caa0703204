"""Real worker processes, killed and frozen inside their transactions."""

import signal

from ops.chaos.audit import outputs
from ops.chaos.trapped import STEPS
from tests.faults.checks import assert_exactly_once, feed
from tests.worker.streams import eventually


def written(stream):
    return sum(1 for _ in outputs(stream, "read_uncommitted"))


def test_sigkill_at_each_step(stream, spawn):
    feed(stream, 1000)
    for step in STEPS:
        worker = spawn("worker")
        worker.arm(step, signal.SIGKILL)
        assert worker.process.wait(120) == -signal.SIGKILL, step
        assert worker.sprung()
    survivor = spawn("worker")
    stream.drain()
    assert survivor.terminate() == 0
    assert_exactly_once(stream)
    assert written(stream) > stream.fed  # The kills did leave aborted verdicts.


def test_a_worker_frozen_past_its_session_and_thawed(stream, spawn):
    feed(stream, 1000)
    sleeper = spawn("sleeper")
    sleeper.arm("flushed", signal.SIGSTOP)
    eventually(sleeper.sprung, 120)
    successor = spawn("successor")
    stream.drain()
    assert successor.terminate() == 0

    sleeper.process.send_signal(signal.SIGCONT)
    feed(stream, 400)
    stream.drain()
    assert sleeper.terminate() == 0
    assert_exactly_once(stream)
    assert written(stream) > stream.fed
