"""Flags, then variables, then the file, through the real command."""

import os
import subprocess
import sys

import pytest

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.settings import Cluster, Route


def refusal(*arguments, **variables):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("TAILSIEVE_")} | variables
    command = [sys.executable, "-m", "tailsieve.worker.cli", "run", *map(str, arguments)]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    return " ".join(result.stderr.split())


def test_flags_override_variables_which_override_the_file(tmp_path):
    config = tmp_path / "worker.toml"
    config.write_text('snapshot = "kb"\nbootstrap-servers = "127.0.0.1:1"\ntopic = "file!"\nbatch_size = 5')
    assert "'file!' is not" in refusal(TAILSIEVE_CONFIG=str(config))
    assert "'variable!' is not" in refusal("--config", config, TAILSIEVE_TOPIC="variable!")
    assert "'flag!' is not" in refusal("--config", config, "--topic", "flag!", TAILSIEVE_TOPIC="variable!")


@pytest.mark.parametrize(
    ("text", "message"),
    [("topik = 'a'", "Try: topic"), ("topic = ", "Cannot read"), ("topic = ['a']", "one string")],
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "worker.toml").write_text(text)
    assert message in refusal("--config", tmp_path / "worker.toml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--sasl-mechanism PLAIN --sasl-username u", "--allow-cleartext-password"),
        ("--sasl-mechanism SCRAM-SHA-256 --sasl-username u", "TAILSIEVE_SASL_PASSWORD"),
        ("--sasl-mechanism SCRAM-SHA-256 --sasl-username u --sasl-password-file hunter2", "Cannot read"),
        ("--sasl-password hunter2", "No such option"),
        ("--tls-ca-file absent.pem", "Cannot load --tls-ca-file"),
    ],
)
def test_bad_security_options_are_explained_without_the_password(options, message):
    text = refusal("--snapshot", "kb", "--bootstrap-servers", "127.0.0.1:1", *options.split())
    assert message in text
    assert "hunter2" not in text


def test_a_missing_snapshot_names_the_remedy(tmp_path, broker):
    assert "tailsieve build" in refusal("--snapshot", tmp_path / "kb", "--bootstrap-servers", broker.address)


def test_the_default_group_depends_on_both_topic_and_prefix():
    routes = [Route("a"), Route("a", "b"), Route("a.b", "c"), Route("a", "b.c")]
    assert len({route.group_id for route in routes}) == 4
    assert Route("a").group_id == Route("a", "a").group_id


def test_a_route_cannot_read_its_own_output():
    with pytest.raises(TailsieveError, match="own output"):
        Route("a.accepted", "a")


@pytest.mark.parametrize(
    "servers", ["", "localhost", "localhost:x", "localhost:99999", "kafka://localhost:1"]
)
def test_a_bad_address_is_explained(servers):
    with pytest.raises(TailsieveError, match="HOST:PORT"):
        Cluster(servers)
