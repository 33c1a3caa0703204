"""What an evaluation is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tailsieve.schemas.errors import TailsieveError


class Compare(StrEnum):
    """A family of variants to set side by side."""

    AIC = "aic"
    METHODS = "methods"
    CLASSIFIERS = "classifiers"
    SIMILARITIES = "similarities"
    SEEDS = "seeds"
    FEATURES = "features"


@dataclass(frozen=True)
class Plan:
    folds: int | None = None
    shuffles: int = 1
    abstain: bool = True
    compare: Sequence[Compare] = ()
    corpus: Sequence[Path] = ()
    seed: int = 0
    known_facts: bool = True

    def __post_init__(self) -> None:
        if self.shuffles < 1 or (self.folds is not None and self.folds < 2):
            raise TailsieveError("Give --folds of 2 or more, and --shuffles of 1 or more.")
        if self.folds is None and self.shuffles > 1:
            raise TailsieveError("--shuffles repeats a cross-validation. Add --folds 10, or leave it out.")
        if self.folds is None and Compare.CLASSIFIERS in self.compare:
            raise TailsieveError("Classifiers must be fitted to be compared. Add --folds 10.")
        if self.corpus and Compare.METHODS not in self.compare:
            raise TailsieveError("A corpus serves the BM and PM baselines only. Add --compare methods.")
