"""`tailsieve patterns`, `extract` and `compare-patterns`: what CEPRA learnt, and its uses."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.options import JsonOption, SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import echo_json, print_table

if TYPE_CHECKING:
    from tailsieve.knowledge.evidence.sentence.mentions import MentionReader
    from tailsieve.knowledge.store import Snapshot

CorpusOption = Annotated[list[Path], typer.Option(help="Text, or JSON Lines with `text` and `title`.")]


def _readers(snapshot: "Snapshot", names: list[str] | None) -> list["MentionReader"]:
    from tailsieve.knowledge.evidence.sentence.mentions import open_readers
    from tailsieve.knowledge.tables.learned import read_catalogue

    readers = open_readers(snapshot)
    if not names:
        return [readers[name] for name in sorted(readers)]
    senses = list(map(read_catalogue(snapshot).senses, names))
    if not all(isinstance(found, list) for found in senses):
        raise TailsieveError(
            f"The snapshot's binary relations are {', '.join(sorted(readers))}. Name one of them."
        )
    return [readers[sense.relation.name] for found in senses if isinstance(found, list) for sense in found]


def patterns(
    snapshot: SnapshotOption,
    relation: Annotated[
        str | None, typer.Argument(help="Leave it out for a summary of every relation.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most patterns, and seeds, to show.")] = 20,
    as_json: JsonOption = False,
    config: SharedConfigOption = None,
) -> None:
    """List a relation's patterns with their scores, and its most doubtful seeds."""
    from tailsieve.knowledge.store import Snapshot

    every = [reader.learned for reader in _readers(Snapshot.open(snapshot), [relation] if relation else None)]
    if as_json:
        for learned in every:
            found = [
                {**msgspec.structs.asdict(scored), "pattern": scored.text}
                for scored in learned.patterns[:limit]
            ]
            shown = {
                "relation": learned.relation.name,
                "seeds": learned.seeds,
                "patterns": found,
                "doubtful": learned.doubtful[:limit],
            }
            echo_json([shown])
    elif relation is None:
        counts = ("given", "borne_out", "spoken_against")
        rows: list[list[object]] = [
            [each.relation.name, len(each.patterns), *(each.seeds.get(count, 0) for count in counts)]
            for each in every
        ]
        print_table("Relations", ["Name", "Patterns", "Seeds", "Borne out", "Spoken against"], rows)
    for learned in every if relation and not as_json else ():
        print_table(
            f"Patterns of {learned.relation.name}",
            ["Pattern", "f", "ETA", "J", "Confidence", "Seeds"],
            [
                [each.text, each.score, each.eta, each.consistency, each.confidence, each.support]
                for each in learned.patterns[:limit]
            ],
        )
        doubtful = [list(msgspec.structs.astuple(seed)) for seed in learned.doubtful[:limit]]
        print_table("Doubtful seeds", ["Subject", "Object", "The corpus says", "Matches"], doubtful)


def extract(
    snapshot: SnapshotOption,
    corpus: CorpusOption,
    relation: Annotated[list[str] | None, typer.Option(help="Extract only this. Repeat for more.")] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="Leave out weaker patterns.")] = 0.5,
    config: SharedConfigOption = None,
) -> None:
    """Apply the snapshot's patterns to text, and print candidates as JSON Lines for `judge` or a topic."""
    from tailsieve.knowledge.learning.cepra.extraction import Extractor
    from tailsieve.knowledge.sources.corpus import read_documents, shards_of
    from tailsieve.knowledge.store import Snapshot
    from tailsieve.knowledge.tables.terms import read_tables

    opened = Snapshot.open(snapshot)
    readers = [reader for reader in _readers(opened, relation) if reader.learned.patterns]
    if not readers:
        raise TailsieveError("The snapshot has no pattern to apply. Build it with --corpus and --seeds.")
    extractor = Extractor(read_tables(opened), readers, min_confidence)
    with progress_bar() as progress:
        progress.stage("Extracting")
        for shard in shards_of(chain.from_iterable(map(read_documents, corpus))):
            echo_json(extractor.candidates(shard))
            progress.advance()


def compare_patterns(
    snapshot: SnapshotOption,
    corpus: CorpusOption,
    seeds: Annotated[list[Path], typer.Option(help="A table of subject, relation, object.")],
    relation: Annotated[list[str] | None, typer.Option(help="Compare only on this. Repeat for more.")] = None,
    as_json: JsonOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Compare CEPRA with FE, CE and Espresso on held-out seeds, as up to half of the rest are corrupted."""
    from tailsieve.knowledge.evaluation.estimators import compare_on_corpus
    from tailsieve.knowledge.store import Snapshot

    opened = Snapshot.open(snapshot)
    with progress_bar() as progress:
        results = compare_on_corpus(opened, _readers(opened, relation), seeds, corpus, progress)
    if as_json:
        echo_json([{name: [each._asdict() for each in found] for name, found in results.items()}])
    for name, found in () if as_json else results.items():
        print_table(name, ["Method", "Corrupted", "Patterns", "Precision", "Recall"], list(map(list, found)))
