"""Both ends of a worker's stream, as its users see them, and a judge that needs no snapshot."""

import json
import time
import uuid
from contextlib import closing

import numpy as np
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.admin import MemberToRemove

from tailsieve.knowledge.judging.verdicts import DECISIONS, REASONS, Verdicts
from tailsieve.worker.settings import CHANNELS, BatchLimit, Cluster, Route
from tailsieve.worker.transports.cells import Cells
from tailsieve.worker.transports.files import FileTransport
from tailsieve.worker.transports.kafka.transport import KafkaTransport
from tailsieve.worker.transports.records import Outputs

OUTCOMES = {
    "yes": (DECISIONS.index("accept"), REASONS.index("context_match"), 0.9),
    "no": (DECISIONS.index("reject"), REASONS.index("context_mismatch"), 0.1),
    "maybe": (DECISIONS.index("abstain"), REASONS.index("no_evidence"), 0.5),
}


class ObjectJudge:
    """Decides as the candidate's object says: yes, no or maybe."""

    snapshot_id, text_cost = "0123456789ab", 31

    def judge_columns(self, candidates):
        verdicts = Verdicts.blank(self.snapshot_id, len(candidates))
        verdicts.outcomes[:] = [OUTCOMES[candidate.object] for candidate in candidates]
        return verdicts


def fact(answer="yes", **fields):
    return {"subject": "kestrel", "relation": "isA", "object": answer, **fields}


def facts(ids):
    return [json.dumps(fact(id=number)).encode() for number in ids]


def eventually(probe, seconds=60):
    """The first true result of `probe`. The deadline only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return result


def polled(transport, count=100):
    return eventually(lambda: transport.poll(BatchLimit(count)))


def echoed(records, channel="accepted"):
    """The records themselves, as outputs."""
    channels = np.full(len(records), CHANNELS.index(channel))
    return Outputs(
        np.arange(len(records)), channels, *map(Cells.of, (records.keys, records.values, records.headers))
    )


def send(transport, records):
    """Leaves a Kafka transport as a worker would that stopped in the middle of its transaction."""
    outputs, transport._in_transaction = echoed(records), True
    transport._writer.send(outputs, transport._layout.deliveries(records, outputs))
    transport._writer.flush()


class FileStream:
    def __init__(self, folder):
        self.source, self.folder = folder / "candidates.jsonl", folder / "out"
        self.topic = "candidates"
        self.source.touch()

    def feed(self, values):
        with self.source.open("ab") as file:
            file.writelines((value or b"") + b"\n" for value in values)

    def open(self):
        return closing(FileTransport(self.source, self.folder))

    def events(self, channel):
        return [json.loads(line) for line in (self.folder / f"{channel}.jsonl").read_bytes().splitlines()]


class KafkaStream:
    def __init__(self, address, client="kafka-python"):
        self.address, self.client = address, client
        self.topic = f"t{uuid.uuid4().hex[:10]}"
        self.admin = KafkaAdminClient(bootstrap_servers=address)
        self.producer = KafkaProducer(bootstrap_servers=address, linger_ms=50, batch_size=1 << 18)

    def reconnect(self):
        self.admin.close()
        self.admin = KafkaAdminClient(bootstrap_servers=self.address)

    def new_producer(self, **options):
        return KafkaProducer(bootstrap_servers=self.address, **options)

    def create(self, suffix="", partitions=1, configs=None):
        shape = {"num_partitions": partitions, "replication_factor": 1, "configs": configs or {}}
        self.admin.create_topics({self.topic + suffix: shape}, wait_for_metadata=True)
        return self

    def feed(self, values, key=b"k", **details):
        receipts = [self.producer.send(self.topic, value, key, **details) for value in values]
        self.producer.flush(30)
        for receipt in receipts:
            receipt.get(30)

    def open(self, on_reset=lambda: None, cluster=None, **route):
        cluster = cluster or Cluster(self.address, connect_timeout=30, session_timeout=3)
        return closing(KafkaTransport(cluster, Route(self.topic, **route), self.client, on_reset=on_reset))

    def records(self, channel, isolation="read_committed"):
        """All that a consumer can read now."""
        topic = f"{self.topic}.{channel}"
        [described] = self.admin.describe_topics([topic])
        partitions = [TopicPartition(topic, p["partition_index"]) for p in described["partitions"]]
        options = {"isolation_level": isolation, "auto_offset_reset": "earliest", "fetch_max_wait_ms": 20}
        found = []
        with closing(KafkaConsumer(bootstrap_servers=self.address, **options)) as consumer:
            consumer.assign(partitions)
            ends = consumer.end_offsets(partitions)

            def finished():
                found.extend(r for records in consumer.poll(50, 10_000).values() for r in records)
                return all(consumer.position(partition) >= end for partition, end in ends.items())

            eventually(finished)
        return found

    def events(self, channel):
        self.settle()
        return [json.loads(record.value) for record in self.records(channel)]

    def open_transactions(self):
        """The ids of this stream's unfinished transactions, with their states."""
        return {
            listing.transactional_id: listing.state.value
            for listings in self.admin.list_transactions().values()
            for listing in listings
            if self.topic in listing.transactional_id
            and listing.state.value not in ("Empty", "CompleteCommit", "CompleteAbort")
        }

    def settle(self):
        """A commit returns before its markers reach the partitions."""
        eventually(
            lambda: not any(state.startswith("Prepare") for state in self.open_transactions().values())
        )

    def ids(self):
        return sorted(event["id"] for event in self.events("accepted"))

    def close(self):
        self.producer.close(5)
        self.admin.close()

    def evict(self, group):
        """Removes the group's members, as the end of their sessions would."""
        members = self.admin.describe_groups([group])[group]["members"]
        self.admin.remove_group_members(group, [MemberToRemove(member_id=m["member_id"]) for m in members])
