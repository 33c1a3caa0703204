"""Fetches Neo4j with Maven and runs it on loopback, for the tests."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ops.jvm import ServerError, java_command, run
from ops.kafka.broker import HOST, START_SECONDS, free_port

POM = Path(__file__).with_name("pom.xml")
PASSWORD = "only-for-tests"


def admin(home: Path, *arguments: str) -> None:
    """Runs `neo4j-admin`."""
    (home / "conf").mkdir(parents=True, exist_ok=True)
    (home / "conf" / "neo4j.conf").touch()
    command = [
        "env",
        f"NEO4J_HOME={home}",
        f"NEO4J_CONF={home / 'conf'}",
        *java_command(POM),
        "org.neo4j.cli.AdminTool",
    ]
    run([*command, *arguments], "neo4j-admin failed")


@contextmanager
def neo4j_server(home: Path) -> Iterator[str]:
    """Gives its address. The user is `neo4j`."""
    admin(home, "dbms", "set-initial-password", PASSWORD)
    port, log = free_port(), home / "server.log"
    settings = {
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"{HOST}:{port}",
        "server.http.enabled": "false",
        "server.memory.pagecache.size": "32m",
        "db.tx_log.preallocate": "false",
        "dbms.security.auth_enabled": "true",
        "dbms.usage_report.enabled": "false",
    }
    (home / "conf" / "neo4j.conf").write_text(
        "".join(f"{name}={value}\n" for name, value in settings.items())
    )
    command = [
        *java_command(POM),
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home}",
        f"--config-dir={home / 'conf'}",
    ]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise ServerError(f"Neo4j did not start:\n{log.read_text(errors='replace')[-3000:]}")
                time.sleep(0.2)
            yield f"bolt://{HOST}:{port}"
        finally:
            process.kill()


def _listens(port: int) -> bool:
    with suppress(OSError), socket.create_connection((HOST, port)):
        return True
    return False
