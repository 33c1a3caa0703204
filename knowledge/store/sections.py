"""The named, optional, versioned parts of a snapshot. Each is declared beside the code that owns it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

from tailsieve.knowledge.store.draft import Draft
from tailsieve.knowledge.store.snapshot import Snapshot
from tailsieve.schemas.errors import TailsieveError

Content = TypeVar("Content")


@dataclass(frozen=True)
class Section:
    name: str
    version: int

    def is_in(self, snapshot: Snapshot) -> bool:
        found = snapshot.manifest.sections.get(self.name, 0)
        if found > self.version:
            raise TailsieveError(
                f"The snapshot's section '{self.name}' has version {found}, but this release reads up to "
                f"{self.version}. Upgrade Tailsieve, or build the snapshot with this release."
            )
        return found > 0


@dataclass(frozen=True)
class Arrays(Section, Generic[Content]):
    """Arrays in nested named tuples, which are mapped and never copied."""

    shape: type[Content]

    def write(self, draft: Draft, content: Content, before_each: Callable[[], None] = lambda: None) -> None:
        draft.sections[self.name] = self.version
        for name, array in flatten(content, self.name):
            before_each()
            draft.put_array(name, array)

    def open(self, snapshot: Snapshot) -> Content | None:
        return _assemble(self.shape, self.name, snapshot) if self.is_in(snapshot) else None

    def require(self, snapshot: Snapshot) -> Content:
        if (content := self.open(snapshot)) is None:
            raise TailsieveError(f"Snapshot {snapshot.id} has no section '{self.name}'. Build it again.")
        return content


@dataclass(frozen=True)
class Attached(Section):
    """Files beside the knowledge. A version can get them without a build."""

    files: tuple[str, ...]

    def write(self, draft: Draft, folder: Path) -> None:
        draft.sections[self.name] = self.version
        for name in self.files:
            draft.attach(folder / name)


class RecordTable(Section):
    """Values by key. In a snapshot that lacks it, it is empty."""

    def write(self, draft: Draft, rows: Iterable[tuple[bytes, bytes]]) -> None:
        draft.sections[self.name] = self.version
        draft.put_records(self.name, rows)

    def rows(self, snapshot: Snapshot) -> Iterable[tuple[bytes, bytes]]:
        return snapshot.records(self.name) if self.is_in(snapshot) else ()

    def open(self, snapshot: Snapshot) -> Callable[[bytes], bytes | None]:
        return partial(snapshot.record, self.name) if self.is_in(snapshot) else lambda _: None


def flatten(group: Any, prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """The arrays in nested named tuples, by dotted name."""
    if isinstance(group, np.ndarray):
        yield prefix, group
    else:
        for field, value in group._asdict().items():
            yield from flatten(value, f"{prefix}.{field}")


def read_only(group: Content) -> Content:
    """As in a snapshot, so that one compiled kernel serves both."""
    for _, array in flatten(group, ""):
        array.flags.writeable = False
    return group


def mapped_over(change: Callable[[NDArray[Any]], NDArray[Any]], group: Content) -> Content:
    """The same group of other arrays, read-only."""
    parts: Any = group
    if isinstance(parts, np.ndarray):
        return cast(Content, read_only(change(parts)))
    return cast(Content, parts._make(mapped_over(change, part) for part in parts))


def _assemble(kind: Any, prefix: str, snapshot: Snapshot) -> Any:
    if not hasattr(kind, "_fields"):
        return snapshot.array(prefix)
    return kind(
        *(_assemble(part, f"{prefix}.{field}", snapshot) for field, part in get_type_hints(kind).items())
    )
