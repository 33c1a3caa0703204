"""The faults, in lanes that overlap: one for each worker, and one for the brokers."""

import random
import signal
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack

from ops.chaos.stream import Stream
from ops.chaos.trapped import STEPS
from ops.chaos.waiting import require, within
from ops.chaos.workers import SESSION_SECONDS, WorkerProcess
from ops.kafka import ThreeNodes

WORKER_FAULTS = ("kill", "leave and join", "freeze", "freeze", "freeze in a transaction", *STEPS)
BROKER_FAULTS = ("broker killed", "input leader lost", "output leader lost", "group coordinator lost")
CALM_SECONDS = (4, 14)  # Between a worker's faults. With less, it is struck before it has joined the group.
TRAP_SECONDS = 15
GROWTH_MEGABYTES = 32


class Faults:
    """`done` names each fault that struck. `failures` says what the workers got wrong."""

    def __init__(
        self, cluster: ThreeNodes, stream: Stream, workers: Sequence[WorkerProcess], seed: int, seconds: float
    ) -> None:
        self.done: list[str] = []
        self.failures: list[str] = []
        self.over = threading.Event()
        self._cluster, self._stream, self._workers = cluster, stream, workers
        self._seed, self._seconds, self._began = seed, seconds, time.monotonic()
        self._turns = {worker.name: threading.Lock() for worker in workers}
        self._outage = threading.Event()

    def elapsed(self) -> float:
        return time.monotonic() - self._began

    def say(self, text: str) -> None:
        print(f"{self.elapsed():6.1f} s  {text}\n", end="", flush=True)

    def worker_lane(self, worker: WorkerProcess) -> None:
        dice = random.Random(f"{self._seed}:{worker.name}")
        while True:
            for fault in dice.sample(WORKER_FAULTS, len(WORKER_FAULTS)):
                if self.over.wait(dice.uniform(*CALM_SECONDS)):
                    return
                with self._turns[worker.name]:
                    if not self._outage.is_set():
                        self.revive(worker)
                        self._strike(worker, fault, dice)

    def broker_lane(self, outage: float) -> None:
        dice = random.Random(f"{self._seed}:brokers")
        route = self._stream.route
        led = {
            "input leader lost": route.topic,
            "output leader lost": route.outputs["accepted"],
            "group coordinator lost": "__consumer_offsets",
        }
        while True:
            for fault in dice.sample(BROKER_FAULTS, len(BROKER_FAULTS)):
                if self.over.wait(dice.uniform(8, 16)):
                    return
                if outage and self.elapsed() > self._seconds / 3:
                    self._all_away(outage)
                    outage = 0
                    continue
                chosen = dice.choice(list(self._cluster.nodes))
                node = self._stream.leader(led[fault]) if fault in led else chosen
                self._cluster.nodes[node].kill()
                self._count(fault, f"node {node}")
                self.over.wait(dice.uniform(1, 6))
                self._cluster.nodes[node].start()

    def revive(self, worker: WorkerProcess) -> None:
        """Returns once the worker runs. It may give up by itself only if Kafka is away as it starts."""

        def connected() -> bool:
            if not worker.alive():
                output = worker.output()
                report = f"{worker.name} exited with status {worker.process.returncode}: {output[-600:]}"
                self.say(report)
                if worker.connected() or "Cannot use Kafka" not in output:
                    self.failures.append(report)
                worker.start()
            return worker.connected()

        require(120, connected, f"{worker.name} to start")

    def _count(self, fault: str, target: str) -> None:
        self.done.append(fault)
        self.say(f"{fault}: {target}")

    def _strike(self, worker: WorkerProcess, fault: str, dice: random.Random) -> None:
        pause, step = SESSION_SECONDS + dice.uniform(0.5, 4), dice.choice(STEPS[:-1])
        if fault == "freeze":
            worker.process.send_signal(signal.SIGSTOP)
        elif fault == "freeze in a transaction":
            if not self._trap(worker, step, signal.SIGSTOP):
                fault = "kill"
        elif fault in STEPS:
            fault = f"kill when {fault}" if self._trap(worker, fault, signal.SIGKILL) else "kill"
        elif fault == "leave and join" and (status := worker.terminate()):
            self.say(f"{worker.name} left with status {status}: {worker.output()[-300:]}")
        if fault.startswith("kill") and worker.process.poll() not in (None, -signal.SIGKILL):
            return  # It ended by itself, which `revive` reports.
        self._count(fault, worker.name)
        if fault.startswith("freeze"):
            time.sleep(pause)
            worker.process.send_signal(signal.SIGCONT)
        else:
            worker.kill()
            worker.start()

    def _trap(self, worker: WorkerProcess, step: str, number: signal.Signals) -> bool:
        """False if the worker had no batch in time."""
        worker.arm(step, number)
        within(TRAP_SECONDS, lambda: worker.sprung() or self.over.is_set())
        return worker.sprung()

    def _all_away(self, seconds: float) -> None:
        """No worker is struck meanwhile, so the same processes must last and resume."""
        self._outage.set()
        with ExitStack() as held:
            held.callback(self._outage.clear)
            for turn in self._turns.values():
                held.enter_context(turn)
            for worker in self._workers:
                self.revive(worker)
            leaver, *stayers = self._workers
            start = self._stream.judged()
            require(90, lambda: self._stream.judged() > start, "work before the outage")
            self._cluster.kill()
            self._count("all brokers away", f"{seconds:g} s")
            back = time.monotonic() + seconds
            time.sleep(seconds / 6)
            before, asked = [worker.megabytes() for worker in stayers], time.monotonic()
            status = leaver.terminate()
            self._count("SIGTERM with no broker", f"status {status} in {time.monotonic() - asked:.1f} s")
            time.sleep(max(0, back - time.monotonic()))
            for worker, then in zip(stayers, before, strict=True):
                report = f"{worker.name} went from {then:.0f} to {(now := worker.megabytes()):.0f} MB"
                self.say(report)
                if now > then + GROWTH_MEGABYTES:
                    self.failures.append(report)
            self._cluster.start()
            returned = time.monotonic()
            require(90, self._stream.judged, "the group's offsets")
            start = self._stream.judged()
            require(
                90,
                lambda: (judged := self._stream.judged()) > start or judged == self._stream.fed,
                "work to resume",
            )
            self.say(f"work resumed {time.monotonic() - returned:.1f} s after the brokers")
            leaver.start()
