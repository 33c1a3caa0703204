"""The worker's settings, as small frozen types that check themselves."""

import re
import sys
from dataclasses import dataclass, field
from typing import Literal, get_args

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.security import Security

Channel = Literal["accepted", "rejected", "abstained", "dead-letters"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)
UNLIMITED = dict.fromkeys(CHANNELS, sys.maxsize)
"""The capacity of outputs that are no topics."""
LogFormat = Literal["auto", "json", "text"]
Client = Literal["kafka-python", "librdkafka"]
Compression = Literal["none", "gzip", "snappy", "lz4", "zstd"]
Start = Literal["earliest", "latest"]

_TOPIC_NAME = re.compile(r"(?!\.\.?$)[A-Za-z0-9._-]{1,249}")


@dataclass(frozen=True)
class Route:
    """What the worker reads, where it writes, and the group that remembers how far it got."""

    topic: str = "candidates"
    output_prefix: str | None = None
    group: str | None = None
    start: Start | None = None

    def __post_init__(self) -> None:
        for name in (self.topic, *self.outputs.values()):
            if not _TOPIC_NAME.fullmatch(name):
                raise TailsieveError(
                    f"{name!r} is not a Kafka topic name. In --topic and --output-prefix use letters, "
                    "digits, '.', '_' and '-', up to 249 characters in all."
                )
        if self.topic in self.outputs.values():
            raise TailsieveError(
                f"The worker would read its own output, {self.topic!r}. Choose another --output-prefix."
            )

    @property
    def prefix(self) -> str:
        return self.output_prefix or self.topic

    @property
    def outputs(self) -> dict[Channel, str]:
        return {channel: f"{self.prefix}.{channel}" for channel in CHANNELS}

    @property
    def group_id(self) -> str:
        """No topic name holds a colon, so two routes never share a default group."""
        return self.group or f"tailsieve:{self.topic}:{self.prefix}"


@dataclass(frozen=True)
class Cluster:
    """How to reach Kafka, and how long to wait for it, in seconds."""

    bootstrap_servers: str
    connect_timeout: float = 10
    session_timeout: float = 10
    transaction_timeout: float = 15
    security: Security = field(default_factory=Security)
    compression: Compression = "lz4"  # Of what is published.

    def __post_init__(self) -> None:
        for server in self.servers:
            host, _, port = server.rpartition(":")
            if not (host and "/" not in host and port.isdecimal() and 0 < int(port) < 65536):
                raise TailsieveError(
                    f"{server!r} is not a broker address. Give --bootstrap-servers HOST:PORT[,HOST:PORT]."
                )
        for name in ("connect_timeout", "session_timeout", "transaction_timeout"):
            if not 1 <= getattr(self, name) <= 3600:
                raise TailsieveError(f"--{name.replace('_', '-')} must be from 1 to 3600 seconds.")

    @property
    def heartbeat_ms(self) -> int:
        """Members learn of a rebalance at their heartbeats, and one takes up to three of them."""
        return int(1000 * min(self.session_timeout / 5, 0.5))

    @property
    def servers(self) -> list[str]:
        return [server.strip() for server in self.bootstrap_servers.split(",")]


@dataclass(frozen=True)
class BatchLimit:
    """A batch ends with the record that reaches any of these.

    Tombstones and dead letters count as `candidates`. `text` is in characters of sentences, `bytes` is what
    the batch will publish, and `seconds` is the time spent judging.
    """

    candidates: int = 20_000
    text: int = 4 << 20
    bytes: int = 16 << 20
    seconds: float = 2

    def __post_init__(self) -> None:
        if min(self.candidates, self.text, self.bytes) < 1:
            raise TailsieveError("A batch must hold a record. Give --batch-size 1 or more.")

    def scaled(self, share: float) -> "BatchLimit":
        sizes = (max(int(size * share), 1) for size in (self.candidates, self.text, self.bytes))
        candidates, text, size = sizes
        return BatchLimit(candidates, text, size, self.seconds)


@dataclass(frozen=True)
class Service:
    """How the workers run."""

    dialect: Dialect = field(default_factory=Dialect)
    output_format: Format = "json"
    no_abstain: bool = False
    batch_size: int = BatchLimit.candidates
    processes: int = 1
    client: Client = "kafka-python"
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = None
    log_format: LogFormat = "auto"
    shutdown_timeout: float = 25

    @property
    def batch_limit(self) -> BatchLimit:
        return BatchLimit(self.batch_size)
