"""What can be checked of the image, the Compose file and the manifests without a container engine."""

import re
import select
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import typer
import yaml
from typer.testing import CliRunner

from tailsieve.knowledge.store import Draft, verify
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
CONTAINERS = {
    container["name"]: (pod, container)
    for pod in PODS.values()
    for container in pod.get("initContainers", []) + pod["containers"]
}
COMMANDS = {
    **{name: (s["command"], s.get("environment", {})) for name, s in SERVICES.items() if "build" in s},
    **{
        f"pod {name}": (container["args"], {v["name"]: v["value"] for v in container.get("env", [])})
        for name, (_, container) in CONTAINERS.items()
        if "command" not in container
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
    if verb not in ("build", "snapshots"):
        variables = IMAGE_VARIABLES | variables
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    root = typer.Context(typer.main.get_command(app))
    command = root.command.get_command(root, verb)
    if verb == "snapshots":
        verb, *arguments = arguments
        command = command.get_command(root, verb)
    context = command.make_context(verb, arguments, parent=root)
    assert context.args == []
    taken = {option.envvar for option in command.params}
    assert set(variables) <= taken


def test_the_probes_and_the_grace_period_fit_the_worker():
    pod, worker = CONTAINERS["worker"]
    [port] = worker["ports"]
    assert port["containerPort"] == int(IMAGE_VARIABLES["TAILSIEVE_METRICS_PORT"])
    for probe, path in {"startup": "/healthz", "liveness": "/healthz", "readiness": "/readyz"}.items():
        assert worker[f"{probe}Probe"]["httpGet"] == {"path": path, "port": port["name"]}
    assert pod["terminationGracePeriodSeconds"] > int(COMMANDS["pod worker"][1]["TAILSIEVE_SHUTDOWN_TIMEOUT"])


def mounts(name):
    """A container's volumes, by the path that each is mounted on."""
    pod, container = CONTAINERS[name]
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    return {mount["mountPath"]: volumes[mount["name"]] | mount for mount in container["volumeMounts"]}


@pytest.mark.parametrize("name", CONTAINERS)
def test_the_shared_volume_is_only_copied_to_and_from(name):
    pod, container = CONTAINERS[name]
    shared = [volume for volume in mounts(name).values() if "emptyDir" not in volume]
    assert bool(shared) == (container.get("args", [])[:2] == ["snapshots", "copy"])
    assert pod is PODS["Job"] or all(volume["readOnly"] for volume in shared)


def test_the_worker_gets_the_images_kernels_on_its_own_volume():
    *_, source, target = CONTAINERS["kernels"][1]["command"]
    assert mounts("kernels")[target]["name"] == mounts("worker")[source.removesuffix("/.")]["name"]
    assert f"XDG_CACHE_HOME={source.removesuffix('/.')}" in (FOLDER / "Dockerfile").read_text()


def test_the_manifests_bring_each_snapshot_from_the_build_to_the_worker(tmp_path):
    def outside(name, word):
        """The folder that stands for a path in a container."""
        for path, volume in mounts(name).items():
            if word.startswith(f"{path}/"):
                owner = "claim" if "persistentVolumeClaim" in volume else id(CONTAINERS[name][0])
                return str(tmp_path / f"{owner}-{volume['name']}") + word.removeprefix(path)
        assert not word.startswith("/"), f"{word} is on no volume"
        return word

    def arguments(name):
        return [outside(name, word) for word in CONTAINERS[name][1]["args"]]

    def build_and_publish(model):
        with Draft(Path(arguments("build")[arguments("build").index("--out") + 1])) as draft:
            built = draft.publish(model, settings={}, sources=[], counts={}, trained=False, activate=True)
        assert CliRunner().invoke(app, arguments("publish")).exit_code == 0
        return built.id

    assert [[each["name"] for each in pod["initContainers"]] for pod in PODS.values()] == [
        ["fetch", "kernels"],
        ["build"],
    ]
    served, first = outside("worker", IMAGE_VARIABLES["TAILSIEVE_SNAPSHOT"]), build_and_publish(b"first")
    assert CliRunner().invoke(app, arguments("fetch")).exit_code == 0
    assert verify(served).id == first

    command = [sys.executable, "-m", "tailsieve.worker.cli", *arguments("follow"), "--every", "0.1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as follower:
        try:
            for model in (b"second", b"third"):
                latest = build_and_publish(model)
                assert select.select([follower.stdout], [], [], 60)[0]
                assert latest in follower.stdout.readline() and verify(served).id == latest
        finally:
            follower.terminate()
    assert follower.returncode == 0


@pytest.mark.parametrize("name", ["worker", "replay"])
def test_compose_keeps_the_transactional_id_over_a_restart(name):
    service = SERVICES[name]
    sources = {mount.split(":")[1]: mount.split(":")[0] for mount in service["volumes"]}
    assert "tmpfs" not in service and service["hostname"]
    assert yaml.safe_load((FOLDER / "compose.yml").read_text())["volumes"][sources["/tmp"]] == {}


def test_a_pod_keeps_the_transactional_id_over_a_restart():
    assert "emptyDir" in mounts("worker")["/tmp"]
