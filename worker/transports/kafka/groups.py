"""Decides whether a group may write to its outputs, and where it starts."""

from collections.abc import Mapping
from contextlib import closing

from kafka import KafkaAdminClient, OffsetAndMetadata, TopicPartition, errors

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.transports.kafka.owners import Owners
from tailsieve.worker.transports.kafka.ranges import fetch_range, log_ends
from tailsieve.worker.transports.kafka.topics import Layout


def group_offsets(admin: KafkaAdminClient, group: str, topic: str) -> dict[int, int]:
    offsets = admin.list_group_offsets(group)[group]
    return {
        place.partition: at.offset for place, at in offsets.items() if place.topic == topic and at.offset >= 0
    }


def start_group_at(admin: KafkaAdminClient, group: str, topic: str, starts: Mapping[int, int]) -> None:
    """The broker refuses this once the group has members, whose offsets then stand."""
    offsets = {TopicPartition(topic, number): OffsetAndMetadata(at) for number, at in starts.items()}
    for error in admin.alter_group_offsets(group, offsets).values():
        if error not in (errors.NoError, errors.UnknownMemberIdError):
            raise error(group)


def prepare_group(
    admin: KafkaAdminClient,
    cluster: Cluster,
    route: Route,
    layout: Layout,
    owners: Owners,
    known_id: str | None,
) -> bool:
    """Makes the group its outputs' owner, with offsets to start from. Says whether the input was made again.

    `known_id` is the input's id when this worker last connected. One that has, never takes outputs over.
    """
    owner, rival, topic_id = owners.current, owners.rival, layout.input.id
    if rival and (known_id or owners.is_running(rival)):
        owners.refuse_rival()
    if rival and route.start is None and _hold_records(admin, cluster, route):
        raise TailsieveError(
            f"The topics {route.prefix}.* hold the verdicts of the group {rival.group!r}. Give --group "
            f"{rival.group} to carry on from it. To put {route.group_id!r} in its place, give --start latest "
            "to judge only new records, or --start earliest to judge old ones again."
        )
    is_remade = not rival and (known_id or (owner.topic_id if owner else topic_id)) != topic_id

    def needs_start() -> bool:
        return bool(rival and route.start == "latest") or not group_offsets(
            admin, route.group_id, route.topic
        )

    # The offsets are read again before each step, since a sibling may have started in between.
    if needs_start():
        if not is_remade and route.start is None and _hold_records(admin, cluster, route) and needs_start():
            raise TailsieveError(
                f"The group {route.group_id!r} has no offsets, but the topics {route.prefix}.* already hold "
                "verdicts. Its offsets may have expired. Give --start earliest to judge the whole input "
                "again, or --start latest to judge only new records."
            )
        # Stored at once, so that `latest` does not move with each restart.
        firsts, lasts = log_ends(admin, cluster, route.topic)
        if needs_start():
            skips_old = route.start == "latest" and not is_remade
            start_group_at(admin, route.group_id, route.topic, lasts if skips_old else firsts)
    if rival or owner is None or owner.topic_id != topic_id:
        owners.claim(topic_id)
    return is_remade


def _hold_records(admin: KafkaAdminClient, cluster: Cluster, route: Route) -> bool:
    """Offsets cannot tell: aborted records and transaction markers take them too."""
    for topic in route.outputs.values():
        with closing(fetch_range(cluster, topic, *log_ends(admin, cluster, topic))) as records:
            if next(records, None):
                return True
    return False
