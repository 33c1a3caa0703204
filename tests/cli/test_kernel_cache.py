"""Kernels run whatever the state of their cache. The faults hold for root, too."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import tailsieve.knowledge.build
from tailsieve.knowledge import compiled
from tailsieve.worker.demo import starter

KERNELS = """
from tailsieve.knowledge.compiled import kernel

@kernel
def answer(x):
    return x + 0x1234567

print(answer(0) == 0x1234567, sum(answer.stats.cache_hits.values()))
"""
NO_HOME = """
import os, pwd
del os.environ["HOME"], os.environ["XDG_CACHE_HOME"]
pwd.getpwuid = {}.__getitem__
"""
READ_ONLY = """
import errno, tempfile
def refuse(*_, **__):
    raise OSError(errno.EROFS, "Read-only file system")
tempfile.TemporaryFile = refuse
"""
FULL = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))\n"


def run(folder, prelude=""):
    (folder / "kernels.py").write_text(prelude + KERNELS)
    env = os.environ | {"HOME": str(folder), "XDG_CACHE_HOME": str(folder / "cache")}
    result = subprocess.run(
        [sys.executable, "-B", folder / "kernels.py"], env=env, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip(), result.stderr


@pytest.mark.parametrize(
    ("prelude", "reason"),
    [(NO_HOME, "no home"), (READ_ONLY, "is not writable"), (FULL, "File too large")],
    ids=["no home", "read-only", "full"],
)
def test_a_cache_that_cannot_be_written_gives_one_warning(tmp_path, prelude, reason):
    output, errors = run(tmp_path, prelude)
    [warning] = errors.splitlines()
    assert output == "True 0" and reason in warning and "XDG_CACHE_HOME" in warning


def test_a_cache_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "cache").touch()
    output, errors = run(tmp_path)
    assert output == "True 0" and str(tmp_path / "cache") in errors


def test_a_damaged_cache_is_replaced(tmp_path):
    constant = (0x1234567).to_bytes(4, sys.byteorder)
    assert run(tmp_path) == ("True 0", "")
    for pattern, damage in [
        ("*.nbi", lambda content: content[:30]),
        ("*.nbc", lambda content: content[:30]),
        ("*.nbc", lambda content: content.replace(constant, bytes(4)).replace(b"ELF", b"elf")),
    ]:
        [file] = tmp_path.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert run(tmp_path) == ("True 0", "")
    assert run(tmp_path) == ("True 1", "")


def test_the_demo_builds_among_temporary_files_without_a_cache(tmp_path, monkeypatch, world_recipe):
    (tmp_path / "cache").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(tailsieve.knowledge.build, "Recipe", lambda starter: world_recipe)
    assert starter.cached() is None
    built = starter.build(None)
    assert built.startswith(str(tmp_path / f"tailsieve-{os.getuid()}")) and starter.cached() == built


def test_a_change_to_any_module_that_a_kernel_can_see_renews_its_cache(tmp_path):
    """The tags of closed words are constants in kernels, though their module has none."""
    copy = shutil.copytree(Path(compiled.__file__).parent, tmp_path / "tailsieve" / "knowledge")

    def folder():
        program = "from tailsieve.knowledge.evidence.isa.phrases import share; print(share._cache.cache_path)"
        return subprocess.check_output(
            [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": str(tmp_path)}
        )

    first = folder()
    with (copy / "evaluation" / "plan.py").open("a") as file:
        file.write("# Unseen.\n")
    assert folder() == first
    with (copy / "text" / "wordclasses.py").open("a") as file:
        file.write("CONJUNCTION = 'c'\n")
    assert folder() != first
