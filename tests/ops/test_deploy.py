"""What can be checked of the image, the Compose file and the manifests without a container engine."""

import re
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import typer
import yaml

from tailsieve.worker.cli import app

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "ops" / "deploy"
DOCKERFILE = (FOLDER / "Dockerfile").read_text()
IMAGE_VARIABLES = dict(re.findall(r"^ENV (TAILSIEVE_\w+)=(\S+)$", DOCKERFILE, re.M))
SERVICES = yaml.safe_load((FOLDER / "compose.yml").read_text())["services"]
RESOURCES = {
    item["kind"]: item
    for path in sorted((FOLDER / "kubernetes").iterdir())
    for item in yaml.safe_load_all(path.read_text())
}
PODS = {kind: RESOURCES[kind]["spec"]["template"]["spec"] for kind in ("Deployment", "Job")}
COMMANDS = {
    **{name: (s["command"], s.get("environment", {})) for name, s in SERVICES.items() if "build" in s},
    **{
        kind: (container["args"], {v["name"]: v["value"] for v in container.get("env", [])})
        for kind, pod in PODS.items()
        for container in pod["containers"]
    },
}


def test_the_compose_file_fits_its_schema():
    options = ["--builtin-schema", "vendor.compose-spec", FOLDER / "compose.yml"]
    result = subprocess.run([sys.executable, "-m", "check_jsonschema", *options], capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_compose_publishes_on_loopback_and_mounts_files_that_exist():
    ports = [port for service in SERVICES.values() for port in service.get("ports", [])]
    assert {port.split(":")[0] for port in ports} == {"127.0.0.1"}
    sources = [mount.split(":")[0] for service in SERVICES.values() for mount in service.get("volumes", [])]
    assert {(FOLDER / source).exists() for source in sources if source.startswith(".")} == {True}


@pytest.mark.parametrize("kind", RESOURCES)
def test_a_manifest_fits_its_schema(kind):
    assert kubernetes_validate.validate(RESOURCES[kind], "1.30", strict=True).startswith("1.30")


def test_the_image_copies_what_the_context_holds_and_is_not_root():
    copied = {name for line in re.findall(r"^COPY ([^-].*) \S+$", DOCKERFILE, re.M) for name in line.split()}
    assert copied == set(re.findall(r"^!(.*)$", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)
    assert re.findall(r"^USER (.*)$", DOCKERFILE, re.M) == ["10001:10001"]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_cli_takes_each_command_and_variable(name, monkeypatch):
    """Parsed, and not run."""
    (verb, *arguments), variables = COMMANDS[name]
    if verb != "build":
        variables = IMAGE_VARIABLES | variables
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    root = typer.Context(typer.main.get_command(app))
    command = root.command.get_command(root, verb)
    context = command.make_context(verb, arguments, parent=root)
    assert context.args == []
    taken = {option.envvar for option in command.params}
    assert set(variables) <= taken


def test_the_probes_and_the_grace_period_fit_the_worker():
    pod = PODS["Deployment"]
    [worker] = pod["containers"]
    [port] = worker["ports"]
    assert port["containerPort"] == int(IMAGE_VARIABLES["TAILSIEVE_METRICS_PORT"])
    for probe, path in {"startup": "/healthz", "liveness": "/healthz", "readiness": "/readyz"}.items():
        assert worker[f"{probe}Probe"]["httpGet"] == {"path": path, "port": port["name"]}
    assert pod["terminationGracePeriodSeconds"] > int(COMMANDS["Deployment"][1]["TAILSIEVE_SHUTDOWN_TIMEOUT"])
