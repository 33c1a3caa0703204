"""Which group judges a topic into each output prefix, as the journal `TOPIC.owners` has it.

The journal also remembers the topic's id, which shows when the topic has been deleted and made again.
"""

import logging
import time

import msgspec
from kafka import KafkaAdminClient, errors
from msgspec import Struct

from tailsieve.worker.settings import Cluster, Route
from tailsieve.worker.transports.interface import RefusedError
from tailsieve.worker.transports.kafka.journals import append_entry, read_journal
from tailsieve.worker.transports.kafka.topics import LATEST, CannotCreateError, create_journal, offsets_at

log = logging.getLogger(__name__)

JOIN_SECONDS = 60
"""How long a new owner counts as running before its first member has joined."""
_FORBIDDEN = (errors.TopicAuthorizationFailedError, errors.InvalidTopicError, CannotCreateError)


class Owner(Struct, frozen=True):
    """`turn` counts a prefix's entries. Of two with the same turn the first stands, so rivals agree."""

    prefix: str
    group: str
    topic_id: str
    turn: int
    since: float


class Owners:
    """`current` is the owner of the route's prefix, as last read."""

    def __init__(self, admin: KafkaAdminClient, cluster: Cluster, route: Route) -> None:
        self.current: Owner | None = None
        self.first_topic_id: str | None = None
        self._admin, self._cluster, self._route = admin, cluster, route
        self._topic, self._end = journal_of(route.topic), 0
        try:
            self._read()
        except _FORBIDDEN:
            log.debug("Cannot read %s", self._topic)  # `claim` says what that means.

    def _read(self) -> None:
        entries, current = read_journal(self._admin, self._cluster, self._topic), None
        for offset, entry in entries.items():
            try:
                owner = msgspec.json.decode(entry, type=Owner)
            except msgspec.DecodeError as error:
                raise RefusedError(
                    f"Offset {offset} of {self._topic} was not written by a worker. Delete that topic, and "
                    "let nothing else write to it."
                ) from error
            self.first_topic_id = self.first_topic_id or owner.topic_id
            if owner.prefix == self._route.prefix and owner.turn > (current.turn if current else 0):
                current = owner
        self.current, self._end = current, max(entries, default=-1) + 1

    @property
    def rival(self) -> Owner | None:
        return self.current if self.current and self.current.group != self._route.group_id else None

    def is_running(self, owner: Owner) -> bool:
        """A group that this worker may not describe counts as stopped. If it runs, it sees the takeover."""
        try:
            group = self._admin.describe_groups([owner.group])[owner.group]
        except errors.GroupAuthorizationFailedError:
            return False
        is_joining = not group["error"] and not group["protocol_type"]
        return bool(group["members"]) or (is_joining and time.time() < owner.since + JOIN_SECONDS)

    def claim(self, topic_id: str) -> None:
        """Makes the route's group the owner, unless another claims the same turn first."""
        route, turn = self._route, self.current.turn + 1 if self.current else 1
        owner = Owner(route.prefix, route.group_id, topic_id, turn, time.time())
        try:
            create_journal(self._admin, self._cluster, self._topic, like=route.topic)
            append_entry(self._cluster, self._topic, msgspec.json.encode(owner))
            self._read()
        except _FORBIDDEN as error:
            log.warning(
                "Cannot keep %s (%s), so a second group on these outputs would not be refused. "
                "Allow Create, Read and Write on it.",
                self._topic,
                error,
            )
        self.refuse_rival()

    def check(self) -> None:
        """Raises if another group has taken the prefix since the journal was read."""
        if self._end and offsets_at(self._admin, self._topic, [0], LATEST)[0] != self._end:
            self._read()
            self.refuse_rival()

    def refuse_rival(self) -> None:
        if rival := self.rival:
            raise RefusedError(
                f"The group {rival.group!r} judges {self._route.topic} into {rival.prefix}.*, so the group "
                f"{self._route.group_id!r} would publish every verdict a second time. To add a worker, give "
                f"--group {rival.group}. For verdicts of your own, choose another --output-prefix."
            )


def journal_of(topic: str) -> str:
    return f"{topic}.owners"
