"""The options that `run` and `replay` share, apart from the connection's."""

from dataclasses import asdict, dataclass
from typing import Annotated

from tailsieve.schemas.dialect import Dialect
from tailsieve.schemas.encoding import Format
from tailsieve.worker.cli.groups import setting
from tailsieve.worker.settings import Client, LogFormat, Service

SnapshotSetting = Annotated[str, setting("snapshot", "The snapshot store, or STORE@ID for one version.")]
TopicSetting = Annotated[str, setting("topic", "The topic of candidates.")]
OutputFormatSetting = Annotated[Format, setting("output-format", "How events are written.")]
PrefixSetting = Annotated[
    str | None, setting("output-prefix", "P in P.accepted and the other outputs.", show_default="the topic")
]


@dataclass(frozen=True)
class ServingOptions:
    output_format: OutputFormatSetting = Service.output_format
    no_abstain: Annotated[bool, setting("no-abstain", "Let the score decide every verdict.")] = False
    batch_size: Annotated[
        int, setting("batch-size", "The most candidates a transaction.", min=1, max=1_000_000)
    ] = Service.batch_size
    processes: Annotated[int, setting("processes", "Workers to run and supervise.", min=1, max=256)] = 1
    client: Annotated[Client, setting("client", "The Kafka library. librdkafka needs the `fast` extra.")] = (
        Service.client
    )
    metrics_host: Annotated[str, setting("metrics-host", "The address of /metrics and the probes.")] = (
        Service.metrics_host
    )
    metrics_port: Annotated[
        int | None,
        setting(
            "metrics-port",
            "The first process's port; the next takes the next. 0 takes any.",
            min=0,
            max=65535,
            show_default="9464, or any if that is taken",
        ),
    ] = None
    log_format: Annotated[LogFormat, setting("log-format", "`auto` is text on a terminal, else JSON.")] = (
        "auto"
    )
    shutdown_timeout: Annotated[
        float, setting("shutdown-timeout", "Seconds to finish the batch after SIGTERM.", min=2)
    ] = Service.shutdown_timeout

    def service(self, dialect: Dialect) -> Service:
        return Service(dialect, **asdict(self))
