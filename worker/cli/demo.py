"""`tailsieve demo`: sample candidates through the worker."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.worker.cli.options import NoAbstainOption, OptionalSnapshotOption, SharedConfigOption
from tailsieve.worker.settings import Cluster


def demo(
    # A flag only, so that a worker's variables or file never aim the demo at a live cluster.
    bootstrap_servers: Annotated[
        str | None, typer.Option(help="Kafka, as HOST:PORT. Without it, the demo runs over files.")
    ] = None,
    keep_topics: Annotated[
        bool, typer.Option("--keep-topics", help="Leave the demo's topics on the broker.")
    ] = False,
    snapshot: OptionalSnapshotOption = None,
    no_abstain: NoAbstainOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Send sample candidates through the worker, and show its verdicts.

    Without `--snapshot`, the first run builds the starter knowledge and caches it.
    """
    from tailsieve.knowledge import Validator
    from tailsieve.knowledge.store.space import writing_in
    from tailsieve.worker.cli.progress import progress_bar
    from tailsieve.worker.cli.terminal import plain_console
    from tailsieve.worker.demo import starter, summary, trips

    console = plain_console()
    cluster = Cluster(bootstrap_servers) if bootstrap_servers else None
    if cluster:
        trips.check_broker(cluster)  # Before a build that takes minutes.
    snapshot = snapshot or starter.cached()
    if snapshot is None:
        console.print("Building the starter knowledge. This takes a couple of minutes, once.")
        with progress_bar() as progress:
            snapshot = starter.build(progress)

    validator = Validator.open(snapshot, abstain=not no_abstain)
    validator.warm()
    if cluster:
        trip = trips.over_kafka(validator, cluster, keep=keep_topics)
    else:
        with writing_in(Path(tempfile.gettempdir())):
            trip = trips.over_files(validator)
    summary.show(console, trip, snapshot)
