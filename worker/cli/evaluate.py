"""`tailsieve evaluate`: quality on labelled data."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from tailsieve.knowledge.evaluation.plan import Compare, Plan
from tailsieve.worker.cli.options import NoAbstainOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import echo, echo_json, lines, plain_console

if TYPE_CHECKING:
    from tailsieve.knowledge.evaluation.results import Evaluation

_MOST_GROUPS = 30
_LEAST_WIDTH = 100  # Any narrower, and figures would be cut.


def _show(evaluation: "Evaluation") -> None:
    from tailsieve.knowledge.evaluation.sheets import describe, sheets

    console = plain_console()
    console.width = max(console.width, _LEAST_WIDTH)
    for line in (describe(evaluation), *evaluation.notes):
        console.print(line)
    for sheet in sheets(evaluation, _MOST_GROUPS):
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, heading in enumerate(sheet.header):
            table.add_column(lines(heading.split(" ")), justify="right" if place else "left")
        for row in sheet.rows:
            table.add_row(*row)
        console.print()
        console.print(sheet.title, style="bold")
        console.print(table)
        if sheet.caption:
            console.print(sheet.caption, style="dim")


def evaluate(
    snapshot: SnapshotOption,
    labels: Annotated[list[Path], typer.Option(help="A table of subject, relation, object, label.")],
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate `train`, with folds grouped by entity.")
    ] = None,
    shuffles: Annotated[int, typer.Option(min=1, help="Average over this many cross-validations.")] = 1,
    compare: Annotated[
        list[Compare] | None, typer.Option(help="Variants to compare. Repeat for more.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Text for the BM and PM baselines. Implies `--compare methods`.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the folds and the bootstrap.")] = 0,
    no_known_facts: Annotated[
        bool, typer.Option("--no-known-facts", help="Judge relations without looking facts up.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure as JSON.")] = False,
    report: Annotated[Path | None, typer.Option(metavar="DIR", help="Write `index.html` here.")] = None,
    no_abstain: NoAbstainOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Measure quality on labelled facts: of the snapshot's own model, or with `--folds` of a trained one."""
    from tailsieve.knowledge.evaluation import run
    from tailsieve.knowledge.evaluation.report import render
    from tailsieve.knowledge.sources.corpus import read_documents
    from tailsieve.knowledge.sources.tables import read_labels
    from tailsieve.knowledge.store import Snapshot
    from tailsieve.knowledge.store.space import writing_in

    wanted = [*(compare or ()), *([Compare.METHODS] if corpus else [])]
    plan = Plan(folds, shuffles, not no_abstain, wanted, corpus or (), seed, not no_known_facts)
    rows = [row for path in labels for row in read_labels(path)]
    opened = Snapshot.open(snapshot)
    # A wrong path should fail now, and not after the cross-validation.
    for path in plan.corpus:
        next(read_documents(path), None)
    if report:
        report.mkdir(parents=True, exist_ok=True)
    with progress_bar() as progress:
        evaluation = run.evaluate(opened, rows, plan, progress)
    if report:
        with writing_in(report):
            (report / "index.html").write_text(lines(render(evaluation).split("\n")).plain, encoding="utf-8")
        echo(f"The report is {report / 'index.html'}", err=True)
    if as_json:
        echo_json([evaluation])
    else:
        _show(evaluation)
