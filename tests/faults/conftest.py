import uuid
from contextlib import ExitStack, closing

import pytest

from ops.chaos.stream import Stream
from ops.chaos.workers import WorkerProcess


@pytest.fixture
def stream(broker):
    with closing(Stream(broker.address, f"t{uuid.uuid4().hex[:10]}", partitions=2, replicas=1)) as stream:
        yield stream


@pytest.fixture(params=["kafka-python", "librdkafka"])
def spawn(request, stream, store, tmp_path):
    """Starts a real worker process on the stream, with each client."""
    options = {
        "client": request.param,
        "snapshot": store,
        "bootstrap-servers": stream.address,
        "topic": stream.route.topic,
        "batch-size": 200,
        "session-timeout": 2,
        "transaction-timeout": 3,
    }
    with ExitStack() as running:

        def start(name):
            worker = WorkerProcess(tmp_path, name, options)
            running.callback(lambda: print(worker.log.read_text()))
            running.callback(worker.kill)
            return worker

        yield start
