from contextlib import closing

import pytest

from tests.worker.streams import KafkaStream


@pytest.fixture
def kafka(broker):
    """A stream with a topic name of its own. The topic is not created yet."""
    with closing(KafkaStream(broker.address)) as stream:
        yield stream
