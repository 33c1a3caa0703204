"""`tailsieve snapshots`: a store's versions."""

import signal
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from tailsieve.schemas.errors import TailsieveError
from tailsieve.worker.cli.options import OptionalSnapshotOption, SharedConfigOption
from tailsieve.worker.cli.terminal import echo, echo_json

snapshots = typer.Typer(
    name="snapshots",
    help="List, verify, activate, copy and prune a store's versions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="markdown",
)
StoreArgument = Annotated[str | None, typer.Argument(help="The store, unless `--snapshot` gives it.")]


@snapshots.command("list")
def list_command(
    store: StoreArgument = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print whole manifests, as JSON Lines.")] = False,
    snapshot: OptionalSnapshotOption = None,
    config: SharedConfigOption = None,
) -> None:
    """Show the versions, newest first. A star marks the active one."""
    from tailsieve.knowledge.store import list_versions

    rows = list_versions(_split(store or snapshot)[0])
    if not as_json:
        echo(f"  {'ID':12}  {'CREATED (UTC)':16}  {'CLASSIFIER':10}  {'SIZE':>10}  SOURCES")
    for row in rows:
        name = f"{'*' if row.active else ' '} {row.id}"
        if as_json:
            echo_json([row])
        elif row.manifest is None:
            echo(f"{name}  {row.problem}")
        else:
            classifier = "trained" if row.manifest.trained else "no labels"
            sources = ", ".join(dict.fromkeys(source.kind for source in row.manifest.sources))
            created = f"{row.manifest.created:%Y-%m-%d %H:%M}"
            echo(f"{name}  {created}  {classifier:10}  {row.size / 1e6:7,.1f} MB  {sources}")


@snapshots.command()
def verify(
    store: StoreArgument = None, snapshot: OptionalSnapshotOption = None, config: SharedConfigOption = None
) -> None:
    """Check every byte of every version, or of STORE@ID alone. Exits 1 if any fails."""
    from tailsieve.knowledge.store import list_versions, locate
    from tailsieve.knowledge.store import verify as verify_version

    folder, wanted = _split(store or snapshot)
    failed = False
    for version_id in [row.id for row in list_versions(folder)] if wanted is None else [wanted]:
        try:
            echo(f"{verify_version(f'{folder}@{version_id}').id}  ok")
        except TailsieveError as error:
            echo(f"{version_id}  {error}", err=True)
            failed = True
    if wanted is None:
        locate(folder)  # The pointer must lead to a version, too.
    if failed:
        raise typer.Exit(1)


@snapshots.command()
def activate(
    version: Annotated[
        list[str] | None, typer.Argument(help="STORE@ID, or STORE ID, or the ID alone with `--snapshot`.")
    ] = None,
    snapshot: OptionalSnapshotOption = None,
    config: SharedConfigOption = None,
) -> None:
    """Check a version and make it the active one. This is also how to roll back."""
    from tailsieve.knowledge.store import activate as activate_version
    from tailsieve.knowledge.store import list_versions

    store, wanted = _split("@".join(version) if version else snapshot)
    if wanted is None and version and snapshot:
        store, wanted = _split(snapshot)[0], "@".join(version)
    if wanted is None:
        raise TailsieveError("Name the version as STORE@ID. `tailsieve snapshots list STORE` shows the ids.")
    previous = next((row for row in list_versions(store) if row.active), None)
    manifest = activate_version(store, wanted)
    if previous is None or previous.id == wanted:
        echo(f"{wanted} is active in {store}.")
        return
    echo(f"{wanted} is active in {store}, in place of {previous.id}.")
    if previous.manifest and previous.manifest.trained and not manifest.trained:
        echo("That replaces a trained classifier with one that had no labels.", err=True)


@snapshots.command()
def copy(
    source: Annotated[str, typer.Argument(help="STORE for its active version, or STORE@ID.")],
    target: Annotated[Path, typer.Argument(help="The store to copy into. It is created if missing.")],
    keep: Annotated[
        int | None, typer.Option(min=0, help="Then prune the target to this many besides the active one.")
    ] = None,
    every: Annotated[
        float | None,
        typer.Option(min=0.1, metavar="SECONDS", help="Keep running, and copy each newly activated version."),
    ] = None,
) -> None:
    """Copy a version into another store, check it, and make it the active one there."""
    from tailsieve.knowledge import store

    def update() -> None:
        echo(f"{store.copy(source, target).id} is active in {target}.")
        if keep is not None:
            store.prune(target, keep=keep)

    if every is None:
        update()
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # A container's first process has no default.
    while True:
        try:
            if store.locate(source).id != store.active_id(target):
                update()
        except (TailsieveError, OSError) as error:
            echo(f"Nothing was copied: {error}", err=True)
        time.sleep(every)


@snapshots.command()
def prune(
    store: StoreArgument = None,
    keep: Annotated[int, typer.Option(min=0, help="How many to keep besides the active one.")] = 2,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be deleted.")] = False,
    snapshot: OptionalSnapshotOption = None,
    config: SharedConfigOption = None,
) -> None:
    """Delete the oldest versions. The active one stays, and running workers are not disturbed."""
    from tailsieve.knowledge.store import prune as prune_versions

    folder, wanted = _split(store or snapshot)
    if wanted is not None:
        raise TailsieveError(f"prune takes a whole store, not one version. Give {folder}, and --keep.")
    deleted = prune_versions(folder, keep=keep, dry_run=dry_run)
    for version_id in deleted:
        echo(f"{'Would delete' if dry_run else 'Deleted'} {version_id}.")
    if not deleted:
        echo("Nothing to delete.")


def _split(ref: str | None) -> tuple[Path, str | None]:
    from tailsieve.knowledge.store.layout import split_ref

    if ref is None:
        raise TailsieveError("Name the store: as an argument, with --snapshot, or in TAILSIEVE_SNAPSHOT.")
    return split_ref(ref)
