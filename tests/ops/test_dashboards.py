"""The dashboards and rules against a real worker, a real replay and a real Prometheus."""

import json
import math
import re
import subprocess
import sys
from contextlib import ExitStack, closing
from typing import NamedTuple

import pytest

from ops.kafka import free_port
from ops.monitoring.panels import FOLDER, dashboards
from tests.ops.prometheus import fetch, prometheus
from tests.worker.streams import KafkaStream, eventually

NAMES = 10_000
OTTER = {"subject": "otter", "relation": "isA", "object": "animal"}
MIXED = [
    json.dumps(OTTER).encode(),
    json.dumps({**OTTER, "subject": "zzyzx", "sentence": "A zzyzx."}).encode(),
    b"{",
]


class Stack(NamedTuple):
    kafka: KafkaStream
    ports: dict
    query: object


@pytest.fixture(scope="module")
def stack(broker, store, tmp_path_factory):
    """The replay takes one record a transaction, so its range outlasts the tests."""
    ports = {"run": free_port(), "replay": free_port()}
    with ExitStack() as resources:
        query = resources.enter_context(prometheus(tmp_path_factory.mktemp("prometheus"), ports))
        kafka = resources.enter_context(closing(KafkaStream(broker.address)))
        kafka.create().feed(MIXED * 7000)
        processes = []
        for command, options in {"run": [], "replay": ["--name", "may", "--batch-size", 1]}.items():
            options += ["--snapshot", store, "--bootstrap-servers", kafka.address, "--topic", kafka.topic]
            options += ["--metrics-port", ports[command], "--transaction-timeout", 10]
            process = subprocess.Popen(
                [sys.executable, "-m", "tailsieve.worker.cli", command, *map(str, options)]
            )
            processes.append(resources.enter_context(process))
            resources.callback(process.kill)

        def working():
            assert [process.poll() for process in processes] == [None, None]
            return query("tailsieve_lag_records == 0") and query(
                "rate(tailsieve_replay_records_total[1m]) > 0"
            )

        eventually(working, 240)
        yield Stack(kafka, ports, query)


def test_the_files_are_current():
    written = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert written == dashboards(), "python -m ops.monitoring.panels"


@pytest.mark.parametrize("file", dashboards())
def test_every_panel_has_data(stack, file):
    stack.kafka.feed(MIXED)
    eventually(lambda: stack.query("rate(tailsieve_score_count[10m]) > 0"))
    board = json.loads((FOLDER / file).read_text())

    def with_data(group, replay):
        def values(target):
            query = target["expr"].replace("$__rate_interval", "10m")
            return stack.query(query.replace("$group", group).replace("$replay", replay))

        return [
            panel["title"]
            for panel in board["panels"]
            if all(any(map(math.isfinite, values(target))) for target in panel["targets"])
        ]

    assert with_data(f".*{stack.kafka.topic}.*", "may") == [panel["title"] for panel in board["panels"]]
    assert with_data("another", "another") == []


def test_the_rules_name_only_metrics_that_a_worker_has(stack):
    names = set(re.findall(r"(?<!:)\btailsieve_\w+", (FOLDER.parent / "alerts.yml").read_text()))
    assert names and {name for name in names if not stack.query(name)} == set()


def test_a_replay_is_kept_apart_from_live_traffic(stack):
    assert stack.query('{job="replay", __name__=~"tailsieve_.*", __name__!~"tailsieve_replay_.*"}') == []
    assert stack.query("tailsieve_replay_range_offsets") == [21_000]


@pytest.mark.parametrize("command", ["run", "replay"])
def test_promtool_accepts_the_endpoint(stack, command):
    text = fetch(stack.ports[command], "/metrics")
    result = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True)
    assert text and result.returncode == 0, result.stderr


def test_distinct_relation_names_add_no_series(stack):
    series = 'count({job="run"})'
    before = stack.query(series)
    stack.kafka.feed(json.dumps({**OTTER, "relation": f"r{n}"}).encode() for n in range(NAMES))
    eventually(lambda: stack.query(f'tailsieve_unknown_terms_total{{term="relation"}} == {NAMES}'))
    assert stack.query(series) == before
