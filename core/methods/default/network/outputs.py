"""What the networks take and give. Training and analysis both hold to this."""

from dataclasses import dataclass
from enum import StrEnum

from core.labels import CONTENTS, WORMS, Label


class Look(StrEnum):
    """The two networks. The first sees every frame, and the second those that leave a doubt."""

    FIRST = "first"
    SECOND = "second"

    @property
    def file(self) -> str:
        return f"{self}-look.onnx"


SIZE = 224
"""The side of the view that a newly trained network looks at."""
MAP_SIZE = 56
"""The side of a worm map. There is one for each of ``WORMS``."""
PATCHES = 14
"""The side of the grid of patches that are scored for everything else."""
WORM_CELLS = (12, 48)
"""A worm map's score is the mean of this many of its highest logits."""

# A channel is named after the label that it scores, or is one of these.
DISEASE = "disease"
"""Any bleeding, polyp or lesion."""
BREAK = "mucosal_break"
"""An erosion or an ulcer. They share a channel, because hospitals draw that line differently."""
DEEP = "deep_break"
"""Whether a break is an ulcer."""
VISIBILITY = "visibility"
"""How much of the mucosa can be judged."""
OUTSIDE = "outside_body"

LOCAL_CHANNELS: tuple[str, ...] = (
    Label.BLEEDING,
    Label.POLYP,
    Label.LESION,
    Label.ANGIOECTASIA,
    BREAK,
    Label.ERYTHEMA,
    Label.LYMPHANGIECTASIA,
    Label.FOREIGN_BODY,
    DEEP,
    DISEASE,
)
"""The channels that one patch can set off."""
CHANNELS = (*LOCAL_CHANNELS, *CONTENTS, VISIBILITY, OUTSIDE)
"""Those of a newly trained network. The last five are of the whole view: its patches' mean."""
ALARMS = (DISEASE, Label.FOREIGN_BODY, *WORMS)
"""What can make a frame worth a closer look: two channels, and then the worms."""


@dataclass(frozen=True)
class Layout:
    """What a model file declares of its networks."""

    channels: tuple[str, ...]
    size: int
    gate: tuple[float, ...]
    """A frame gets a second look if the first gives any of ``ALARMS`` at least this logit."""
    again: tuple[float, ...] = ()
    """It gets both looks again if together they put it between these heights above the gate."""


FORMAT_1 = Layout(
    (
        *("bleeding", "polyp", "lesion", "angioectasia", BREAK, "erythema", "lymphangiectasia"),
        *("foreign_body", DEEP, DISEASE, "bile", "bubbles", "extraneous", VISIBILITY),
    ),
    size=224,
    gate=(-3.0,) * len(ALARMS),
)
"""Model files of format 1 declare no layout: they all have this one."""
