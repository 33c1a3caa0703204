"""Fetches Apache Kafka with Maven and runs it in KRaft mode. Needs only the standard library."""

import base64
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from ops.jvm import ServerError, java_command, run

HOST = "127.0.0.1"
POM = Path(__file__).with_name("pom.xml")
READY_LINE = "Kafka Server started"
START_SECONDS = 120
STOP_SECONDS = 30


def free_port() -> int:
    """A loopback port that nothing listens on now."""
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def new_cluster_id() -> str:
    return base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")


class Broker:
    """One broker process. Started again on the same `data` folder, it keeps its topics."""

    def __init__(
        self,
        data: Path,
        port: int | None = None,
        properties: Mapping[str, str] | None = None,
        cluster_id: str | None = None,
    ) -> None:
        self.data = data.resolve()
        self.port = port or free_port()
        self.log = self.data / "broker.log"
        self._properties = dict(properties or {})
        self._cluster_id = cluster_id or new_cluster_id()
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def address(self) -> str:
        """The value for `--bootstrap-servers`."""
        return f"{HOST}:{self.port}"

    @property
    def pid(self) -> int:
        assert self._process
        return self._process.pid

    def start(self) -> None:
        """Starts the broker, and returns once it serves clients."""
        java = java_command(POM)
        self._check_port()
        self.data.mkdir(parents=True, exist_ok=True)
        config = self.data / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in self._config().items()))
        if not (self.data / "logs" / "meta.properties").exists():
            tool = [
                "kafka.tools.StorageTool",
                "format",
                f"--cluster-id={self._cluster_id}",
                "-c",
                str(config),
            ]
            run([*java, *tool], f"Kafka (which needs Java 17 or later) could not format {self.data}")
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                [*java, "kafka.Kafka", str(config)], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        try:
            self._await_ready(self._process)
        except BaseException:
            self.kill()
            raise

    def wait(self) -> int:
        """Blocks until the broker exits, and gives its exit status."""
        return self._process.wait() if self._process else 0

    def stop(self) -> None:
        """Shuts the broker down cleanly, or kills it if that takes too long."""
        if self._process:
            self._process.terminate()
            try:
                self._process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.kill()

    def kill(self) -> None:
        """Ends the broker at once, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _check_port(self) -> None:
        try:
            socket.create_server((HOST, self.port)).close()
        except (OSError, OverflowError) as error:
            raise ServerError(f"Cannot listen on {self.address}: {error}. Choose another port.") from error

    def _config(self) -> dict[str, str]:
        controller = f"{HOST}:{free_port()}"
        return {
            "process.roles": "broker,controller",
            "node.id": "1",
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address},CONTROLLER://{controller}",
            "advertised.listeners": f"PLAINTEXT://{self.address}",
            "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "log.dirs": (self.data / "logs").as_posix(),
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": "1",
            "offsets.topic.num.partitions": "1",
            "transaction.state.log.replication.factor": "1",
            "transaction.state.log.min.isr": "1",
            "transaction.state.log.num.partitions": "1",
            "transaction.abort.timed.out.transaction.cleanup.interval.ms": "1000",
            "share.coordinator.state.topic.replication.factor": "1",
            "share.coordinator.state.topic.min.isr": "1",
            "group.initial.rebalance.delay.ms": "0",
            "group.min.session.timeout.ms": "1000",
            "log.cleaner.dedupe.buffer.size": str(8 << 20),
            **self._properties,
        }

    def _await_ready(self, process: subprocess.Popen[bytes]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while READY_LINE not in (log := self.log.read_text(errors="replace")):
            if process.poll() is not None or time.monotonic() > deadline:
                raise ServerError(f"Kafka did not start. The end of {self.log}:\n{log[-3000:]}")
            time.sleep(0.1)
