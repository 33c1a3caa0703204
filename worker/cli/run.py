"""`tailsieve run`: the live worker."""

from typing import Annotated

from tailsieve.worker.cli.config import ConfigOption
from tailsieve.worker.cli.connection import ConnectionOptions
from tailsieve.worker.cli.groups import setting, with_groups
from tailsieve.worker.cli.options import InputOptions
from tailsieve.worker.cli.serving import PrefixSetting, ServingOptions, SnapshotSetting, TopicSetting
from tailsieve.worker.service.logs import start_logging
from tailsieve.worker.service.shutdown import stop_on_signal
from tailsieve.worker.settings import Route, Start


@with_groups
def run(
    *,
    snapshot: SnapshotSetting,
    connection: ConnectionOptions,
    topic: TopicSetting = Route.topic,
    group: Annotated[
        str | None, setting("group", "The consumer group.", show_default="from the topic and the prefix")
    ] = None,
    output_prefix: PrefixSetting = None,
    start: Annotated[
        Start | None,
        setting("start", "Where a group with no offsets begins. Needed if the outputs hold verdicts."),
    ] = None,
    until_drained: Annotated[bool, setting("until-drained", "Exit when no input is left.")] = False,
    shape: InputOptions,
    serving: ServingOptions,
    config: ConfigOption = None,
) -> None:
    """Judge a Kafka topic's candidates, exactly once, until stopped.

    Each option is also a variable: --output-prefix is TAILSIEVE_OUTPUT_PREFIX.
    """
    route, cluster, service = (
        Route(topic, output_prefix, group, start),
        connection.cluster(),
        serving.service(shape.topic_dialect()),
    )
    start_logging(service.log_format)
    with stop_on_signal(service.shutdown_timeout) as stopping:
        from tailsieve.worker.service.job import Job  # Here, so that --help starts without it.

        Job(snapshot, cluster, route, service, until_drained).run(stopping)
