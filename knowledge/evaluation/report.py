"""An evaluation as one HTML page that loads nothing else. All text is escaped on its way in."""

from collections.abc import Sequence
from html import escape

from tailsieve.knowledge.evaluation.results import Evaluation, Mistake
from tailsieve.knowledge.evaluation.sheets import Sheet, describe, figure, sheets

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 64rem;
  margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
.sheet { overflow: auto; max-height: 44rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #dde2e8; text-align: right; vertical-align: top }
th { background: #f1f4f8; position: sticky; top: 0 }
th:first-child, td:first-child, .prose td, .prose th { text-align: left }
.prose td { overflow-wrap: anywhere } .prose td:first-child { width: 28% }
.sheet td:first-child { min-width: 6rem }
.prose td:nth-child(2) { white-space: nowrap } .prose td:last-child { font-size: 13px }
.aside { color: #566273; font-size: 13px } .note { background: #fff5d9; padding: .4rem .7rem }
.plots { display: flex; flex-wrap: wrap; gap: 1rem; margin-top: 2rem }
svg { flex: 1 1 16rem; max-width: 24rem }
text { font-size: 12px; fill: #1c2430; text-anchor: middle } .grid { stroke: #dde2e8 }
.ideal { stroke: #8893a2; stroke-dasharray: 4 } polyline { fill: none; stroke: #1763b8; stroke-width: 2 }
circle { fill: #1763b8 }
"""
_LEFT, _BOTTOM, _SIDE = 50, 270, 240
_FEW_POINTS = 12
Point = tuple[float, float]


def _at(x: float, y: float) -> Point:
    return round(_LEFT + x * _SIDE, 1), round(_BOTTOM - y * _SIDE, 1)


def _line(kind: str, start: Point, end: Point) -> str:
    (x1, y1), (x2, y2) = _at(*start), _at(*end)
    return f'<line class="{kind}" x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}"/>'


def _plot(title: str, axes: tuple[str, str], points: Sequence[Point], reference: Point) -> str:
    """The unit square, with a dashed line between the heights of `reference`."""
    middle, places = _at(0.5, 0.5), [_at(*point) for point in points]
    parts = [f'<text x="{middle[0]}" y="16" font-weight="bold">{escape(title)}</text>']
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = _at(tick, tick)
        parts += [_line("grid", (tick, 0), (tick, 1)), _line("grid", (0, tick), (1, tick))]
        parts.append(f'<text x="{x}" y="{_BOTTOM + 16}">{tick}</text><text x="33" y="{y + 4}">{tick}</text>')
    parts += [
        _line("ideal", (0, reference[0]), (1, reference[1])),
        f'<polyline points="{" ".join(f"{x},{y}" for x, y in places)}"/>',
        *(f'<circle cx="{x}" cy="{y}" r="3"/>' for x, y in places if len(places) <= _FEW_POINTS),
        f'<text x="{middle[0]}" y="{_BOTTOM + 34}">{axes[0]}</text>',
        f'<text transform="translate(11 {middle[1]}) rotate(-90)">{axes[1]}</text>',
    ]
    return f'<svg viewBox="0 0 305 310" role="img" aria-label="{escape(title)}">{"".join(parts)}</svg>'


def _plots(evaluation: Evaluation) -> str:
    curves, model, groups = evaluation.curves, evaluation.model, evaluation.groups
    chance = 1 - sum(group.bad for group in groups) / sum(group.rows for group in groups)
    area, error = figure(model, "pooled_auc"), figure(model, "pooled_calibration_error")
    plots = (
        _plot(f"ROC, AUC {area}", ("Bad rows accepted", "Good rows accepted"), curves.roc, (0, 1)),
        _plot("Precision and recall", ("Recall", "Precision"), curves.precision_recall, (chance, chance)),
        _plot(f"Reliability, error {error}", ("Score", "Share of good rows"), curves.reliability, (0, 1)),
        _plot("Risk and coverage", ("Share decided", "Share of them wrong"), curves.risk_coverage, (0, 0)),
    )
    return f'<div class="plots">{"".join(plots)}</div>'


def _row(tag: str, cells: Sequence[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"


def _table(sheet: Sheet) -> str:
    header = _row("th", list(map(escape, sheet.header)))
    rows = "".join(_row("td", list(map(escape, row))) for row in sheet.rows)
    return (
        f'<h2>{escape(sheet.title)}</h2><div class="sheet"><table>{header}{rows}</table></div>'
        f'<p class="aside">{escape(sheet.caption)}</p>'
    )


def _mistake(mistake: Mistake) -> str:
    subject, relation, target = map(escape, mistake.triple)
    fact = f'{subject} <i>{relation}</i> {target}<div class="aside">{escape(mistake.sentence or "")}</div>'
    evidence = (
        f"<b>{escape(name)}:</b> {escape(', '.join(items))}" for name, items in mistake.evidence.items()
    )
    return _row("td", [fact, f"{mistake.score:.3f}", "<br>".join(evidence)])


def _mistakes(title: str, mistakes: Sequence[Mistake]) -> str:
    header, rows = _row("th", ["Fact", "Score", "Evidence"]), "".join(map(_mistake, mistakes))
    return f"<h2>{title}</h2>" + (f'<table class="prose">{header}{rows}</table>' if rows else "<p>None.</p>")


def render(evaluation: Evaluation) -> str:
    summary, *others = map(_table, sheets(evaluation))
    parts = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Tailsieve evaluation</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<style>{_STYLE}</style></head><body><h1>Tailsieve evaluation</h1>",
        f"<p>{escape(describe(evaluation))}",
        "Scores measure plausibility against the snapshot, not truth.</p>",
        *(f'<p class="note">{escape(note)}</p>' for note in evaluation.notes),
        summary,
        _plots(evaluation),
        *others,
        _mistakes(
            "Worst mistakes: bad, but accepted", [each for each in evaluation.mistakes if not each.good]
        ),
        _mistakes("Worst mistakes: good, but rejected", [each for each in evaluation.mistakes if each.good]),
        "</body></html>\n",
    ]
    return "\n".join(parts)
