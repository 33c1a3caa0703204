"""Fixtures that all tests share. A server that cannot start fails its tests; nothing is skipped."""

from collections.abc import Iterator

import pytest

from ops.kafka import Broker

pytest_plugins = ["tests.fixtures.knowledge"]


@pytest.fixture(scope="session")
def broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Broker]:
    """A real Apache Kafka. Tests keep apart by topic name."""
    broker = Broker(tmp_path_factory.mktemp("kafka"))
    broker.start()
    yield broker
    broker.kill()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two lanes: one mostly waits for Kafka, the other computes.

    The second installs first, which builds the starter snapshot that its other tests reuse.
    """
    for item in items:
        lane = "stream" if item.path.parent.name in ("worker", "faults", "ops") else "knowledge"
        item.add_marker(pytest.mark.xdist_group(lane))
    items.sort(key=lambda item: item.path.name != "test_install.py")
