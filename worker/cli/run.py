"""`tailsieve run`: the live worker."""

import logging
import signal
from contextlib import ExitStack, closing
from typing import Annotated, Any, Literal

import typer

from tailsieve.schemas.encoding import Format
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.config import ConfigOption
from tailsieve.worker.loop import Worker
from tailsieve.worker.metrics import Metrics
from tailsieve.worker.settings import BatchLimit, Cluster, Route, Start

log = logging.getLogger(__name__)

METRICS_PORT = 9464


def _option(name: str, text: str, **details: Any) -> Any:
    variable = "TAILSIEVE_" + name.upper().replace("-", "_")
    return typer.Option(f"--{name}", envvar=variable, show_envvar=False, help=text, **details)


def run(
    snapshot: Annotated[str, _option("snapshot", "The snapshot store, or STORE@ID for one version.")],
    bootstrap_servers: Annotated[str, _option("bootstrap-servers", "Kafka, as HOST:PORT,HOST:PORT.")],
    topic: Annotated[str, _option("topic", "The topic of candidates.")] = Route.topic,
    group: Annotated[
        str | None, _option("group", "The consumer group.", show_default="from the topic and the prefix")
    ] = None,
    output_prefix: Annotated[
        str | None,
        _option("output-prefix", "P in P.accepted and the other outputs.", show_default="the topic"),
    ] = None,
    output_format: Annotated[Format, _option("output-format", "How events are written.")] = "json",
    start: Annotated[
        Start | None,
        _option("start", "Where a group with no offsets begins. Needed if the outputs hold verdicts."),
    ] = None,
    no_abstain: Annotated[bool, _option("no-abstain", "Let the score decide every verdict.")] = False,
    until_drained: Annotated[bool, _option("until-drained", "Exit when no input is left.")] = False,
    batch_size: Annotated[int, _option("batch-size", "The most records a transaction.")] = BatchLimit.records,
    metrics_host: Annotated[str, _option("metrics-host", "The address of /metrics.")] = "127.0.0.1",
    metrics_port: Annotated[
        int | None,
        _option(
            "metrics-port",
            "The port of /metrics; 0 takes any.",
            min=0,
            max=65535,
            show_default=f"{METRICS_PORT}, or any if that is taken",
        ),
    ] = None,
    client: Annotated[Literal["kafka-python"], _option("client", "The Kafka library.")] = "kafka-python",
    connect_timeout: Annotated[
        float, _option("connect-timeout", "Seconds to wait for Kafka when connecting.")
    ] = Cluster.connect_timeout,
    session_timeout: Annotated[
        float, _option("session-timeout", "Seconds until a silent worker loses its partitions.")
    ] = Cluster.session_timeout,
    transaction_timeout: Annotated[
        float, _option("transaction-timeout", "Seconds until an unfinished batch is aborted.")
    ] = Cluster.transaction_timeout,
    config: ConfigOption = None,
) -> None:
    """Judge a Kafka topic's candidates, exactly once, until stopped.

    Each option is also a variable: --output-prefix is TAILSIEVE_OUTPUT_PREFIX.
    """
    route = Route(topic, output_prefix, group, start)
    cluster = Cluster(bootstrap_servers, connect_timeout, session_timeout, transaction_timeout)
    limit = BatchLimit(batch_size)
    _start_logging()

    # Imported here so that other commands, and --help, start without them.
    from tailsieve.knowledge import Validator
    from tailsieve.worker.transports.kafka import KafkaTransport

    validator = Validator.open(snapshot, abstain=not no_abstain)
    validator.warm()  # Before joining the group, so that compiling holds up no partition.
    metrics = Metrics()
    with ExitStack() as resources:
        port = _serve(resources, metrics, metrics_host, metrics_port)
        transport = resources.enter_context(
            closing(KafkaTransport(cluster, route, limit, metrics.count_reset))
        )
        worker = Worker(transport, validator, metrics, output_format)
        for number in (signal.SIGTERM, signal.SIGINT):
            previous = signal.signal(number, lambda *_: worker.stop())
            resources.callback(signal.signal, number, previous)
        log.info("Judging %s into %s.* with snapshot %s", topic, route.prefix, validator.snapshot_id)
        log.info(
            "Group %s, on %s. Metrics at http://%s:%d/metrics", route.group_id, client, metrics_host, port
        )
        tally = worker.run(until_drained=until_drained)
    log.info(
        "Stopped after %d records: %d verdicts, %d dead letters, %d tombstones",
        tally.records,
        tally.verdicts.total(),
        tally.dead_letters.total(),
        tally.tombstones,
    )


def _start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("tailsieve").setLevel(logging.INFO)
    # The client logs each retry as an error. What it cannot mend, it raises, and the loop logs.
    logging.getLogger("kafka").setLevel(logging.CRITICAL)


def _serve(resources: ExitStack, metrics: Metrics, host: str, port: int | None) -> int:
    if port is None:
        try:
            return resources.enter_context(metrics.serve(host, METRICS_PORT))
        except OSError as error:
            log.warning(
                "Cannot serve metrics on port %d (%s). Trying any other.", METRICS_PORT, error.strerror
            )
    try:
        return resources.enter_context(metrics.serve(host, port or 0))
    except OSError as error:
        raise TailsieveError(
            f"Cannot serve metrics on {host}:{port or 0}: {error.strerror}. "
            "Choose another --metrics-port or --metrics-host."
        ) from error
