"""Reads the outputs as a `read_committed` consumer, and accounts for each candidate."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass

from confluent_kafka import Consumer, KafkaError, TopicPartition

from ops.chaos.stream import Stream, connection, oversized, unreadable
from ops.chaos.waiting import ChaosError

READ_SECONDS = 180


@dataclass(frozen=True)
class Audit:
    """`wrong` lists outputs for no candidate, and verdicts or dead letters where the other was due."""

    verdicts: int
    dead_letters: int
    lost: list[int]
    repeated: list[int]
    wrong: list[int]

    @property
    def passed(self) -> bool:
        return not (self.lost or self.repeated or self.wrong)

    def __str__(self) -> str:
        faults = {"lost": self.lost, "repeated": self.repeated, "wrong": self.wrong}
        counts = [f"{len(at):,} {name}" + (f" (first {at[:5]})" if at else "") for name, at in faults.items()]
        return ", ".join([f"{self.verdicts:,} verdicts", f"{self.dead_letters:,} dead letters", *counts])


def audit(stream: Stream) -> Audit:
    seen: Counter[int] = Counter()
    letters, wrong, letter_topic = 0, [], stream.route.outputs["dead-letters"]
    for topic, number in outputs(stream):
        seen[number] += 1
        letters += (is_letter := topic == letter_topic)
        if not 0 <= number < stream.fed or is_letter != (unreadable(number) or oversized(number)):
            wrong.append(number)
    lost = [number for number in range(stream.fed) if number not in seen]
    repeated = sorted(number for number, times in seen.items() if times > 1)
    return Audit(seen.total() - letters, letters, lost, repeated, sorted(wrong))


def outputs(stream: Stream, isolation: str = "read_committed") -> Iterator[tuple[str, int]]:
    """The topic and number of each output. Waits for open transactions, which could hide a repeat."""
    options = connection(stream.address) | {
        "group.id": "audit",
        "enable.auto.commit": False,
        "enable.partition.eof": True,
        "fetch.wait.max.ms": 50,
        "fetch.queue.backoff.ms": 20,
    }
    with closing(Consumer(options | {"isolation.level": "read_uncommitted"})) as probe:
        ends = {
            (topic, number): probe.get_watermark_offsets(TopicPartition(topic, number), 30)[1]
            for topic in stream.route.outputs.values()
            for number in probe.list_topics(topic, 30).topics[topic].partitions
        }
    ends = {place: end for place, end in ends.items() if end}
    deadline = time.monotonic() + READ_SECONDS
    with closing(Consumer(options | {"isolation.level": isolation})) as consumer:
        consumer.assign([TopicPartition(topic, number, 0) for topic, number in ends])
        while ends:
            if time.monotonic() > deadline:
                raise ChaosError(f"Could not read to the end of {sorted(ends)}.")
            for message in consumer.consume(10_000, 0.1):
                topic, error = message.topic() or "", message.error()
                if error is None:
                    yield topic, int(message.key() or -1)
                elif error.code() == KafkaError._PARTITION_EOF:
                    place = (topic, message.partition() or 0)
                    if place in ends and (message.offset() or 0) >= ends[place]:
                        del ends[place]
