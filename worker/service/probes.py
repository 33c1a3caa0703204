"""`/metrics`, `/healthz` and `/readyz`."""

import logging
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import CollectorRegistry, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.stream.health import Health

log = logging.getLogger(__name__)

DEFAULT_PORT = 9464


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, format: str, *args: object) -> None:
        """Scrapes and probes are not news."""


def _server(host: str, port: int, registry: CollectorRegistry, health: Health) -> WSGIServer:
    metrics, probes = make_wsgi_app(registry), {"/healthz": health.alive, "/readyz": health.ready}

    def answer(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return list(metrics(environ, respond))
        status = (
            "404 Not Found"
            if path not in probes
            else "200 OK"
            if probes[path]()
            else "503 Service Unavailable"
        )
        respond(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    class Server(ThreadingWSGIServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    return make_server(host, port, answer, Server, _Handler)


@contextmanager
def serve_probes(
    host: str, port: int | None, slot: int, registry: CollectorRegistry, health: Health
) -> Iterator[int]:
    """Process `slot` serves on `port + slot`.

    Port 0 takes any, and so does the default port if it is taken.
    """
    wanted = DEFAULT_PORT + slot if port is None else port and port + slot
    try:
        server = _server(host, wanted, registry, health)
    except (OSError, OverflowError) as error:
        if port is not None:
            raise TailsieveError(
                f"Cannot serve metrics on {host}:{wanted}: {error}. Choose another --metrics-port or "
                "--metrics-host."
            ) from error
        log.warning("Cannot serve metrics on port %d (%s). Trying any other.", wanted, error)
        with serve_probes(host, 0, slot, registry, health) as other:
            yield other
        return
    threading.Thread(target=server.serve_forever, args=(0.1,), name="probes", daemon=True).start()
    try:
        yield server.server_port
    finally:
        server.shutdown()
        server.server_close()
