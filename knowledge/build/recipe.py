"""What a build is made from."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tailsieve.knowledge.store import Provenance
from tailsieve.schemas.errors import TailsieveError


@dataclass(frozen=True)
class Recipe:
    """The sources of a snapshot. `wordnet` replaces the WordNet of the starter knowledge."""

    starter: bool = False
    wordnet: Path | None = None
    isa: Sequence[Path] = ()
    attributes: Sequence[Path] = ()
    corpus: Sequence[Path] = ()
    seeds: Sequence[Path] = ()
    relations: Path | None = None
    graph: Sequence[Path] = ()
    language: str = "en"  # Of the graph's names.

    def files(self) -> list[tuple[str, Path]]:
        kinds = {"isa": self.isa, "attributes": self.attributes, "corpus": self.corpus, "seeds": self.seeds}
        kinds |= {"relations": [self.relations] if self.relations else [], "graph": self.graph}
        return [(kind, path) for kind, paths in kinds.items() for path in paths]

    def check(self) -> None:
        """Refuse at once what would fail minutes into the build."""
        if not (self.starter or self.wordnet or self.isa or self.corpus or self.graph):
            raise TailsieveError(
                "Nothing to build from. Give --starter, --graph, --wordnet, --isa or --corpus."
            )
        for kind, path in self.files():
            if not path.is_file():
                raise TailsieveError(f"--{kind} {path}: no such file.")


@dataclass(frozen=True)
class Resources:
    """What a build may use. None of it changes the snapshot."""

    memory_limit: int = 8 * 10**9
    scheduler: str | None = None  # The address of a Dask scheduler, to mine the corpus on.


def provenance_of(kind: str, path: Path) -> Provenance:
    with path.open("rb") as file:
        return Provenance(
            path.name, kind, "supplied by the user", hashlib.file_digest(file, "sha256").hexdigest()
        )
