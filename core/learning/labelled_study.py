"""A study with what people have said of its frames, whether in a signed review or a manifest."""

from collections.abc import Callable
from dataclasses import dataclass, field

from core.analysis import Analysis
from core.arrays import Array, Mask
from core.labels import LESIONS, WORMS, Label
from core.methods.model_files import Seen
from core.review import FINDING_TYPES, Landmarks

LABELS = {label.caption: label for label in Label if label.lane in (*LESIONS, *WORMS)}
"""The types of finding that are labels of the model, by their captions."""
OTHER_TYPES = tuple(
    type
    for types in FINDING_TYPES.values()
    for type in types
    if type not in (*LABELS, Label.FOREIGN_BODY.caption)
)
"""The rest of Villus's own list. Nothing that a reader typed is ever learnt as a name."""


@dataclass(frozen=True, eq=False)
class Lesion:
    types: frozenset[str]
    """Of ``LABELS`` and ``OTHER_TYPES``."""
    camera: int
    frames: Array
    """Those that show it best come first."""


@dataclass(frozen=True, eq=False)
class LabelledStudy:
    patient: str
    """Tells patients apart, so that none is on both sides of a test. It is never written."""
    seen: Seen
    """What a model that learns from this study has met."""
    analysis: Callable[[], Analysis]
    """As it is without any unit's learning. It is loaded at each call, since it is large."""
    lesions: tuple[Lesion, ...]
    clear: Mask
    """The (cameras, frames) that are known to show no disease."""
    dismissed: Mask
    """Those of them that a physician rejected."""
    landmarks: Landmarks = field(default_factory=Landmarks)


@dataclass(frozen=True)
class Step:
    """How far a long piece of work has come."""

    task: str
    done: int
    total: int
