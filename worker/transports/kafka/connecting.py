"""Connects a client within a deadline, and says why if it cannot.

By itself kafka-python retries a refused login until it times out, drops the reason, waits for ever on a
silent TLS peer, and leaves a thread and its sockets behind after each failure.
"""

import logging
import ssl
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any, TypeVar

from kafka import errors
from kafka.net.sasl.oauth import AbstractTokenProvider

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.oauth import tokens_of
from tailsieve.worker.security import Security
from tailsieve.worker.settings import Cluster
from tailsieve.worker.transports.interface import TransportTimeoutError
from tailsieve.worker.transports.kafka.deadlines import within
from tailsieve.worker.transports.kafka.internals import WatchedNetworks

C = TypeVar("C")

_CERTIFICATE_ALERTS = ("ALERT_BAD_CERTIFICATE", "ALERT_CERTIFICATE", "ALERT_UNKNOWN_CA")
_WIRE_LOGGERS = ("kafka.net.connection", "kafka.protocol.parser")
"""Their debug lines hold each request in full, the login too."""


class _TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    def __init__(self, security: Security) -> None:
        self._security = security

    def token(self) -> str:
        try:
            return tokens_of(self._security).current()[0]
        except ConnectionError as error:
            raise errors.KafkaConnectionError(str(error)) from error

    def extensions(self) -> dict[str, str]:
        return self._security.extensions


def connect(kind: Callable[..., C], cluster: Cluster, **options: Any) -> C:
    """Raises TailsieveError if either side refuses the other, and a KafkaError if a retry may help."""
    outcome: Future[C] = Future()
    last_failure = "no answer"

    def on_failure(error: BaseException) -> None:
        nonlocal last_failure
        last_failure = str(error)
        if reason := _refusal(error):
            with suppress(InvalidStateError):
                outcome.set_exception(
                    TailsieveError(f"Cannot use Kafka at {cluster.bootstrap_servers}: {reason}")
                )

    networks = WatchedNetworks(on_failure, outcome.done, logs_in=bool(cluster.security.sasl_mechanism))
    config = _config(cluster) | options | {"kafka_client": networks.open}
    try:
        return within(cluster.connect_timeout + 1, "connecting", lambda: kind(**config), outcome)
    except (errors.KafkaError, TransportTimeoutError, TailsieveError) as error:
        networks.close()
        if isinstance(error, errors.KafkaTimeoutError | TransportTimeoutError):
            raise errors.KafkaTimeoutError(
                f"no {cluster.security.protocol} connection in {cluster.connect_timeout:g} s: {last_failure}"
            ) from error
        raise


def _config(cluster: Cluster) -> dict[str, Any]:
    security = cluster.security
    config: dict[str, Any] = {
        "bootstrap_servers": cluster.servers,
        "client_id": "tailsieve",
        "bootstrap_timeout_ms": int(cluster.connect_timeout * 1000),
        "reconnect_backoff_max_ms": 2000,
        "security_protocol": security.protocol,
    }
    if security.encrypted:
        config["ssl_context"] = security.tls_context()
    if security.sasl_mechanism:
        for name in _WIRE_LOGGERS:
            logging.getLogger(name).addFilter(_above_debug)
        config["sasl_mechanism"] = security.sasl_mechanism
    if security.sasl_mechanism == "OAUTHBEARER":
        config["sasl_oauth_token_provider"] = provider = _TokenProvider(security)
        provider.token()  # A refusal is explained here. On the library's own thread it would be lost.
    elif security.sasl_mechanism:
        config["sasl_plain_username"] = security.sasl_username
        config["sasl_plain_password"] = security.sasl_password()
    return config


def _above_debug(record: logging.LogRecord) -> bool:
    return record.levelno > logging.DEBUG


def _refusal(error: BaseException) -> str | None:
    if isinstance(error, errors.SaslAuthenticationFailedError):
        return "it refused the login. Check --sasl-username, the password or token, and --sasl-mechanism."
    if isinstance(error, errors.UnsupportedSaslMechanismError | errors.IllegalSaslStateError):
        return "this listener does not offer the SASL mechanism. Check --sasl-mechanism and the port."
    if isinstance(error.__context__, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({error.__context__.verify_message}). Give its authority "
            "with --tls-ca-file, and use a host name that the certificate holds."
        )
    if any(alert in str(error) for alert in _CERTIFICATE_ALERTS):
        return "it wants a client certificate that it trusts. Check --tls-cert-file and --tls-key-file."
    return None
