"""What a frame can show, and how each label is named and coloured."""

from collections.abc import Iterable
from enum import StrEnum


class Label(StrEnum):
    """A label's value is its CSV column. Arrays of per-label values follow this order."""

    HOOKWORM = "hookworm"
    LARGE_WORM = "large_worm"
    BLEEDING = "bleeding"
    POLYP = "polyp"
    LESION = "lesion"
    BILE = "bile"
    BUBBLES = "bubbles"
    EXTRANEOUS = "extraneous"
    NORMAL = "normal"
    ANGIOECTASIA = "angioectasia"
    EROSION = "erosion"
    ERYTHEMA = "erythema"
    ULCER = "ulcer"
    LYMPHANGIECTASIA = "lymphangiectasia"
    FOREIGN_BODY = "foreign_body"

    @property
    def column(self) -> int:
        """This label's place in an array of per-label values."""
        return _COLUMNS[self]

    @property
    def caption(self) -> str:
        """The clinic's word for this label."""
        return _CAPTIONS.get(self) or self.replace("_", " ").capitalize()

    @property
    def lane(self) -> Label:
        """The timeline lane that shows this label: its own, or that of its parent label."""
        if self in LESION_KINDS:
            return Label.LESION
        return Label.EXTRANEOUS if self is Label.FOREIGN_BODY else self

    @property
    def gravity(self) -> int:
        """How urgently a reader should see this label: 0 for no disease, and at most 5."""
        return _GRAVITY.get(self, 0)

    @property
    def colour(self) -> str:
        """The colour of this label's lane, as ``#rrggbb``."""
        return _COLOURS[self.lane]


LESION_KINDS = (
    Label.ANGIOECTASIA,
    Label.EROSION,
    Label.ERYTHEMA,
    Label.ULCER,
    Label.LYMPHANGIECTASIA,
)
WORMS = (Label.HOOKWORM, Label.LARGE_WORM)
LESIONS = (Label.BLEEDING, Label.POLYP, Label.LESION)
"""The diseases of the gut itself."""
DISEASES = (*WORMS, *LESIONS)
"""The lanes that raise events. A frame that shows one of them is never ``normal``."""
CONTENTS = (Label.BILE, Label.BUBBLES, Label.EXTRANEOUS)
"""The lanes that say what hides the mucosa. They raise no events."""
LANES = (*DISEASES, *CONTENTS, Label.NORMAL)

_COLUMNS = {label: column for column, label in enumerate(Label)}


def columns(labels: Iterable[Label]) -> list[int]:
    """Where these labels lie in an array of per-label values."""
    return [label.column for label in labels]


# From the Okabe-Ito palette, which colour-blind readers can tell apart.
_COLOURS = {
    Label.HOOKWORM: "#56b4e9",
    Label.LARGE_WORM: "#0072b2",
    Label.BLEEDING: "#d55e00",
    Label.POLYP: "#cc79a7",
    Label.LESION: "#e69f00",
    Label.BILE: "#f0e442",
    Label.BUBBLES: "#b8c4cc",
    Label.EXTRANEOUS: "#8c7a5b",
    Label.NORMAL: "#009e73",
}
# The machine cannot know that a frame is normal.
_CAPTIONS = {Label.EXTRANEOUS: "Debris", Label.NORMAL: "Nothing flagged"}
_GRAVITY = {
    Label.BLEEDING: 5,
    Label.ULCER: 4,
    Label.ANGIOECTASIA: 4,
    Label.POLYP: 4,
    Label.HOOKWORM: 3,
    Label.LARGE_WORM: 3,
    Label.LESION: 3,
    Label.EROSION: 2,
    Label.ERYTHEMA: 1,
    Label.LYMPHANGIECTASIA: 1,
}
