"""`tailsieve explain`: one verdict, for a person."""

from typing import Annotated

import msgspec
import typer
from rich.table import Table

from tailsieve.schemas import loose
from tailsieve.schemas.decoding import RecordDecoder
from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.opening import open_validator
from tailsieve.worker.cli.options import NoAbstainOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.terminal import lines, plain_console

_COLOURS = {"accept": "green", "reject": "red", "abstain": "yellow"}
_SHARES_SHOWN, _LISTED = 15, ("Matched patterns", "Conflict", "Rules", "It holds for")


def explain(
    subject: Annotated[str, typer.Argument(help="Such as Rhodesia.")],
    relation: Annotated[str, typer.Argument(help="Such as isA.")],
    object: Annotated[str, typer.Argument(help="Such as country.")],
    snapshot: SnapshotOption,
    sentence: Annotated[str | None, typer.Option(help="The sentence that the fact was taken from.")] = None,
    source_text: Annotated[
        str | None, typer.Option(help="Or a whole chunk, which need not spell out a known fact.")
    ] = None,
    no_abstain: NoAbstainOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Show a verdict with the span of its text, its seeds and contexts, and each feature's share."""
    fields = {
        "subject": subject,
        "relation": relation,
        "object": object,
        "sentence": sentence,
        "source_text": source_text,
    }
    decoded = RecordDecoder().decode([loose.dump(fields, "json")])
    for _, fault in decoded.faults:
        raise TailsieveError(f"{fault.detail}.")
    validator = open_validator(snapshot, abstain=not no_abstain)
    from tailsieve.knowledge.judging import explanation

    verdict, findings, shares = explanation.explain(validator, decoded.candidates[0])
    console = plain_console()
    console.print(f"{subject} {relation} {object}", style="bold")
    console.print(
        f"{verdict.decision} ({verdict.reason}), score {verdict.score:.2f}", style=_COLOURS[verdict.decision]
    )
    if verdict.corrected:
        console.print("Corrected:", *msgspec.structs.astuple(verdict.corrected))
    if span := verdict.span:
        console.print(f"Span {span.start} to {span.end}: {span.text}")

    found = Table(show_header=False, box=None, pad_edge=False)
    similarities = msgspec.structs.asdict(verdict.evidence).items()
    shown = [f"{name} {value:.2f}" for name, value in similarities if value is not None]
    for heading, items in {"Evidence": shown, **findings}.items():
        found.add_row(heading, lines(items if heading in _LISTED else [", ".join(items)]) or "none")
    console.print("", found, sep="\n")
    if shares:
        table = Table("Feature", "Value", "Log-odds", box=None, pad_edge=False)
        for share in shares[:_SHARES_SHOWN]:
            table.add_row(share.feature, f"{share.value:5.2f}", f"{share.log_odds:+8.2f}")
        if rest := shares[_SHARES_SHOWN:]:
            table.add_row(f"{len(rest)} others", "", f"{sum(share.log_odds for share in rest):+8.2f}")
        console.print("", table, sep="\n")
