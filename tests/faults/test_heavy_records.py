"""Records that make far more work than their size suggests, through the real command."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest
from confluent_kafka import Producer

from tailsieve.schemas.dialect import Dialect
from tailsieve.worker.letters.retry import Retry
from tailsieve.worker.settings import BatchLimit, Cluster, Route
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.transports.kafka.python.writer import PythonWriter
from tailsieve.worker.transports.kafka.ranges import fix_range, read_range
from tests.worker.streams import KafkaStream, ObjectJudge, fact

MOST_MEGABYTES = 600
OTTER = {"subject": "otter", "relation": "isA", "object": "animal"}


@pytest.fixture(params=["kafka-python", "librdkafka"])
def kafka(request, broker, validator):
    validator.warm()  # Compiling takes memory too, once.
    with closing(KafkaStream(broker.address, request.param)) as stream:
        yield stream.create(partitions=2)


def run(kafka, store, *options):
    """The worker's counts. It must stay within its memory, and never go back to its last commit."""
    command = [sys.executable, "-m", "tailsieve.worker.cli", "run", "--snapshot", store, "--until-drained"]
    command += ["--bootstrap-servers", kafka.address, "--topic", kafka.topic, "--client", kafka.client]
    with subprocess.Popen([*command, "--metrics-port", "0", *options], stderr=subprocess.PIPE) as worker:
        peak, deadline = 0, time.monotonic() + 300
        while not os.waitid(os.P_PID, worker.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            peak = max(peak, peak_megabytes(worker.pid))
            time.sleep(0.05)
            if time.monotonic() > deadline:
                worker.kill()
        log = worker.stderr.read().decode()
    print(f"Peak: {peak:.0f} MB")
    assert worker.returncode == 0 and "Resuming" not in log, log
    assert 50 < peak < MOST_MEGABYTES
    last = json.loads(log.splitlines()[-1])
    return last["verdicts"], last["dead_letters"]


def peak_megabytes(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 / 1e6 for line in lines if line.startswith("VmHWM")), 0)


@pytest.mark.parametrize(("header", "counts"), [(100_000, (1, 1)), (4500, (10_001, 0))])
def test_many_candidates_behind_a_large_header(kafka, store, header, counts):
    kafka.feed([json.dumps([OTTER] * 10_000).encode()], headers=[("big", os.urandom(header))])
    kafka.feed([json.dumps(OTTER).encode()])
    assert run(kafka, store) == counts


def test_many_triples_on_long_texts(kafka, store):
    def record(number):
        text = (f"Otter {number} was seen near the river, and an otter is an animal. " * 400)[:19_900]
        triples = [["otter", "isA", "animal"], ["Otter", "birthPlace", "Paris"]] * 50
        return json.dumps({"sentence": text, "triples": triples}).encode()

    kafka.feed(map(record, range(45)))
    assert run(kafka, store, "--input-format", "triples") == (4500, 0)


def test_repetitive_records_that_zstd_shrinks_thousands_of_times(kafka, store):
    producer = Producer({"bootstrap.servers": kafka.address, "compression.type": "zstd", "linger.ms": 20})
    value = json.dumps(OTTER | {"note": "x" * 450_000}).encode()
    for number in range(1500):
        producer.produce(kafka.topic, value, partition=number % 2)
        if number % 100 == 99:
            assert producer.flush(60) == 0
    assert run(kafka, store) == (1500, 0)


def test_a_retry_of_heavy_letters_is_bounded_like_any_batch(broker, monkeypatch):
    def send(writer, outputs, deliveries, send=PythonWriter.send):
        sizes.append(len(outputs))
        send(writer, outputs, deliveries)

    with closing(KafkaStream(broker.address)) as kafka:
        record = json.dumps({"triples": [list(fact().values())] * 200}).encode()
        kafka.create().feed([record] * 2000)
        with kafka.open() as transport:
            assert Worker(transport, ObjectJudge()).run(until_drained=True).dead_letters.total() == 2000
        kafka.settle()
        sizes, cluster = [], Cluster(kafka.address)
        monkeypatch.setattr(PythonWriter, "send", send)
        outcome = Retry(cluster, Route(kafka.topic), ObjectJudge(), "json", Dialect("triples")).run((), int)
        assert (outcome.answered, max(sizes)) == (2000, BatchLimit.candidates)
        kafka.settle()
        accepted = f"{kafka.topic}.accepted"
        assert sum(map(len, read_range(cluster, accepted, *fix_range(cluster, accepted)))) == 400_000
