"""The options that say how to reach Kafka."""

from dataclasses import dataclass, fields
from typing import Annotated, Any

from tailsieve.worker.cli.groups import setting
from tailsieve.worker.security import Mechanism, Security
from tailsieve.worker.settings import Cluster


def _secure(name: str, text: str, **details: Any) -> Any:
    return setting(name, text, rich_help_panel="Security", **details)


def _file(name: str, text: str) -> Any:
    return _secure(name, text, metavar="FILE")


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
    tls: Annotated[bool, _secure("tls", "Use TLS. Any other --tls option implies it.")] = False
    tls_ca_file: Annotated[
        str | None, _file("tls-ca-file", "The authorities to trust, in place of the system's.")
    ] = None
    tls_cert_file: Annotated[str | None, _file("tls-cert-file", "The worker's certificate.")] = None
    tls_key_file: Annotated[str | None, _file("tls-key-file", "The certificate's key.")] = None
    tls_key_password_file: Annotated[
        str | None, _file("tls-key-password-file", "Holds the key's password. Or TAILSIEVE_TLS_KEY_PASSWORD.")
    ] = None
    tls_any_host: Annotated[
        bool, _secure("tls-any-host", "Accept a trusted certificate made out to another host.")
    ] = False
    sasl_mechanism: Annotated[
        Mechanism | None,
        _secure("sasl-mechanism", "PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512.", metavar="NAME"),
    ] = None
    sasl_username: Annotated[str | None, _secure("sasl-username", "The user to log in as.")] = None
    sasl_password_file: Annotated[
        str | None, _file("sasl-password-file", "Holds the password. Or TAILSIEVE_SASL_PASSWORD.")
    ] = None
    allow_cleartext_password: Annotated[
        bool, _secure("allow-cleartext-password", "Allow SASL PLAIN without TLS.")
    ] = False

    def cluster(self) -> Cluster:
        security = Security(**{field.name: getattr(self, field.name) for field in fields(Security)})
        security.check()
        timeouts = self.connect_timeout, self.session_timeout, self.transaction_timeout
        return Cluster(self.bootstrap_servers, *timeouts, security)


@dataclass(frozen=True)
class OptionalConnectionOptions(ConnectionOptions):
    bootstrap_servers: Annotated[str, setting("bootstrap-servers", "Kafka, as HOST:PORT,HOST:PORT.")] = ""
