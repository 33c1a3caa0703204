"""What an evaluation found. `--json` prints these types."""

from msgspec import Struct

from tailsieve.knowledge.evaluation.measures import Figures
from tailsieve.knowledge.evaluation.significance import Ranking


class Group(Struct, frozen=True):
    """A class's head noun, or a relation."""

    name: str
    rows: int
    bad: int


class Quality(Struct, frozen=True):
    """One variant's figures, each the mean over the shuffles."""

    name: str
    mean: Figures
    pooled: Figures
    groups: dict[str, Figures]


class Comparison(Struct, frozen=True):
    control: str
    variants: list[Quality]
    rankings: dict[str, Ranking]  # By measure. Empty if there is only one group.


class Mistake(Struct, frozen=True):
    triple: tuple[str, str, str]
    sentence: str | None
    good: bool
    score: float
    evidence: dict[str, list[str]]


class Curves(Struct, frozen=True):
    """Points as (x, y), over the scores of all shuffles."""

    roc: list[tuple[float, float]]
    precision_recall: list[tuple[float, float]]
    reliability: list[tuple[float, float]]
    risk_coverage: list[tuple[float, float]]


class Evaluation(Struct, frozen=True):
    snapshot: str
    folds: int | None
    shuffles: int
    abstain: bool
    notes: list[str]
    groups: list[Group]
    model: Quality
    intervals: dict[str, tuple[float, float]]
    baselines: list[Quality]
    comparisons: dict[str, Comparison]
    curves: Curves
    mistakes: list[Mistake]
