"""A progress bar on standard error, shown only at a terminal and only for long jobs."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE = 0.5  # seconds before the bar appears


@contextmanager
def progress(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with each amount of work done."""
    started, done = time.monotonic(), 0.0
    watched = sys.stderr is not None and sys.stderr.isatty()
    show: Callable[[float], None] | None = None

    def advance(amount: float) -> None:
        nonlocal done, show
        done += amount
        if show is None and watched and time.monotonic() - started > PATIENCE:
            show = stack.enter_context(_bar(description, total))
        if show is not None:
            show(done)

    with ExitStack() as stack:
        yield advance


@contextmanager
def _bar(description: str, total: float | None) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda done: bar.update(task, completed=done)
