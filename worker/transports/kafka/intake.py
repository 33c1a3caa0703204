"""The records that are fetched but not committed, and each partition's place, through rebalances."""

import logging
import time
from collections.abc import Callable, Mapping

from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.transports.kafka.client import Fetched, OffsetGoneError, Reader
from tailsieve.worker.transports.kafka.watch import Watch
from tailsieve.worker.transports.records import Records

log = logging.getLogger(__name__)

ATTEND_SECONDS = 1.0


class Intake:
    """`stored` has the group's offset in each partition held, or -1. With `ends`, it reads no further."""

    def __init__(
        self,
        reader: Reader,
        watch: Watch,
        empty: Records,
        ends: Mapping[int, int] | None,
        on_reset: Callable[[], None],
    ) -> None:
        self.stored: dict[int, int] = {}
        self.dropped = False  # Whether the records polled have since gone to another member.
        self._reader, self._watch, self._ends, self._on_reset = reader, watch, ends, on_reset
        self._waiting = empty
        self._fetched: dict[int, int] = {}  # The offset that follows all that is waiting.
        self._gone: set[int] = set()
        self._attended = 0.0

    @property
    def settled(self) -> bool:
        """Whether it knows its partitions and its place in each."""
        return self._reader.joined and not self._reader.rebalanced and not self._gone

    def poll(self, limit: BatchLimit, held: int) -> Records:
        if self._waiting:
            self.attend()
        count, size, added = len(self._waiting) - held, int(self._waiting.sizes[held:].sum()), list[Records]()
        while count < limit.candidates and size < limit.bytes:
            fetched = self._serve(lambda: self._reader.fetch(wait=not added and not self._waiting))
            if fetched is None or not self.settled:
                break
            added.append(records := self._note(fetched))
            count, size = count + len(records), size + int(records.sizes.sum())
        self._waiting = self._waiting.followed_by(added) if added else self._waiting
        self._settle()
        self.dropped &= held > 0
        return self._waiting.head(limit, held) if self.settled else self._waiting[:0]

    def attend(self) -> None:
        """Answers the group now and then while nothing is fetched, and follows any rebalance."""
        if not self.settled or time.monotonic() > self._attended + ATTEND_SECONDS:
            self._serve(self._reader.attend)
            self._attended = time.monotonic()
            self._settle()

    def offsets_after(self, count: int) -> dict[int, int]:
        """What to commit with the first `count` waiting records. Markers and gaps are passed too."""
        rest = self._waiting.first_offsets(count)
        return {number: at for number, at in (self._fetched | rest).items() if at != self.stored[number]}

    def advance(self, count: int, offsets: Mapping[int, int]) -> None:
        self._waiting = self._waiting[count:]
        self.stored |= offsets

    def lag(self, *, fresh: bool = False) -> dict[int, int]:
        """What the watch saw may be a moment older than what has been fetched."""
        ends = self._ends
        if ends is None:
            seen = self._watch.lasts(list(self.stored)) if fresh else self._watch.ends
            ends = {number: max(at, seen.get(number, 0)) for number, at in self._fetched.items()}
        return {number: max(ends.get(number, 0) - max(at, 0), 0) for number, at in self.stored.items()}

    def _serve(self, call: Callable[[], Fetched | None]) -> Fetched | None:
        try:
            return call()
        except OffsetGoneError as error:
            self._gone |= error.partitions
            return None

    def _note(self, fetched: Fetched) -> Records:
        self._fetched |= fetched.positions
        if self._ends is None:
            return fetched.records
        done = {n: self._ends.get(n, 0) for n, at in fetched.positions.items() if at >= self._ends.get(n, 0)}
        self._fetched |= {number: max(end, self.stored[number]) for number, end in done.items()}
        self._reader.pause(done)
        return fetched.records.before(self._ends)

    def _settle(self) -> None:
        """Clients keep their positions through a rebalance, though another member may have moved on.

        What is waiting is kept only if all its partitions are still held, with their offsets unchanged.
        """
        if self.settled or not self._reader.joined:
            return
        held = self._reader.held()
        if (found := self._reader.stored(held)) is None:
            log.info("Waiting for the group's offsets")
            return
        stored = {number: found.get(number, -1) for number in held}
        kept = {n: at for n, at in self._fetched.items() if stored.get(n) == self.stored[n]}
        if not kept.keys() >= self._waiting.first_offsets().keys():
            kept, self._waiting, self.dropped = {}, self._waiting[:0], True
        self._fetched, self.stored = self._in_log(stored | kept), stored
        self._reader.seek(self._fetched)
        self._gone = set()
        log.info("Reading partitions %s", held)

    def _in_log(self, positions: dict[int, int]) -> dict[int, int]:
        """A partition with no offset was added since the group began, and all of it is new."""
        lasts = self._watch.lasts(list(positions))
        if not (doubtful := [number for number, at in positions.items() if at < 0 or number in self._gone]):
            return positions
        firsts = self._watch.firsts(doubtful)
        self._watch.check_topic()
        moved = {n: first for n, first in firsts.items() if not first <= positions[n] <= lasts[n]}
        for number in moved:
            if positions[number] >= 0:
                log.error(
                    "Offset %d of %s partition %d is gone, so records may have been deleted before they "
                    "were judged. Resuming from the earliest that remains.",
                    positions[number],
                    self._waiting.topic,
                    number,
                )
                self._on_reset()
        return positions | moved
