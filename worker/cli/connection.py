"""The options that say how to reach Kafka."""

from dataclasses import dataclass
from typing import Annotated

from tailsieve.worker.cli.groups import setting
from tailsieve.worker.settings import Cluster


@dataclass(frozen=True)
class ConnectionOptions:
    bootstrap_servers: Annotated[str, setting("bootstrap-servers", "Kafka, as HOST:PORT,HOST:PORT.")]
    connect_timeout: Annotated[
        float, setting("connect-timeout", "Seconds to wait for Kafka when connecting.")
    ] = Cluster.connect_timeout
    session_timeout: Annotated[
        float, setting("session-timeout", "Seconds until a silent worker loses its partitions.")
    ] = Cluster.session_timeout
    transaction_timeout: Annotated[
        float, setting("transaction-timeout", "Seconds until an unfinished batch is aborted.")
    ] = Cluster.transaction_timeout

    def cluster(self) -> Cluster:
        return Cluster(
            self.bootstrap_servers, self.connect_timeout, self.session_timeout, self.transaction_timeout
        )
