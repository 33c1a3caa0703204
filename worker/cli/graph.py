"""`tailsieve graph`: what the build learnt of the user's graph."""

from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from tailsieve.worker.cli.options import JsonOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import echo_json, print_table

if TYPE_CHECKING:
    from tailsieve.knowledge.judging.audit import Summary


def _row(summary: "Summary", shown: int) -> list[object]:
    traits = {
        "one object": summary.single_valued,
        "one subject": summary.inverse_single_valued,
        "symmetric": summary.symmetric,
    }
    objects = [" to ".join(summary.values)] * bool(summary.values) + summary.object_types
    learnt = [*(name for name, holds in traits.items() if holds), *summary.rules[:shown]]
    return [summary.relation, f"{summary.edges:,}", summary.subject_types[:shown], objects[:shown], learnt]


def graph(
    snapshot: SnapshotOption,
    relation: Annotated[str | None, typer.Argument(help="Leave it out for every relation.")] = None,
    limit: Annotated[int, typer.Option(min=0, help="The most doubtful edges to show. 0 scores none.")] = 20,
    as_json: JsonOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Show each relation's types, number of values and rules, and the graph's most doubtful edges."""
    from tailsieve.knowledge import Validator
    from tailsieve.knowledge.judging.audit import Audit

    audit = Audit(Validator.open(snapshot))
    numbers = audit.chosen(relation)
    summaries = list(map(audit.summary, numbers))
    with progress_bar() as progress:
        doubts = audit.most_doubtful(numbers, limit, progress) if limit else []
    if as_json:
        echo_json([{"relations": summaries, "doubtful": doubts}])
        return
    header = ["Relation", "Edges", "Subjects", "Objects", "Learnt"]
    print_table("Relations", header, (_row(each, 4 if relation else 1) for each in summaries))
    if limit:
        header = ["Subject", "Relation", "Object", "Score", "Why"]
        print_table("Most doubtful edges", header, map(msgspec.structs.astuple, doubts))
