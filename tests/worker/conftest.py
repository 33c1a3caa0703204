from contextlib import closing

import pytest

from tests.worker.streams import KafkaStream


@pytest.fixture
def kafka(broker):
    """A stream with a topic name of its own. The topic is not created yet."""
    with closing(KafkaStream(broker.address)) as stream:
        yield stream


@pytest.fixture(params=["kafka-python", "librdkafka"])
def either(request, kafka):
    """The same, once with each client."""
    kafka.client = request.param
    return kafka
