"""A replay's state in Kafka: its plan in a topic of its own, and its progress as its group's offsets."""

from contextlib import closing

import msgspec

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.replay.plan import Plan
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.kafka.clients import admin_client
from tailsieve.worker.transports.kafka.deadlines import patiently
from tailsieve.worker.transports.kafka.errors import kafka_errors
from tailsieve.worker.transports.kafka.groups import group_offsets, start_group_at
from tailsieve.worker.transports.kafka.journals import append_entry, read_journal
from tailsieve.worker.transports.kafka.ranges import log_ends, read_range
from tailsieve.worker.transports.kafka.topics import create_journal

_BEGUN = b"begun"


class Journal:
    """The first plan written to the topic stands, so two first starts agree."""

    def __init__(self, cluster: Cluster, topic: str, name: str) -> None:
        self._cluster, self._input = cluster, topic
        self.group, self._topic = f"tailsieve-replay:{topic}:{name}", f"{topic}.replay.{name}.plan"
        with kafka_errors(cluster):
            self._admin = admin_client(cluster)

    def close(self) -> None:
        self._admin.close()

    def _entries(self) -> list[bytes]:
        with kafka_errors(self._cluster):
            return list(read_journal(self._admin, self._cluster, self._topic).values())

    def plan(self) -> Plan | None:
        entries = self._entries()
        try:
            return msgspec.json.decode(entries[0], type=Plan) if entries else None
        except msgspec.DecodeError as error:
            raise TailsieveError(
                f"{self._topic} does not hold a replay's plan. Choose another --name."
            ) from error

    def propose(self, plan: Plan) -> Plan:
        """Store the plan, unless another came first. Gives the one that stands."""
        with kafka_errors(self._cluster):
            create_journal(self._admin, self._cluster, self._topic, like=self._input)
            append_entry(self._cluster, self._topic, msgspec.json.encode(plan))
        return self.plan() or plan

    def positions(self) -> dict[int, int]:
        with kafka_errors(self._cluster):
            return patiently(
                3 * self._cluster.connect_timeout,
                "reading the replay's offsets",
                lambda: group_offsets(self._admin, self.group, self._input),
            )

    def begin(self, plan: Plan) -> None:
        """Give the group its first offsets, once.

        Without its offsets, a replay that has begun cannot resume.
        """
        begun, positions = _BEGUN in self._entries(), self.positions()
        if begun and not positions:
            raise TailsieveError(
                f"Kafka has expired the offsets of the replay {plan.name!r}, so resuming could repeat "
                "verdicts. "
                "Choose another --name."
            )
        with kafka_errors(self._cluster):
            if not positions:
                start_group_at(self._admin, self.group, self._input, plan.starts)
            if not begun:
                append_entry(self._cluster, self._topic, _BEGUN)

    def finished(self, plan: Plan) -> bool:
        """Whether no record of the range is left, in any worker's partitions."""
        rest = read_range(self._cluster, self._input, plan.starts | self.positions(), plan.ends)
        with closing(rest):
            return next(rest, None) is None

    def lost(self, plan: Plan) -> bool:
        """Whether retention has deleted offsets that the replay had not yet reached."""
        positions = plan.starts | self.positions()
        with kafka_errors(self._cluster):
            firsts, _ = log_ends(self._admin, self._cluster, self._input)
        return any(positions[number] < min(firsts.get(number, 0), end) for number, end in plan.ends.items())
