"""What the network takes and gives. Training and analysis both hold to this."""

from enum import StrEnum

from core.labels import CONTENTS, Label


class Look(StrEnum):
    """The two networks. The first sees every frame, and the second those that leave a doubt."""

    FIRST = "first"
    SECOND = "second"

    @property
    def file(self) -> str:
        return f"{self}-look.onnx"


SIZE = 224
"""The side of the view that the network looks at."""
MAP_SIZE = 56
"""The side of a worm map. There is one for each of ``WORMS``."""
PATCHES = 14
"""The side of the grid of patches that are scored for everything else."""

FINDINGS = (
    Label.BLEEDING,
    Label.POLYP,
    Label.LESION,
    Label.ANGIOECTASIA,
    Label.EROSION,
    Label.ERYTHEMA,
    Label.LYMPHANGIECTASIA,
    Label.FOREIGN_BODY,
    Label.ULCER,
    Label.NORMAL,
)
"""Channels that one patch can set off. Three mean something other than their name.

``EROSION`` is any mucosal break and ``ULCER`` is whether a break is an ulcer, because hospitals
draw that line differently. ``NORMAL`` is its opposite: any bleeding, polyp or lesion.
"""
CHANNELS = (*FINDINGS, *CONTENTS)
"""The contents are shares of the view, so their patches are averaged."""
VISIBILITY = len(CHANNELS)
"""The last channel: how much of the mucosa can be judged."""

WORM_CELLS = (12, 48)
"""A worm map's score is the mean of this many of its highest logits."""
