"""How long work reports its progress."""

from typing import Protocol


class Progress(Protocol):
    """Told of each stage, and of the steps within it."""

    def stage(self, name: str, total: int | None = None) -> None: ...

    def advance(self, steps: int = 1) -> None: ...


class Silent:
    """A `Progress` that shows nothing."""

    def stage(self, name: str, total: int | None = None) -> None:
        pass

    def advance(self, steps: int = 1) -> None:
        pass
