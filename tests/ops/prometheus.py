"""A real Prometheus on loopback."""

import json
import subprocess
import urllib.error
import urllib.parse
import urllib.request
from contextlib import contextmanager

from ops.kafka import free_port

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(port, path):
    """The body, or None while the server is starting."""
    try:
        with _DIRECT.open(f"http://127.0.0.1:{port}{path}", timeout=30) as reply:
            return reply.read()
    except urllib.error.HTTPError as error:
        assert error.code == 503, error.read()
    except OSError:
        pass
    return None


@contextmanager
def prometheus(folder, ports):
    """Scrapes each job's port. Yields a function from a query to its values."""
    port = free_port()
    jobs = [
        {"job_name": job, "scrape_interval": "500ms", "static_configs": [{"targets": [f"127.0.0.1:{at}"]}]}
        for job, at in ports.items()
    ]
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": jobs}))

    def query(expression):
        body = fetch(port, f"/api/v1/query?query={urllib.parse.quote(expression)}")
        return [float(series["value"][1]) for series in json.loads(body)["data"]["result"]] if body else []

    options = ["--config.file=prometheus.yml", f"--web.listen-address=127.0.0.1:{port}"]
    with subprocess.Popen(["prometheus", "--storage.tsdb.path=data", *options], cwd=folder) as server:
        try:
            yield query
        finally:
            server.kill()
