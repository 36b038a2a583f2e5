"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """It appears with the first result of a batch, so that a short run does not pay for it."""
    with ExitStack() as stack:

        @cache
        def start() -> Any:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = stack.enter_context(
                Progress(*columns, console=Console(stderr=True), transient=True)
            )
            return bar, bar.add_task("Auditing")

        def show(done: int, total: int) -> None:
            if total > 1:
                bar, task = start()
                bar.update(task, completed=done, total=total)

        yield show
