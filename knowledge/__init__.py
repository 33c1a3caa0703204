"""All that is known, and how it scores."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tailsieve.knowledge.judging.validator import Validator

__all__ = ["Validator"]


def __getattr__(name: str) -> Any:
    """Import the scorer, and Numba with it, only for those who use it."""
    if name != "Validator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tailsieve.knowledge.judging.validator import Validator

    return Validator
