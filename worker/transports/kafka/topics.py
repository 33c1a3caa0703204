"""Checks the input topic, creates the outputs, and gives a new group its starting offsets."""

import logging
import time
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition, errors
from kafka.admin import ConfigResource, ConfigResourceType

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Channel, Cluster, Route
from tailsieve.worker.transports.kafka.clients import consumer_client

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OutputTopic:
    name: str
    partitions: int
    message_limit: int


@dataclass(frozen=True)
class Layout:
    """The input's partition count, and the output topics."""

    partitions: int
    outputs: dict[Channel, OutputTopic]


def describe_input(admin: KafkaAdminClient, cluster: Cluster, topic: str) -> list[dict[str, Any]]:
    """The input topic's partitions."""
    found = _partitions(admin, [topic])
    if topic not in found:
        raise TailsieveError(
            f"The input topic {topic!r} does not exist on {cluster.bootstrap_servers}. "
            "Name another with --topic, or create it: "
            f"`kafka-python admin -b {cluster.servers[0]} topics create -t {topic}`."
        )
    return found[topic]


def prepare_topics(admin: KafkaAdminClient, cluster: Cluster, route: Route) -> Layout:
    """Creates the output topics that are missing, shaped like the input, and describes them all."""
    names = list(route.outputs.values())
    inputs, found = describe_input(admin, cluster, route.topic), _partitions(admin, names)
    if missing := [name for name in names if name not in found]:
        _create(admin, missing, len(inputs), len(inputs[0]["replica_nodes"]), {})
        found |= _partitions(admin, missing)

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
            name, len(found[name]), int(configs[name]["max.message.bytes"]["value"])
        )
    return Layout(len(inputs), outputs)


def create_journal(admin: KafkaAdminClient, cluster: Cluster, name: str, *, like: str) -> None:
    """A topic of one partition that forgets nothing, with as many replicas as another has."""
    if name not in _partitions(admin, [name]):
        replicas = len(describe_input(admin, cluster, like)[0]["replica_nodes"])
        _create(admin, [name], 1, replicas, {"retention.ms": "-1"})


def prepare_group(admin: KafkaAdminClient, cluster: Cluster, route: Route, layout: Layout) -> None:
    """Stores where a group with no offsets starts, so that `latest` does not move with each restart."""
    if _has_offsets(admin, route):
        return
    # The offsets are read again after the outputs, since a sibling may have started in between.
    if route.start is None and _holds_records(cluster, layout) and not _has_offsets(admin, route):
        raise TailsieveError(
            f"The group {route.group_id!r} has no offsets, but the topics {route.prefix}.* already hold "
            "verdicts. Its offsets may have expired. Give --start earliest to judge the whole input "
            "again, or --start latest to judge only new records."
        )
    partitions = [TopicPartition(route.topic, number) for number in range(layout.partitions)]
    with closing(consumer_client(cluster, None)) as probe:
        offsets = (probe.end_offsets if route.start == "latest" else probe.beginning_offsets)(partitions)
    if _has_offsets(admin, route):
        return
    starts = {partition: OffsetAndMetadata(offset) for partition, offset in offsets.items()}
    for error in admin.alter_group_offsets(route.group_id, starts).values():
        # The broker refuses this once the group has members, whose offsets then stand.
        if error not in (errors.NoError, errors.UnknownMemberIdError):
            raise error(route.group_id)


def _partitions(admin: KafkaAdminClient, names: list[str]) -> dict[str, list[dict[str, Any]]]:
    found = {}
    for topic in admin.describe_topics(names):
        error = errors.for_code(topic["error_code"])
        if error is errors.NoError:
            found[topic["name"]] = topic["partitions"]
        elif error is not errors.UnknownTopicOrPartitionError:
            raise error(topic["name"])
    return found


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
            raise TailsieveError(
                f"Cannot create the topic {topic['name']!r}: "
                f"{topic['error_message'] or error.__name__}. Create it, with cleanup.policy=delete."
            )
    admin.wait_for_topics(names)


def _has_offsets(admin: KafkaAdminClient, route: Route) -> bool:
    offsets = admin.list_group_offsets(route.group_id)[route.group_id]
    return any(partition.topic == route.topic and at.offset >= 0 for partition, at in offsets.items())


def _holds_records(cluster: Cluster, layout: Layout) -> bool:
    """Offsets cannot tell: aborted records and transaction markers take them too."""
    partitions = [
        TopicPartition(topic.name, number)
        for topic in layout.outputs.values()
        for number in range(topic.partitions)
    ]
    with closing(consumer_client(cluster, None)) as probe:
        probe.assign(partitions)
        probe.seek_to_beginning()
        ends = probe.end_offsets(partitions)
        deadline = time.monotonic() + cluster.connect_timeout
        while any((probe.position(partition, 1000) or 0) < end for partition, end in ends.items()):
            if probe.poll(timeout_ms=200, max_records=1):
                return True
            if time.monotonic() > deadline:
                raise errors.KafkaTimeoutError("reading the output topics")
    return False
