"""`tailsieve build` and `tailsieve train`: the commands that write a snapshot."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.options import SharedConfigOption, SnapshotOption
from tailsieve.worker.cli.progress import progress_bar
from tailsieve.worker.cli.terminal import echo

if TYPE_CHECKING:
    from tailsieve.knowledge.store import Published

_ROOM_TO_COMPILE = 4 * 10**9
ActivateOption = Annotated[
    bool, typer.Option("--activate", help="Make the new version the one that workers serve.")
]
ReaderOption = Annotated[
    str | None,
    typer.Option(
        metavar="MODEL", help="Add an entailment model for texts: `default`, a Hugging Face id or a folder."
    ),
]


def _announce(store: Path, published: "Published", changes: list[str]) -> None:
    for change in changes:
        echo(change)
    if published.activated:
        echo(f"Snapshot {published.id} is active in {store}.")
    else:
        version = f"{store}@{published.id}"
        echo(f"Snapshot {published.id} is in {store}, but not active. Try it as --snapshot {version}")
        echo(f"To serve it: tailsieve snapshots activate {version}")
    if published.replaced_trained:
        echo("It replaces a trained version. To keep its labels, give them again with --labels.")


def _size(text: str) -> int:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *([MGT])(i?)B?", text.strip(), re.IGNORECASE)
    size = found and float(found[1]) * (1024 if found[3] else 1000) ** (2 + "MGT".index(found[2].upper()))
    if not size or size < 10**9:
        raise TailsieveError(f"--memory-limit {text}: give a size of 1GB or more, such as 4GB or 1500MB.")
    return int(size)


def build(
    out: Annotated[
        Path, typer.Option(metavar="STORE", help="The store to write to. It is created if missing.")
    ],
    starter: Annotated[bool, typer.Option("--starter", help="Add WordNet, GeoNames and CLDR.")] = False,
    graph: Annotated[
        list[Path] | None,
        typer.Option(
            help="Your own graph, trusted: RDF, Wikidata's dump, Neo4j's CSV, triples or a taxonomy."
        ),
    ] = None,
    language: Annotated[str, typer.Option(metavar="TAG", help="The language of the graph's names.")] = "en",
    wordnet: Annotated[Path | None, typer.Option(metavar="DIR", help="WordNet's `dict` folder.")] = None,
    isa: Annotated[list[Path] | None, typer.Option(help="A table of class, entity, count.")] = None,
    attributes: Annotated[
        list[Path] | None, typer.Option(help="A table of entity, attribute, count.")
    ] = None,
    corpus: Annotated[
        list[Path] | None, typer.Option(help="Text, or JSON Lines with `text` and `title`.")
    ] = None,
    seeds: Annotated[
        list[Path] | None, typer.Option(help="A table of subject, relation, object. Noise is fine.")
    ] = None,
    relations: Annotated[
        Path | None, typer.Option(help="A TOML file that declares your own relations.")
    ] = None,
    labels: Annotated[list[Path] | None, typer.Option(help="Labels to train on, as `train` does.")] = None,
    reader: ReaderOption = None,
    memory_limit: Annotated[
        str, typer.Option(metavar="SIZE", help="The most memory to take, such as 4GB.")
    ] = "8GB",
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Mine the corpus on this Dask cluster.")
    ] = None,
    activate: ActivateOption = False,
) -> None:
    """Build a snapshot, with a classifier that needs no labels. Repeat an option for several files."""
    from tailsieve.knowledge.build import Recipe, Resources, build_snapshot
    from tailsieve.knowledge.build.memory import check_recipe, watched
    from tailsieve.knowledge.build.train import build_and_train
    from tailsieve.knowledge.sources.tables import read_labels
    from tailsieve.worker.cli.warming import compiled_beside, warm

    recipe = Recipe(
        starter,
        wordnet,
        isa or (),
        attributes or (),
        corpus or (),
        seeds or (),
        relations,
        graph or (),
        language,
    )
    rows = [row for path in labels or () for row in read_labels(path)]
    resources = Resources(_size(memory_limit), scheduler)
    check_recipe(recipe, resources, has_reader=bool(reader))
    beside = compiled_beside(wanted=starter and resources.memory_limit >= _ROOM_TO_COMPILE)
    with watched(resources), progress_bar() as progress, beside:
        if labels or reader:
            published, changes = build_and_train(
                out,
                recipe,
                rows if labels else None,
                reader=reader,
                activate=activate,
                progress=progress,
                resources=resources,
            )
        else:
            published, changes = (
                build_snapshot(out, recipe, activate=activate, progress=progress, resources=resources),
                [],
            )
    _announce(out, published, changes)
    with progress_bar(wanted=sys.stderr.isatty()) as progress:
        progress.stage("Compiling")
        warm(f"{out}@{published.id}")


def train(
    snapshot: SnapshotOption,
    labels: Annotated[
        list[Path] | None, typer.Option(help="A table of subject, relation, object, label.")
    ] = None,
    reader: ReaderOption = None,
    out: Annotated[Path | None, typer.Option(metavar="STORE", help="Another store to write to.")] = None,
    target_precision: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1.0, help="Accept from the score at which this share of accepted facts hold."
        ),
    ] = None,
    max_false_accepted: Annotated[
        float | None, typer.Option(min=0.001, max=1.0, help="The share of false facts that may be accepted.")
    ] = None,
    max_true_rejected: Annotated[
        float | None, typer.Option(min=0.001, max=1.0, help="The share of true facts that may be rejected.")
    ] = None,
    activate: ActivateOption = False,
    config: SharedConfigOption = None,
) -> None:
    """Write a version with the same knowledge, and with your labels, a reader, or both."""
    from tailsieve.knowledge.build.train import train_snapshot
    from tailsieve.knowledge.learning.classifiers.targets import Targets
    from tailsieve.knowledge.sources.tables import read_labels
    from tailsieve.knowledge.store import locate

    targets = Targets(target_precision, max_false_accepted, max_true_rejected)
    if not labels and (not reader or any(targets)):
        raise TailsieveError("A target needs --labels." if reader else "Give --labels, --reader or both.")
    rows = [row for path in labels for row in read_labels(path)] if labels else None
    store = out or locate(snapshot).store
    with progress_bar() as progress:
        trained = train_snapshot(
            snapshot, rows, store, reader=reader, targets=targets, activate=activate, progress=progress
        )
    _announce(store, *trained)
