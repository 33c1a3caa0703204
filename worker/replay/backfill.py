"""Drives a replay: fixes or recalls its plan, runs workers until nothing is left, and sums up."""

import logging
import sys
import threading
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tailsieve.knowledge import Validator
from tailsieve.knowledge.progress import Progress
from tailsieve.knowledge.store import locate
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.replay.journal import Journal
from tailsieve.worker.replay.plan import Plan, Request
from tailsieve.worker.service.job import Job, Replay
from tailsieve.worker.settings import Cluster, Route, Service
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.stream.changes import Changes, ComparingJudge
from tailsieve.worker.stream.tally import Tally
from tailsieve.worker.transports.kafka.ranges import fix_range, read_range

log = logging.getLogger(__name__)

_LOG_SECONDS = 10


@dataclass
class Summary:
    """`tally` and `changes` cover this run, not those that it resumed."""

    plan: Plan
    prefix: str | None
    tally: Tally = field(default_factory=Tally)
    changes: Changes = field(default_factory=Changes)
    resets: int = 0
    finished: bool = False


@dataclass(frozen=True)
class Backfill:
    name: str
    snapshot: str
    cluster: Cluster
    topic: str
    request: Request
    service: Service
    compare_with: str | None = None

    def _new_plan(self) -> Plan:
        """The snapshots are opened first, so that no plan is stored for a replay that cannot start."""
        if self.compare_with:
            Validator.open(self.compare_with)
        snapshot = Validator.open(self.snapshot).snapshot_id
        starts, ends = fix_range(self.cluster, self.topic, self.request.since, self.request.until)
        return Plan(self.name, snapshot, self.request, starts, ends)

    def _route(self, request: Request, group: str | None = None) -> Route:
        return Route(self.topic, request.output_prefix or f"{self.topic}.replay.{self.name}", group)

    def run(self, stopping: threading.Event, progress: Progress) -> Summary:
        Route(f"{self.topic}.replay.{self.name}")  # Checks the name, which its plan's topic takes.
        self._route(self.request)
        named = locate(self.snapshot)
        with closing(Journal(self.cluster, self.topic, self.name)) as journal:
            plan = journal.plan() or journal.propose(self._new_plan())
            plan.check_resumes(self.request, None if Path(self.snapshot) == named.store else named.id)
            snapshot, route = f"{named.store}@{plan.snapshot}", self._route(plan.request, journal.group)
            journal.begin(plan)
            summary, done = Summary(plan, route.prefix), threading.Event()
            span = Replay(plan.name, plan.size, plan.ends)
            job = Job(snapshot, self.cluster, route, self.service, True, span, self.compare_with)
            threading.Thread(
                target=self._watch, args=(plan, progress, done), name="progress", daemon=True
            ).start()
            try:
                # A worker knows only its own partitions, so the journal has the last word.
                while not (finished := journal.finished(plan)) and not stopping.is_set():
                    for report in job.run(stopping):
                        summary.tally.add(report.tally)
                        summary.changes.add(report.changes)
                        summary.resets += report.resets
            finally:
                done.set()
            summary.finished = finished
            summary.resets += journal.lost(plan)
            return summary

    def _watch(self, plan: Plan, progress: Progress, done: threading.Event) -> None:
        """Shows the group's committed progress, whichever processes or machines make it."""
        try:
            with closing(Journal(self.cluster, self.topic, self.name)) as journal:
                first = left = plan.remaining(journal.positions())
                began = logged = time.monotonic()
                progress.stage(f"Replaying {self.name}", first)
                while not done.wait(1):
                    now = plan.remaining(journal.positions())
                    progress.advance(left - now)
                    left = now
                    if time.monotonic() - logged > _LOG_SECONDS and not sys.stderr.isatty():
                        logged = time.monotonic()
                        seconds = round((logged - began) * left / (first - left)) if left < first else None
                        log.info(
                            "Replaying",
                            extra={"offsets": plan.size, "offsets_left": left, "seconds_left": seconds},
                        )
        except TailsieveError as error:
            log.warning("No longer showing progress: %s", error)

    def rehearse(self, stopping: threading.Event, progress: Progress) -> Summary:
        """Judge the range with no group, no topic and no plan stored."""
        plan, abstain = self._new_plan(), not self.service.no_abstain
        validator, summary = (
            Validator.open(f"{locate(self.snapshot).store}@{plan.snapshot}", abstain=abstain),
            Summary(plan, None),
        )
        comparing = (
            ComparingJudge(validator, Validator.open(self.compare_with, abstain=abstain))
            if self.compare_with
            else None
        )
        summary.changes = comparing.changes if comparing else summary.changes
        sieve = Sieve(comparing or validator, self.service.output_format, self.service.dialect)
        progress.stage(f"Reading {self.topic}", plan.size)
        lots = read_range(self.cluster, self.topic, plan.starts, plan.ends)
        for batch in sieve.batches(lots, self.service.batch_limit):
            summary.tally.add(batch.tally)
            if comparing:
                comparing.count(batch)
            progress.advance(len(batch.records))
            if stopping.is_set():
                return summary
        summary.finished = True
        return summary
