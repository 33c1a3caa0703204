"""An evaluation as tables of text, for the terminal and the report alike."""

import math
from typing import NamedTuple

from tailsieve.knowledge.evaluation.measures import OUTCOMES, RATES, Figures
from tailsieve.knowledge.evaluation.results import Comparison, Evaluation, Quality

_HEADLINE = {
    "mean_bf1": "Mean BF1",
    "mean_gf1": "Mean GF1",
    "mean_wf1": "Mean WF1",
    "pooled_bf1": "Pooled BF1",
    "pooled_gf1": "Pooled GF1",
    "pooled_auc": "Pooled AUC",
    "mean_auc": "Within AUC",
    "pooled_calibration_error": "Calib. error",
    "pooled_abstained": "Abstains %",
}
_COVERAGES = (0.25, 0.5, 0.75, 1.0)
_GROUP_COLUMNS = {
    **{rate: rate.upper() for rate in RATES},
    "auc": "AUC",
    "recall_at_p90": "R@P.9",
    "abstained": "Abst.",
}


class Sheet(NamedTuple):
    title: str
    header: list[str]
    rows: list[list[str]]
    caption: str = ""


def shown(measure: str, value: float) -> str:
    """AUC and calibration error are fractions, and the rest percentages."""
    if math.isnan(value):
        return "-"
    return f"{value:.3f}" if measure.endswith(("auc", "error")) else f"{100 * value:.1f}"


def figure(quality: Quality, measure: str) -> str:
    """A figure by a name such as `mean_bf1` or `pooled_auc`."""
    scope, _, key = measure.partition("_")
    return shown(key, getattr(quality, scope)[key])


def describe(evaluation: Evaluation) -> str:
    rows, bad = sum(each.rows for each in evaluation.groups), sum(each.bad for each in evaluation.groups)
    how = (
        f"{evaluation.folds} folds, {evaluation.shuffles} shuffle(s)" if evaluation.folds else "its own model"
    )
    return (
        f"Snapshot {evaluation.snapshot}, {how}, {'with' if evaluation.abstain else 'no'} abstentions. "
        f"{rows:,} rows ({bad:,} bad) in {len(evaluation.groups):,} group(s)."
    )


def _headline(quality: Quality) -> list[str]:
    return [quality.name, *(figure(quality, measure) for measure in _HEADLINE)]


def _summary(evaluation: Evaluation) -> Sheet:
    ends = evaluation.intervals
    bounds = [
        [name, *(shown(measure, ends[measure][end]) if measure in ends else "" for measure in _HEADLINE)]
        for end, name in enumerate(("95% low", "95% high"))
    ]
    rows = [_headline(evaluation.model), *bounds, *map(_headline, evaluation.baselines)]
    caption = (
        "B is for bad rows, G for good, W for both by weight. An abstention lowers recall, not precision."
    )
    return Sheet("Summary", ["", *_HEADLINE.values()], rows, caption)


def _outcomes(evaluation: Evaluation) -> Sheet:
    curve = evaluation.curves.risk_coverage
    risks = (min(curve, key=lambda point: abs(point[0] - coverage))[1] for coverage in _COVERAGES)
    listed = ", ".join(
        f"{100 * risk:.1f} at {100 * at:.0f}" for risk, at in zip(risks, _COVERAGES, strict=True)
    )
    return Sheet(
        "Verdicts, in per cent",
        ["", *(name.replace("_", " ").capitalize() for name in OUTCOMES)],
        [[evaluation.model.name, *(figure(evaluation.model, f"pooled_{name}") for name in OUTCOMES)]],
        f"Wrong among the surest verdicts, by the share of rows that they cover: {listed}.",
    )


def _groups(evaluation: Evaluation, limit: int | None) -> Sheet:
    def cells(figures: Figures) -> list[str]:
        return [shown(key, figures[key]) for key in _GROUP_COLUMNS]

    model, groups = evaluation.model, sorted(evaluation.groups, key=lambda group: -group.rows)
    rows = [
        [each.name, str(each.rows), str(each.bad), *cells(model.groups[each.name])] for each in groups[:limit]
    ]
    caption = f"The {len(rows)} largest of {len(groups):,} groups. --json and --report give them all."
    return Sheet(
        "By class or relation",
        ["", "Rows", "Bad", *_GROUP_COLUMNS.values()],
        [*rows, ["Mean", "", "", *cells(model.mean)], ["Pooled", "", "", *cells(model.pooled)]],
        caption if len(rows) < len(groups) else "",
    )


def _compared(kind: str, comparison: Comparison) -> Sheet:
    measures = ("mean_bf1", "mean_gf1", "mean_wf1", "pooled_auc", "mean_auc")
    rankings = comparison.rankings
    rows = [
        [
            variant.name,
            *(figure(variant, measure) for measure in measures),
            *(
                f"{'*' * each.differs_from_control[at]}{each.mean_ranks[at]:.2f}"
                for each in rankings.values()
            ),
        ]
        for at, variant in enumerate(comparison.variants)
    ]
    caption = "Ranks need two groups or more."
    if rankings:
        tests = ", ".join(f"{key.upper()} p = {each.p_value:.2g}" for key, each in rankings.items())
        caption = (
            f"Friedman: {tests}. * differs from {comparison.control} by Bonferroni-Dunn at 0.05 "
            f"(critical difference {rankings['wf1'].critical_difference:.2f})."
        )
    header = ["", *(_HEADLINE[key] for key in measures), *(f"{key.upper()} rank" for key in rankings)]
    return Sheet(f"Comparison: {kind}", header, rows, caption)


def sheets(evaluation: Evaluation, most_groups: int | None = None) -> list[Sheet]:
    """The summary, the four rates, the groups, and then each comparison."""
    compared = [_compared(kind, comparison) for kind, comparison in evaluation.comparisons.items()]
    return [_summary(evaluation), _outcomes(evaluation), _groups(evaluation, most_groups), *compared]
