"""What a person found, and what they decided about the machine's suggestions."""

import secrets
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

from core.labels import Label
from core.review.questions import FactQuestion, questions_for, usual_name
from core.review.readers import Entered, Refused
from core.review.stretches import Stretch, Stretches, in_order

FINDING_TYPES = {
    "Lumen": ("Stenosis", "Dilatation", "Diverticulum", "Previous surgery"),
    "Contents": ("Bleeding", "Hookworm", "Large worm", "Foreign body"),
    "Mucosa": ("Erythema", "Oedema", "Villous atrophy", "Lymphangiectasia"),
    "Flat lesion": ("Angioectasia", "Red spot", "Plaque"),
    "Protruding lesion": ("Polyp", "Nodule", "Tumour", "Varices"),
    "Excavated lesion": ("Aphtha", "Erosion", "Ulcer", "Scar"),
}
"""Common findings under the six CEST headings. Any other may be typed."""

UNNAMED = "Finding"
"""What a finding is called until someone gives it a type."""

_LABELS = {label.caption.casefold(): label for label in Label}


def is_unnamed(type: str) -> bool:
    return type.strip().casefold() in ("", UNNAMED.casefold())


def new_id() -> str:
    return secrets.token_hex(8)


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    DEFERRED = "deferred"
    """Left for the physician."""


class BleedingPotential(StrEnum):
    """Saurin's grades: none, uncertain and high."""

    P0 = "P0"
    P1 = "P1"
    P2 = "P2"


class Shape(StrEnum):
    ARROW = "arrow"
    CIRCLE = "circle"


@dataclass(frozen=True)
class Mark:
    """An arrow from start to end, or a circle about start through end, in the frame's pixels."""

    shape: Shape
    start: tuple[float, float]
    end: tuple[float, float]


@dataclass(frozen=True)
class Picture:
    """A frame that illustrates a finding."""

    index: int
    camera: int = 0
    marks: tuple[Mark, ...] = ()

    def lies_in(self, stretches: Stretches) -> bool:
        return any(s.camera == self.camera and s.start <= self.index < s.stop for s in stretches)


@dataclass(frozen=True)
class Judgement(Entered):
    """What a person said of some frames."""

    stretches: Stretches
    """In frame order."""
    id: str = field(default_factory=new_id, kw_only=True)

    def __post_init__(self) -> None:
        if not self.stretches:
            raise ValueError("a judgement needs frames")

    @cached_property
    def start(self) -> int:
        return min(each.start for each in self.stretches)

    @cached_property
    def stop(self) -> int:
        return max(each.stop for each in self.stretches)

    @property
    def suggested(self) -> Label | None:
        """The label of the event that it came from; none for the reader's own finding."""
        return next((each.label for each in self.stretches if each.label), None)


@dataclass(frozen=True)
class Decision(Judgement):
    """Frames that a reader rejected, or left for the physician. Confirming makes a finding."""

    verdict: Verdict
    kind: Label | None = None
    """The kind of lesion that the machine had named."""


@dataclass(frozen=True)
class Grouping(Judgement):
    """Sightings that a reader says are one event, having split or merged the machine's."""

    kind: Label | None = None


@dataclass(frozen=True)
class Finding(Judgement):
    """One lesion or one worm that a person confirmed or captured."""

    type: str
    pictures: tuple[Picture, ...]
    """The first one stands for the finding, and gives its place."""
    bleeding_potential: BleedingPotential | None = None
    note: str = ""
    facts: tuple[tuple[str, str], ...] = ()
    """Pairs of a question's name and its answer. See ``questions_for``."""
    referred: bool = False
    """The pre-reader asks the physician to look at this one."""
    merged: tuple[str, ...] = ()
    """The ids of the findings that were merged into this one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.pictures:
            raise ValueError("a finding needs a picture")

    @classmethod
    def captured(cls, type: str, picture: Picture, frames: tuple[int, int] | None = None) -> Self:
        """The reader's own finding, on one frame or on a range that holds it."""
        start, stop = frames or (picture.index, picture.index + 1)
        return cls(
            (Stretch(start, stop, picture.index, 0, camera=picture.camera),), type, (picture,)
        )

    @property
    def picture(self) -> int:
        """The index of the first picture's frame."""
        return self.pictures[0].index

    @property
    def camera(self) -> int:
        return self.pictures[0].camera

    @property
    def marks(self) -> tuple[Mark, ...]:
        """Those on the first picture."""
        return self.pictures[0].marks

    @property
    def label(self) -> Label | None:
        """The label that its type names, if any."""
        return _LABELS.get(self.type.strip().casefold())

    @property
    def heading(self) -> str | None:
        """Its CEST heading, where its type is a heading or is listed under one."""
        for heading, types in FINDING_TYPES.items():
            if self.type.strip().capitalize() in (heading, *types):
                return heading
        return None

    def answer(self, question: FactQuestion) -> str | None:
        return dict(self.facts).get(question.name)

    def with_answer(self, question: FactQuestion, answer: str | None) -> Self:
        """Give a fact, or take it back with None. Facts stay in the order of their questions."""
        facts = dict.fromkeys(each.name for each in questions_for(self.type))
        facts |= dict(self.facts) | {question.name: answer}
        return replace(self, facts=tuple((name, said) for name, said in facts.items() if said))

    def retyped(self, type: str) -> Self:
        """Give it another type. Facts that are not asked of that type go."""
        asked = {each.name for each in questions_for(type)}
        same = usual_name(type) == usual_name(self.type)
        return replace(self, type=type, facts=tuple(f for f in self.facts if same or f[0] in asked))

    def with_picture(self, picture: Picture, *, first: bool = False) -> Self:
        """Add a picture, or replace the one of its frame. That frame joins the finding."""
        pictures = {(each.index, each.camera): each for each in self.pictures}
        place = picture.index, picture.camera
        pictures = ({place: picture} if first else {}) | pictures | {place: picture}
        stretches = self.stretches
        if not picture.lies_in(stretches):
            stretches = in_order(stretches + self.captured(self.type, picture).stretches)
        return replace(self, stretches=stretches, pictures=tuple(pictures.values()))

    def without_picture(self, picture: Picture) -> Self:
        """Drop a picture. A frame that was in the finding only for its sake goes with it."""
        place = picture.index, picture.camera
        pictures = tuple(each for each in self.pictures if (each.index, each.camera) != place)
        if not pictures:
            raise Refused("A finding needs one picture. Add another first, or delete the finding.")
        [own] = self.captured(self.type, picture).stretches
        stretches = tuple(each for each in self.stretches if each != own)
        return replace(self, stretches=stretches or self.stretches, pictures=pictures)
