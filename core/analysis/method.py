"""What a method of analysis provides."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from core.analysis.evidence import Examined
from core.arrays import Array, Mask
from core.labels import Label

if TYPE_CHECKING:
    from core.study import Frame

NEVER_DETECTED = ("tumours", "strictures", "varices", "villous atrophy")
"""Findings for which no method has a class."""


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

    def examine(self, frames: Sequence[Frame]) -> Examined:
        """Fill in the scores, symbols, places and visibility of readable frames.

        A frame's evidence does not depend on the frames beside it.
        """

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        """Which labels each of these consecutive, assessable frames shows, as (frames, labels).

        With ``ordered`` false the frames are unrelated stills. ``sensitivity`` runs from -1
        (fewer events) through 0 (the shipped thresholds) to 1 (more events).
        """
