from itertools import count

import pytest

from tailsieve.knowledge import Validator
from tailsieve.knowledge.build import Recipe, build_snapshot


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Builds a snapshot from files, given by name and content, and opens it."""
    numbers = count()

    def build(files, **options):
        folder = tmp_path_factory.mktemp(f"graph-{next(numbers)}")
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        build_snapshot(folder / "kb", Recipe(graph=[folder / name for name in files], **options))
        return Validator.open(folder / "kb")

    return build
