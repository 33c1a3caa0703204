"""The demo's results, for a person."""

import shlex
from collections import Counter

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from tailsieve.schemas.events import Decision, Evidence
from tailsieve.worker.demo.trips import Trip

STYLES: dict[Decision, str] = {"accept": "green", "reject": "red", "abstain": "yellow"}
_NO_CONTEXT = Evidence(None, None, None)


def show(console: Console, trip: Trip, snapshot: str) -> None:
    table = Table("Candidate", "Decision", "Score", "Reason", box=None, pad_edge=False)
    for verdict in trip.verdicts:
        fact = " ".join(verdict.candidate[part] for part in ("subject", "relation", "object"))
        decision = Text(verdict.decision, STYLES[verdict.decision])
        fixed = verdict.corrected
        correction = [f"  -> {fixed.subject} {fixed.relation} {fixed.object}"] if fixed else []
        # A relation that the snapshot lacks has no evidence but its sentence.
        said = (
            [f'  "{verdict.candidate["sentence"]}"']
            if verdict.span and verdict.evidence == _NO_CONTEXT
            else []
        )
        table.add_row(Group(fact, *said, *correction), decision, f"{verdict.score:.2f}", verdict.reason)
    console.print()
    console.print(table)

    lines = [""]
    for letter in trip.dead_letters:
        lines.append(f"Dead letter at offset {letter.source.offset} ({letter.cause}): {letter.detail}")
    counts = Counter(verdict.decision for verdict in trip.verdicts)
    way = f"Kafka (topic {trip.topic})" if trip.topic else "files"
    lines += [
        "",
        f"{trip.records} records went through the worker over {way}:",
        f"{counts['accept']} accepted, {counts['reject']} rejected, {counts['abstain']} abstained, "
        f"{len(trip.dead_letters)} dead-lettered.",
        "",
        "To see why:",
        f"  tailsieve explain --snapshot {shlex.quote(snapshot)} Rhodesia isA country",
    ]
    if trip.topic is None:
        lines += [
            "To run it on Kafka, start a broker (`make kafka` in a checkout, with Java 17 and Maven), then:",
            "  tailsieve demo --bootstrap-servers 127.0.0.1:19092",
        ]
    console.print(*lines, sep="\n", soft_wrap=True)
