"""How long work tells its caller how far it has got."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_limits

from core.cores import usable_cores

OnProgress = Callable[[str, int, int], None]
"""Told what is being done, how many steps of it are finished, and how many there are."""


def quietly(task: str, done: int, total: int) -> None:
    """The `OnProgress` of a caller that shows none."""


def each[Step, Result](
    work: Callable[[Step], Result], steps: Sequence[Step], task: str, on_progress: OnProgress
) -> Iterator[Result]:
    """Do the steps on all cores, and give their results in order."""
    on_progress(task, 0, len(steps))
    with threadpool_limits(1), ThreadPoolExecutor(usable_cores()) as pool:
        for done, result in enumerate(pool.map(work, steps), start=1):
            on_progress(task, done, len(steps))
            yield result
