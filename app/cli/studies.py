"""What commands do with a study: analyse it under a progress bar."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

    from core.analysis import Analysis, Method, Progress
    from core.progress import OnProgress
    from core.study import Study


def finish_analysis(
    study: Study, method: str | None, model: Path | None
) -> tuple[Analysis, Method]:
    """A study's analysis, resumed or begun if it is not complete, and the method that made it."""
    from core.analysis import analyse
    from core.methods.choice import chosen

    loaded = chosen(method, model).load()
    return follow(analyse(study, loaded), study.name), loaded


def follow(steps: Generator[Progress], title: str) -> Analysis:
    """Run a pass to its end under a progress bar."""
    with closing(steps), progress_bar() as bar:
        step = next(steps)
        task = bar.add_task(title, total=step.total, completed=step.done)
        for step in steps:
            bar.update(task, completed=step.done)
    return step.analysis


def progress_bar() -> rich.progress.Progress:
    """Bars that show only on a terminal, and leave nothing behind."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    with progress_bar() as bar:
        tasks = {}

        def show(task: str, done: int, total: int) -> None:
            if task not in tasks:
                tasks[task] = bar.add_task(task)
            bar.update(tasks[task], completed=done, total=total)

        yield show
