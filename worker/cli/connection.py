"""The options that say how to reach Kafka."""

from dataclasses import dataclass, fields
from typing import Annotated, Any

from tailsieve.worker.cli.groups import setting
from tailsieve.worker.security import Mechanism, Security
from tailsieve.worker.settings import Cluster, Compression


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
    compression: Annotated[Compression, setting("compression", "The codec of what is published.")] = (
        Cluster.compression
    )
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
        _secure("sasl-mechanism", "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER.", metavar="NAME"),
    ] = None
    sasl_username: Annotated[str | None, _secure("sasl-username", "The user to log in as.")] = None
    sasl_password_file: Annotated[
        str | None, _file("sasl-password-file", "Holds the password. Or TAILSIEVE_SASL_PASSWORD.")
    ] = None
    allow_cleartext_password: Annotated[
        bool, _secure("allow-cleartext-password", "Allow PLAIN or OAUTHBEARER without TLS.")
    ] = False
    sasl_token_file: Annotated[
        str | None,
        _file("sasl-token-file", "Holds a bearer token, and is read at each login. Or TAILSIEVE_SASL_TOKEN."),
    ] = None
    oauth_token_url: Annotated[
        str | None,
        _secure(
            "oauth-token-url", "Gives tokens for the user and password, as client credentials.", metavar="URL"
        ),
    ] = None
    oauth_scope: Annotated[str | None, _secure("oauth-scope", "The scope to ask for.")] = None
    sasl_extensions: Annotated[
        str | None, _secure("sasl-extensions", "Sent with a token, as NAME=VALUE,NAME=VALUE.")
    ] = None

    def cluster(self) -> Cluster:
        security = Security(**{field.name: getattr(self, field.name) for field in fields(Security)})
        security.check()
        timeouts = self.connect_timeout, self.session_timeout, self.transaction_timeout
        return Cluster(self.bootstrap_servers, *timeouts, security, self.compression)


@dataclass(frozen=True)
class OptionalConnectionOptions(ConnectionOptions):
    bootstrap_servers: Annotated[str, setting("bootstrap-servers", "Kafka, as HOST:PORT,HOST:PORT.")] = ""
