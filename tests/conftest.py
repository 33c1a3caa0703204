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


def pytest_collection_modifyitems(items):
    """Install first: that builds the starter snapshot, which other tests then reuse."""
    items.sort(key=lambda item: item.path.name != "test_install.py")
