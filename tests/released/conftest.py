"""The released code itself, from the project's history, and what it stores."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.fixtures.people import write_people
from tests.fixtures.world import members, write_world

RELEASE = "fc380d6"  # Snapshot format 1.
PACKAGES = ("schemas", "knowledge", "worker")


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """Runs a command of the release. `folder` has its stores `plain` and `trained`, and their `people`."""
    folder = tmp_path_factory.mktemp("released")
    archive = ["git", "archive", "--prefix=tailsieve/", RELEASE, *PACKAGES]
    source = subprocess.run(archive, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(source)) as tar:
        tar.extractall(folder / "code", filter="data")

    def start(*arguments, **options):
        command = [sys.executable, "-m", "tailsieve.worker.cli", *map(str, arguments)]
        return subprocess.Popen(
            command, cwd=folder, env=os.environ | {"PYTHONPATH": str(folder / "code")}, **options
        )

    def run(*arguments, status=0):
        with start(*arguments, stdout=subprocess.PIPE, text=True) as process:
            output = process.communicate(timeout=300)[0]
        assert process.returncode == status
        return output

    (folder / "world").mkdir()
    write_world(folder / "world")
    people = write_people(folder).people
    sources = "--isa isa.tsv --corpus corpus.jsonl --seeds seeds.tsv --relations own.toml"
    sources += " --isa world/isa.tsv --corpus world/corpus.jsonl --attributes world/attributes.tsv"
    run("build", "--out", "plain", *sources.split())
    labels = [
        f"{name},isA,{each},{each == kind}," for name, kind in members() for each in ("country", "fruit")
    ]
    labels += [
        f"{p.name},worksFor,{firm},{firm == p.firm},{sentence}"
        for p in people[80:]
        for firm, verb in ((p.firm, "works for"), (p.other_firm, "sued"))
        for sentence in ("", f"She {verb} {firm}.")
    ]
    (folder / "labels.csv").write_text("\n".join(["subject,relation,object,label,sentence", *labels]))
    run("train", "--snapshot", "plain", "--labels", "labels.csv", "--out", "trained")
    return SimpleNamespace(start=start, run=run, folder=folder, people=people)
