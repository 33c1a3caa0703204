"""Compiles the kernels that judging needs, so that no later command has to."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from tailsieve.knowledge import Validator
from tailsieve.knowledge.compiled import is_cached
from tailsieve.knowledge.evidence.links import weighing
from tailsieve.knowledge.judging.explanation import explain
from tailsieve.schemas.events import Candidate
from tailsieve.worker.settings import BatchLimit
from tailsieve.worker.stream.batch import Sieve
from tailsieve.worker.transports.records import Records

_FACTS = [
    Candidate("Lima", "isA", "city"),
    Candidate("Lima", "capital of", "Peru", sentence="Lima is in Peru."),
]


def warm(ref: str) -> None:
    validator = Validator.open(ref)
    validator.warm()
    for fact in _FACTS:
        explain(validator, fact)
    Sieve(validator).sift(
        Records.of("warm", range(len(_FACTS)), list(map(msgspec.json.encode, _FACTS))), BatchLimit()
    )


@contextmanager
def compiled_beside(*, wanted: bool) -> Iterator[None]:
    """While a long build reads its sources, another process compiles for it, by a tiny build."""
    with ExitStack() as cleanup:
        if wanted and not is_cached(weighing.__name__):
            folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tailsieve-")))
            (folder / "text").write_text(
                "Lima is a city. Lima is the capital of Peru. Cities such as Lima grow.\n"
            )
            command = [
                sys.executable,
                "-m",
                "tailsieve.worker.cli",
                "build",
                "--corpus",
                "text",
                "--out",
                "kb",
            ]
            quiet = subprocess.DEVNULL
            process = cleanup.enter_context(subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet))
            cleanup.callback(process.kill)
        yield
