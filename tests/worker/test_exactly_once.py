"""The real command, snapshot and broker, with the worker killed in the middle of transactions."""

import json
import random
import signal
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import islice

import msgpack
from kafka import KafkaConsumer, TopicPartition, errors

from tailsieve.worker.settings import Route
from tailsieve.worker.stream.tally import CHANNEL_OF
from tests.fixtures.world import CLASSES
from tests.worker.streams import eventually

TAILSIEVE = [sys.executable, "-m", "tailsieve.worker.cli"]
COUNT = 20_000
PARTITIONS = 3


def candidates():
    choose = random.Random(0).choice
    subjects = [member for members in CLASSES.values() for member in members] + ["xqzzy"]
    relations = ["isA"] * 9 + ["admires"]
    return [
        {"id": n, "subject": choose(subjects), "relation": choose(relations), "object": choose(list(CLASSES))}
        for n in range(COUNT)
    ]


@contextmanager
def running(kafka, store):
    options = {
        "snapshot": store,
        "bootstrap-servers": kafka.address,
        "topic": kafka.topic,
        "batch-size": 250,
        "session-timeout": 2,
        "transaction-timeout": 4,
        "metrics-port": 0,
    }
    with subprocess.Popen([*TAILSIEVE, "run", *(f"--{k}={v}" for k, v in options.items())]) as worker:
        try:
            yield worker
        finally:
            worker.kill()


def progress(kafka, worker):
    assert worker.poll() is None, "the worker exited"
    group = Route(kafka.topic).group_id
    try:
        return sum(at.offset for at in kafka.admin.list_group_offsets(group)[group].values())
    except errors.RetriableError:  # A new broker makes its coordinator on first use.
        return 0


def kill_in_a_transaction(kafka, worker, feed):
    """Kills the worker once it has committed some verdicts and written others that it has not."""
    eventually(lambda: not kafka.open_transactions())
    before = progress(kafka, worker)
    feed(3000)
    eventually(lambda: progress(kafka, worker) > before, 120)
    outputs = [
        TopicPartition(f"{kafka.topic}.{c}", n) for c in CHANNEL_OF.values() for n in range(PARTITIONS)
    ]
    with (
        closing(KafkaConsumer(bootstrap_servers=kafka.address)) as written,
        closing(KafkaConsumer(bootstrap_servers=kafka.address, isolation_level="read_committed")) as stable,
    ):

        def caught():
            feed(20)
            worker.send_signal(signal.SIGSTOP)
            ongoing = "Ongoing" in kafka.open_transactions().values()
            if ongoing and written.end_offsets(outputs) != stable.end_offsets(outputs):
                return True
            worker.send_signal(signal.SIGCONT)
            return False

        eventually(caught)
    worker.send_signal(signal.SIGKILL)
    assert worker.wait(30) == -signal.SIGKILL


def test_three_kills_leave_exactly_the_verdicts_that_judge_gives(kafka, store, tmp_path):
    sent = candidates()
    table = tmp_path / "candidates.jsonl"
    table.write_text("".join(json.dumps(candidate) + "\n" for candidate in sent))
    judged = subprocess.run(
        [*TAILSIEVE, "judge", "--snapshot", store, table], stdout=subprocess.PIPE, check=True
    )
    expected = [json.loads(line) for line in judged.stdout.splitlines()]
    assert {verdict["decision"] for verdict in expected} == set(CHANNEL_OF)

    kafka.create(partitions=PARTITIONS)
    unsent = iter(sent)

    def feed(count):
        for candidate in islice(unsent, count):
            value = msgpack.packb(candidate) if candidate["id"] % 2 else json.dumps(candidate).encode()
            kafka.producer.send(kafka.topic, value, candidate["subject"].encode())
        kafka.producer.flush(30)

    for _ in range(3):
        with running(kafka, store) as worker:
            kill_in_a_transaction(kafka, worker, feed)
    with running(kafka, store) as worker:
        feed(COUNT)
        eventually(lambda: progress(kafka, worker) == COUNT, 120)
        worker.terminate()
        assert worker.wait(60) == 0
    eventually(lambda: not kafka.open_transactions())

    verdicts = []
    for decision, channel in CHANNEL_OF.items():
        events = kafka.events(channel)
        assert {event["decision"] for event in events} == {decision}
        verdicts += events
    verdicts.sort(key=lambda verdict: verdict["id"])
    assert [verdict["id"] for verdict in verdicts] == list(range(COUNT))
    for verdict, reference in zip(verdicts, expected, strict=True):
        assert verdict | {"source": None} == reference | {"source": None}
    assert kafka.events("dead-letters") == []
    # The kills did leave aborted verdicts behind, which only read_committed hides.
    assert sum(len(kafka.records(channel, "read_uncommitted")) for channel in CHANNEL_OF.values()) > COUNT
