"""Every metric. `python -m tailsieve.worker.metrics` prints their reference, docs/metrics.md."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, TypeVar, get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    start_http_server,
)

from tailsieve.schemas.dead_letter import Cause
from tailsieve.schemas.events import Decision, Reason
from tailsieve.worker.batch import Tally

Stage = Literal["poll", "decode", "judge", "publish", "commit"]
Metric = TypeVar("Metric", Counter, Gauge, Histogram)

STAGE_BUCKETS = (0.0001, 0.0005, 0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
AGE_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600, 3600, 86400)

_PREAMBLE = """\
# Metrics

<!-- Generated: python -m tailsieve.worker.metrics > docs/metrics.md -->

`tailsieve run` serves these at `/metrics`, with the standard `process_*` metrics. Records, verdicts
and dead letters are counted after their transaction commits. No label takes its value from a
record's content. [Operations](operations.md) has the address settings.

| Metric | Type | Labels | Meaning |
|---|---|---|---|
"""


class Metrics:
    """One worker's metrics, in a registry of their own. They are updated once a batch."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self.registry = CollectorRegistry()
        self._clock = clock
        self._rows: list[str] = []
        self._partitions: set[int] = set()
        ProcessCollector(registry=self.registry)

        declare = self._declare
        self._records = declare(Counter, "records_total", "Input records, tombstones included.")
        self._tombstones = declare(Counter, "tombstones_total", "Input records with a null value.")
        self._verdicts = declare(Counter, "verdicts_total", "Verdicts published.", "decision", "reason")
        self._dead_letters = declare(Counter, "dead_letters_total", "Dead letters published.", "cause")
        self._batches = declare(Counter, "batches_total", "Transactions committed.")
        self._recoveries = declare(
            Counter, "recoveries_total", "Failures after which the worker went back to its last commit."
        )
        self._resets = declare(
            Counter,
            "offset_resets_total",
            "Times that the group's offset was no longer in the log. Records may have gone unjudged.",
        )
        self._lag = declare(
            Gauge,
            "lag_records",
            "Offsets left to read in each partition that this worker holds.",
            "partition",
        )
        self._age = declare(
            Histogram,
            "record_age_seconds",
            "Time from the timestamp of a batch's oldest record to the batch's commit.",
            buckets=AGE_BUCKETS,
        )
        stages = declare(
            Histogram,
            "stage_duration_seconds",
            f"Time a batch spends in each stage: {', '.join(get_args(Stage))}. A poll includes idle waiting.",
            "stage",
            buckets=STAGE_BUCKETS,
        )
        self._snapshot = declare(Gauge, "snapshot_info", "1 for the snapshot that is serving.", "snapshot")

        # A series that starts at zero lets rate() see its first increase.
        self._stages = {name: stages.labels(name) for name in get_args(Stage)}
        for cause in get_args(Cause):
            self._dead_letters.labels(cause)
        for decision in get_args(Decision):
            for reason in get_args(Reason):
                self._verdicts.labels(decision, reason)

    def stage(self, name: Stage) -> AbstractContextManager[object]:
        return self._stages[name].time()

    def count_batch(self, tally: Tally, oldest_timestamp_ms: int) -> None:
        self._batches.inc()
        self._records.inc(tally.records)
        self._tombstones.inc(tally.tombstones)
        for (decision, reason), count in tally.verdicts.items():
            self._verdicts.labels(decision, reason).inc(count)
        for cause, count in tally.dead_letters.items():
            self._dead_letters.labels(cause).inc(count)
        if oldest_timestamp_ms >= 0:
            self._age.observe(max(0.0, self._clock() - oldest_timestamp_ms / 1000))

    def count_recovery(self) -> None:
        self._recoveries.inc()

    def count_reset(self) -> None:
        self._resets.inc()

    def set_lag(self, lags: Mapping[int, int]) -> None:
        for partition in self._partitions - lags.keys():
            self._lag.remove(str(partition))
        for partition, lag in lags.items():
            self._lag.labels(str(partition)).set(lag)
        self._partitions = set(lags)

    def set_snapshot(self, snapshot_id: str) -> None:
        self._snapshot.clear()
        self._snapshot.labels(snapshot_id).set(1)

    @contextmanager
    def serve(self, host: str, port: int) -> Iterator[int]:
        """Serves `/metrics`, and yields the port. Port 0 takes any that is free."""
        server, _ = start_http_server(port, host, self.registry)
        try:
            yield server.server_port
        finally:
            server.shutdown()
            server.server_close()

    def reference(self) -> str:
        return _PREAMBLE + "".join(self._rows)

    def _declare(self, kind: type[Metric], name: str, meaning: str, *labels: str, **options: Any) -> Metric:
        name = f"tailsieve_{name}"
        shown = ", ".join(f"`{label}`" for label in labels)
        self._rows.append(f"| `{name}` | {kind.__name__.lower()} | {shown} | {meaning} |\n")
        return kind(name, meaning, labels, registry=self.registry, **options)


if __name__ == "__main__":
    print(Metrics().reference(), end="")
