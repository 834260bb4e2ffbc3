"""What a method of analysis provides."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Protocol, runtime_checkable

from core.analysis.camera_marks import CameraMarks
from core.analysis.evidence import Examined
from core.arrays import Array, Mask
from core.labels import Label
from core.study import Frame

type FindMarks = Callable[[Frame, int], CameraMarks]
"""Gives the marks of a frame's camera, in views of a size. The first call decodes some frames."""

NEVER_DETECTED = {
    "tumours": "Tumour",
    "strictures": "Stenosis",
    "varices": "Varices",
    "villous atrophy": "Villous atrophy",
}
"""Findings for which no method has a class, unless a unit teaches it that type of finding."""


class MethodName(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Method(Protocol):
    """Turns frames into evidence, and a study's evidence into lanes. Safe to share by threads."""

    @property
    def name(self) -> MethodName: ...

    @property
    def version(self) -> str:
        """A short digest of the model's files."""

    @property
    def missed(self) -> Mapping[Label, float]:
        """For each disease measured, the share of its held-out frames that were not flagged."""

    def examine(self, frames: Sequence[Frame], marks: FindMarks | None = None) -> Examined:
        """Fill in what the method can tell of readable frames from one camera.

        A frame's evidence does not depend on the frames beside it.
        """

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        """Which labels each of these consecutive, assessable frames shows, as (frames, labels).

        With ``ordered`` false the frames are unrelated stills. ``sensitivity`` runs from -1
        (fewer events) through 0 (the shipped thresholds) to 1 (more events).
        """


@runtime_checkable
class LoadsSlowly(Protocol):
    def load_now(self) -> None:
        """Load what would otherwise be loaded for the first frame. Any thread may call it."""

    def unload(self) -> None:
        """Free that memory, until the next frame."""


@runtime_checkable
class LearnsTypes(Protocol):
    @property
    def learnt_types(self) -> Sequence[str]:
        """The further types of finding that a unit has taught it."""
