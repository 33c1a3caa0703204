"""Checks the input topic, creates the outputs, and says where each output goes."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from kafka import KafkaAdminClient, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.partitioner.default import murmur2

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import CHANNELS, Channel, Cluster, Route
from tailsieve.worker.transports.kafka.client import Delivery
from tailsieve.worker.transports.records import Outputs, Records

log = logging.getLogger(__name__)

FRAMING_BYTES = 128
"""Room for the headers of a record batch and of its one record."""
EARLIEST, LATEST = -2, -1  # The times that stand for a log's two ends.
_INHERITED = ("max.message.bytes", "retention.ms", "retention.bytes", "min.insync.replicas")


class CannotCreateError(TailsieveError):
    """The broker would not create a topic."""


class Topic(NamedTuple):
    """A topic that is deleted and made again has another `id`."""

    id: str
    partitions: int
    replicas: int


@dataclass(frozen=True)
class OutputTopic:
    name: str
    partitions: int
    message_limit: int


@dataclass(frozen=True)
class Layout:
    input: Topic
    outputs: dict[Channel, OutputTopic]

    @property
    def capacity(self) -> dict[Channel, int]:
        return {channel: topic.message_limit - FRAMING_BYTES for channel, topic in self.outputs.items()}

    def deliveries(self, records: Records, outputs: Outputs) -> list[Delivery]:
        """An output keeps its record's partition, and so its order, if its topic has as many as the input.

        Otherwise its key places it, as in the Java client.
        """
        found = []
        for number, channel in enumerate(CHANNELS):
            topic, places = self.outputs[channel], np.flatnonzero(outputs.channels == number)
            partitions = records.partitions[outputs.rows[places]]
            if topic.partitions != self.input.partitions:
                for at, key in enumerate(outputs.keys.take(places).tolist()):
                    partitions[at] = partitions[at] if key is None else murmur2(key) & 0x7FFFFFFF
            partitions %= topic.partitions
            limit = topic.message_limit - FRAMING_BYTES
            found += [
                Delivery(topic.name, partition, limit, places[partitions == partition])
                for partition in np.unique(partitions).tolist()
            ]
        return found


def describe(admin: KafkaAdminClient, names: list[str]) -> dict[str, Topic]:
    """Those that exist."""
    found = {}
    for topic in admin.describe_topics(names):
        error, partitions = errors.for_code(topic["error_code"]), topic["partitions"]
        if error is errors.NoError:
            replicas = len(partitions[0]["replica_nodes"])
            found[topic["name"]] = Topic(str(topic.get("topic_id")), len(partitions), replicas)
        elif error is not errors.UnknownTopicOrPartitionError:
            raise error(topic["name"])
    return found


def describe_input(admin: KafkaAdminClient, cluster: Cluster, topic: str) -> Topic:
    found = describe(admin, [topic])
    if topic not in found:
        raise TailsieveError(
            f"The input topic {topic!r} does not exist on {cluster.bootstrap_servers}. "
            "Name another with --topic, or create it: "
            f"`kafka-python admin -b {cluster.servers[0]} topics create -t {topic}`."
        )
    return found[topic]


def offsets_at(admin: KafkaAdminClient, topic: str, partitions: Iterable[int], time: int) -> dict[int, int]:
    """The first offset at or after a time, or -1. The latest is where committed records end."""
    wanted = {TopicPartition(topic, number): time for number in partitions}
    found = admin.list_partition_offsets(wanted, "read_committed")
    return {partition.partition: at.offset for partition, at in found.items()}


def prepare_topics(admin: KafkaAdminClient, cluster: Cluster, route: Route) -> Layout:
    """Creates the output topics that are missing, shaped like the input, and describes them all."""
    names = list(route.outputs.values())
    source, found = describe_input(admin, cluster, route.topic), describe(admin, names)
    if missing := [name for name in names if name not in found]:
        _create(admin, missing, source.partitions, source.replicas, _own_settings(admin, route.topic))
        found |= describe(admin, missing)

    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
    configs = admin.describe_configs(resources, config_filter="all")["topic"]
    outputs = {}
    for channel, name in route.outputs.items():
        if name not in found:
            raise errors.UnknownTopicOrPartitionError(name)
        if not configs[name]:
            raise TailsieveError(f"Cannot read the settings of {name!r}. Allow DescribeConfigs on it.")
        if "compact" in configs[name]["cleanup.policy"]["value"]:
            raise TailsieveError(
                f"The output topic {name!r} is compacted, which would drop verdicts that share a key. "
                "Set its cleanup.policy to delete, or choose another --output-prefix."
            )
        outputs[channel] = OutputTopic(
            name, found[name].partitions, int(configs[name]["max.message.bytes"]["value"])
        )
    return Layout(source, outputs)


def create_journal(admin: KafkaAdminClient, cluster: Cluster, name: str, *, like: str) -> None:
    """A topic of one partition that forgets nothing, with as many replicas as another has."""
    if name not in describe(admin, [name]):
        kept = {"retention.ms": "-1", "retention.bytes": "-1"}
        insync = {key: value for key, value in _own_settings(admin, like).items() if "insync" in key}
        _create(admin, [name], 1, describe_input(admin, cluster, like).replicas, kept | insync)


def _own_settings(admin: KafkaAdminClient, topic: str) -> dict[str, str]:
    """What new topics take from this one. A setting that it leaves to the broker, they leave too."""
    resource = ConfigResource(ConfigResourceType.TOPIC, topic)
    configs: dict[str, Any] = admin.describe_configs([resource], config_filter="all")["topic"][topic]
    if not configs:
        log.warning("Without DescribeConfigs on %s, new topics take the broker's size and retention.", topic)
    own = (
        name for name in _INHERITED if configs.get(name, {}).get("config_source") == "DYNAMIC_TOPIC_CONFIG"
    )
    return {name: configs[name]["value"] for name in own}


def _create(
    admin: KafkaAdminClient, names: list[str], partitions: int, replicas: int, configs: dict[str, str]
) -> None:
    shape = {
        "num_partitions": partitions,
        "replication_factor": replicas,
        "configs": {"cleanup.policy": "delete", **configs},
    }
    for topic in admin.create_topics(dict.fromkeys(names, shape), raise_errors=False)["topics"]:
        error = errors.for_code(topic["error_code"])
        if error is errors.NoError:
            log.info("Created the topic %s", topic["name"])
        elif error is not errors.TopicAlreadyExistsError:
            raise CannotCreateError(
                f"Cannot create the topic {topic['name']!r}: "
                f"{topic['error_message'] or error.__name__}. Create it, with cleanup.policy=delete."
            )
    admin.wait_for_topics(names)
