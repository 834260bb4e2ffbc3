"""How the first release of Villus numbered a study that is numbered differently today.

Reviews of format 1 name frames by those numbers, and are carried over with this.
"""

from collections.abc import Callable
from dataclasses import dataclass

from core.arrays import Array
from core.study.source import Listed

type Point = tuple[float, float]
type Run = Listed | list[Listed]
"""A file of several frames, or files of one frame each."""
GONE = -1
"""In place of the index of a picture that is no longer part of the study."""


@dataclass(frozen=True, eq=False)
class Released:
    fingerprint: str
    """The same as today's, unless the study is now made of other files."""
    indices: Array
    """For each frame index of that release, today's index of the same picture, or ``GONE``."""
    point: Callable[[int, Point], Point]
    """Where a point of that release's frame, given by its index then, lies in today's frame."""
