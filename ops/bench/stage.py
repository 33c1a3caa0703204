"""Runs any contestant against the broker and measures it from outside, so all are measured alike."""

import os
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from confluent_kafka import Consumer, Producer
from kafka import KafkaAdminClient
from kafka.errors import CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError

PARTITIONS = 4
_DEADLINE = 900


class Sample(NamedTuple):
    wall: float
    cpu: float
    records: int
    private_bytes: int
    broker_cpu: float


class Run(NamedTuple):
    """From a contestant's first commit to its last, so start-up is left out."""

    per_second: float
    cpu_us: float
    broker_share: float
    samples: list[Sample]


def private_memory(pid: int) -> int:
    """Anonymous resident bytes. The mapped snapshot is shared, and not counted."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("RssAnon")), 0)


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@dataclass
class Stage:
    """A contestant is "worker:CLIENT OPTIONS", "kafka-python" or "quix"."""

    address: str
    snapshot: str
    quix_python: str
    broker_pid: int

    def __post_init__(self) -> None:
        self._admin = KafkaAdminClient(bootstrap_servers=self.address)
        settings = {"bootstrap.servers": self.address, "linger.ms": 1, "compression.type": "lz4"}
        self._producer = Producer(settings)
        self._unbatched = Producer(settings | {"batch.num.messages": 1})

    def topic(self, values: Iterable[bytes] = (), name: str | None = None, *, batched: bool = True) -> str:
        producer = self._producer if batched else self._unbatched
        name = name or f"bench-{uuid.uuid4().hex[:8]}"
        self._admin.create_topics(
            {name: {"num_partitions": PARTITIONS, "replication_factor": 1}}, wait_for_metadata=True
        )
        for number, value in enumerate(values):
            producer.produce(name, value, b"%d" % number)
            if number % 20_000 == 0:
                producer.flush()
        producer.flush()
        return name

    @contextmanager
    def _running(self, contestant: str, topic: str, snapshot: str | None = None) -> Iterator[tuple[int, str]]:
        """The process's id, and the name of its group and its outputs."""
        name, (kind, _, client) = f"out-{uuid.uuid4().hex[:8]}", contestant.partition(":")
        outputs = [self.topic(name=f"{name}.{channel}") for channel in ("accepted", "rejected", "abstained")]
        if client:
            command = [
                sys.executable,
                "-m",
                "tailsieve.worker.cli",
                "run",
                "--snapshot",
                snapshot or self.snapshot,
            ]
            command += ["--bootstrap-servers", self.address, "--topic", topic, "--output-prefix", name]
            command += ["--group", name, "--client", *client.split(), "--metrics-port", "0"]
        else:
            python, script = (
                self.quix_python if kind == "quix" else sys.executable,
                Path(__file__).with_name("rivals.py"),
            )
            command = [python, str(script), kind, self.address, topic, outputs[0], name]
        with subprocess.Popen(
            command, stderr=subprocess.DEVNULL if client else None, process_group=0
        ) as process:
            try:
                yield process.pid, name
            finally:
                os.killpg(process.pid, signal.SIGKILL)

    def _committed(self, group: str) -> int:
        try:
            return sum(max(at.offset, 0) for at in self._admin.list_group_offsets(group)[group].values())
        except (CoordinatorLoadInProgressError, CoordinatorNotAvailableError, NotCoordinatorError):
            return 0  # A new broker is still making its offsets topic.

    def throughput(self, contestant: str, topic: str, records: int, snapshot: str | None = None) -> Run:
        samples: list[Sample] = []
        deadline = time.monotonic() + _DEADLINE
        with self._running(contestant, topic, snapshot) as (pid, group):
            time.sleep(1)
            while not samples or samples[-1].records < records:
                if time.monotonic() > deadline or private_memory(pid) == 0:
                    raise RuntimeError(f"{contestant} did not finish")
                done = self._committed(group)
                if done > (samples[-1].records if samples else 0):
                    samples.append(
                        Sample(
                            time.monotonic(),
                            _cpu_seconds(pid),
                            done,
                            private_memory(pid),
                            _cpu_seconds(self.broker_pid),
                        )
                    )
                time.sleep(0.05)
        # The last commit may have waited for a timer, so it is left out too.
        first, last = samples[0], samples[-2] if len(samples) > 2 else samples[-1]
        done = last.records - first.records
        seconds = last.wall - first.wall
        share = (last.broker_cpu - first.broker_cpu) / seconds / (os.cpu_count() or 1)
        return Run(done / seconds, 1e6 * (last.cpu - first.cpu) / done, share, samples)

    def latency(self, contestant: str, values: list[bytes], per_second: int) -> float:
        """The 99th percentile, in ms, from produce to a `read_committed` consumer.

        The first fifth warms up.
        """
        topic = self.topic(values[:100])
        delays: list[float] = []
        with self._running(contestant, topic) as (_, name):
            deadline = time.monotonic() + 120
            while self._committed(name) < 100 and time.monotonic() < deadline:
                time.sleep(0.2)
            settings = {
                "bootstrap.servers": self.address,
                "group.id": f"{name}-reader",
                "fetch.wait.max.ms": 20,
            }
            reader = Consumer(
                {**settings, "auto.offset.reset": "earliest", "isolation.level": "read_committed"}
            )
            reader.subscribe([f"{name}.{channel}" for channel in ("accepted", "rejected", "abstained")])
            reader.consume(100, 30)
            began, sent = time.monotonic(), 0
            while len(delays) < len(values):
                if time.monotonic() > began + _DEADLINE:
                    raise RuntimeError(f"{contestant} did not finish")
                while sent < min((time.monotonic() - began) * per_second, len(values)):
                    self._producer.produce(topic, values[sent], repr(time.monotonic()).encode())
                    sent += 1
                delays += [
                    time.monotonic() - float(message.key() or 0) for message in reader.consume(1000, 0.002)
                ]
            reader.close()
        return float(1000 * np.percentile(delays[len(delays) // 5 :], 99))
