"""One worker process from start to end, for the live topic or for a replay."""

import gc
import logging
import sys
import threading
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import NamedTuple

from tailsieve.knowledge import Validator
from tailsieve.worker.service.logs import start_logging
from tailsieve.worker.service.probes import serve_probes
from tailsieve.worker.service.shutdown import stop_on_signal
from tailsieve.worker.service.snapshots import FollowedSnapshot
from tailsieve.worker.service.supervisor import supervise
from tailsieve.worker.settings import Cluster, Route, Service
from tailsieve.worker.stream.changes import Changes, ComparingJudge
from tailsieve.worker.stream.health import Health
from tailsieve.worker.stream.loop import Worker
from tailsieve.worker.stream.metrics import Metrics
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.kafka.transport import KafkaTransport

log = logging.getLogger(__name__)


class Report(NamedTuple):
    """What a process committed."""

    tally: Tally
    changes: Changes
    resets: int


class Replay(NamedTuple):
    """The range that a job ends with: its size in offsets, and each partition's end."""

    name: str
    size: int
    ends: dict[int, int]


@dataclass(frozen=True)
class Job:
    snapshot: str
    cluster: Cluster
    route: Route
    service: Service
    until_drained: bool = False
    replay: Replay | None = None
    compare_with: str | None = None

    def run(self, stopping: threading.Event) -> list[Report]:
        """In this process, or in supervised ones."""
        service = self.service
        if service.processes == 1:
            return [self._work(0, 0, stopping)]
        Validator.open(self.snapshot).warm()  # Fails once if it must, and compiles once.
        return supervise(
            self._supervised,
            service.processes,
            stopping,
            service.shutdown_timeout - 1,
            endless=not self.until_drained,
        )

    def _supervised(self, slot: int, restarts: int) -> Report:
        start_logging(self.service.log_format, slot)
        with stop_on_signal(self.service.shutdown_timeout) as stopping:
            return self._work(slot, restarts, stopping)

    def _work(self, slot: int, restarts: int, stopping: threading.Event) -> Report:
        service, cluster, resets = self.service, self.cluster, []
        metrics = Metrics(
            topic=self.route.topic,
            group=self.route.group_id,
            replay=self.replay.name if self.replay else None,
        )
        metrics.set_restarts(restarts)
        metrics.set_replay_size(self.replay.size if self.replay else 0)

        def on_reset() -> None:
            resets.append(1)
            metrics.count_reset()

        with ExitStack() as resources:
            # Before joining the group, so that compiling holds up no partition.
            followed = resources.enter_context(
                closing(FollowedSnapshot(self.snapshot, metrics, abstain=not service.no_abstain))
            )
            comparing = None
            if self.compare_with:
                old = Validator.open(self.compare_with, abstain=not service.no_abstain)
                comparing = ComparingJudge(followed.validator(), old)
            judge = comparing or followed.validator
            # What exists now lives for ever, and a batch's objects form no cycles.
            gc.freeze()
            gc.set_threshold(200_000)
            sys.setswitchinterval(0.001)  # Each of the broker's answers waits this long for its turn.
            health = Health(max(60, 4 * (cluster.connect_timeout + cluster.transaction_timeout)))
            port = resources.enter_context(
                serve_probes(service.metrics_host, service.metrics_port, slot, metrics.registry, health)
            )
            ends = self.replay.ends if self.replay else None
            transport = KafkaTransport(
                cluster, self.route, service.client, on_reset=on_reset, slot=slot, ends=ends
            )
            resources.callback(transport.close)
            fields = {
                "snapshot": followed.snapshot_id,
                "group": self.route.group_id,
                "client": service.client,
            }
            log.info("Judging %s into %s.*", self.route.topic, self.route.prefix, extra=fields)
            log.info("Metrics at http://%s:%d/metrics", service.metrics_host, port)
            worker = Worker(
                transport,
                judge,
                metrics,
                service.output_format,
                limit=service.batch_limit,
                dialect=service.dialect,
                health=health,
                stopping=stopping,
            )
            on_batch = comparing.count if comparing else None
            tally = worker.run(until_drained=self.until_drained, on_batch=on_batch)
        counts = {
            "verdicts": tally.verdicts.total(),
            "dead_letters": tally.dead_letters.total(),
            "tombstones": tally.tombstones,
        }
        log.info("Stopped after %d records", tally.records, extra=counts)
        return Report(tally, comparing.changes if comparing else Changes(), len(resets))
