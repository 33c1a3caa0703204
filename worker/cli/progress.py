"""A progress bar on stderr for long work."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress

from tailsieve.worker.cli.terminal import plain_console
from tailsieve.worker.printable import printable


class Bar:
    """Shows the current stage, and leaves a line for each that is done."""

    def __init__(self, display: progress.Progress) -> None:
        self._display = display
        self._task: progress.Task | None = None

    def stage(self, name: str, total: int | None = None) -> None:
        self.finish()
        self._display.add_task(printable(name), total=total)
        self._task = self._display.tasks[-1]

    def advance(self, steps: int = 1) -> None:
        if self._task:
            self._display.advance(self._task.id, steps)

    def finish(self) -> None:
        if self._task:
            self._display.console.print(f"{self._task.description}: {self._task.elapsed or 0:.0f} s")
            self._display.remove_task(self._task.id)
            self._task = None


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Bar]:
    console = plain_console(stderr=True, quiet=not wanted)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not (wanted and console.is_terminal),
    ) as display:
        bar = Bar(display)
        yield bar
        bar.finish()
