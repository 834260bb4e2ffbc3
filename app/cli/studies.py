"""What commands do with a study: analyse it under a progress bar, and say if it is damaged."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from app.cli.options import DAMAGED, complain

if TYPE_CHECKING:
    import rich.progress

    from core.analysis import Analysis, Method, Progress
    from core.study import Study


@contextmanager
def analysed(path: Path, *, join: bool) -> Iterator[tuple[Study, Analysis, Method]]:
    """Open a study and finish its analysis. If it is damaged, leaving the block exits with 3."""
    from core.analysis import analyse
    from core.analysis.archive import damage
    from core.methods import load_method
    from core.study import open_study

    study = open_study(path, join=join)
    method = load_method()
    analysis = follow(analyse(study, method), study.name)
    yield study, analysis, method
    if problem := damage(study, analysis):
        complain(f"{study.name}: {problem}")
        raise typer.Exit(DAMAGED)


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
