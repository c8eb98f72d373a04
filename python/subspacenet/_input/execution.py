"""Turns n_jobs and verbose into the engine's settings for one call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .. import _engine
from .parameters import integer


def thread_count(n_jobs: int | None) -> int:
    """None and -1 mean every core that the process may use, -2 all but one, and so on."""
    jobs = -1 if n_jobs is None else integer("n_jobs", n_jobs, least=-(2**31))
    if jobs == 0:
        raise ValueError("n_jobs must not be 0. Use None for every core.")
    return jobs if jobs > 0 else max(1, _engine.default_threads() + 1 + jobs)


@contextmanager
def progress_bar(title: str, shown: bool) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the finished share of the work."""
    if not shown:
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    # A terminal clears each bar as it ends, and a log keeps it.
    with Progress(console=console, redirect_stdout=False, transient=console.is_terminal) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)
        bar.update(task, completed=1)


@contextmanager
def running(title: str, n_jobs: int | None, verbose: bool) -> Iterator[_engine.Run]:
    with progress_bar(title, verbose) as report:
        yield _engine.Run(thread_count(n_jobs), report)
