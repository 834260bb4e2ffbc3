"""What a person found, and what they decided about the machine's suggestions."""

import getpass
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from core.analysis import Sighting
from core.labels import Label

FINDING_TYPES = {
    "Lumen": ("Stenosis", "Dilatation", "Diverticulum", "Previous surgery"),
    "Contents": ("Bleeding", "Hookworm", "Large worm", "Foreign body"),
    "Mucosa": ("Erythema", "Oedema", "Villous atrophy", "Lymphangiectasia"),
    "Flat lesion": ("Angioectasia", "Red spot", "Plaque"),
    "Protruding lesion": ("Polyp", "Nodule", "Tumour", "Varices"),
    "Excavated lesion": ("Aphtha", "Erosion", "Ulcer", "Scar"),
}
"""Common findings under the six CEST headings. Any other may be typed."""

_LABELS = {label.caption.casefold(): label for label in Label}


def now() -> datetime:
    """This moment, in this computer's time zone."""
    return datetime.now(UTC).astimezone()


def default_reader() -> str:
    """The login name, for a reader who has not given their own."""
    try:
        return getpass.getuser()
    except ImportError, KeyError, OSError:  # ImportError: Windows, with no USERNAME
        return "Reader"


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
class Decision:
    """A verdict on one label over the frames that the reader saw, whatever event they are in."""

    label: Label
    start: int
    stop: int
    verdict: Verdict
    author: str
    time: datetime
    relabel: str | None = None
    """The type of finding that the reader saw instead."""
    by_worm: bool = False
    """It follows from verdicts on single worms, so it says nothing of the other worms there."""

    @property
    def id(self) -> str:
        return f"{self.label}-{self.start}"


@dataclass(frozen=True)
class Finding:
    """Something that a person confirmed or captured."""

    start: int
    stop: int
    picture: int
    """The index of the frame that illustrates it."""
    type: str
    author: str
    time: datetime = field(default_factory=now)
    id: str = field(default_factory=new_id)
    bleeding_potential: BleedingPotential | None = None
    note: str = ""
    marks: tuple[Mark, ...] = ()
    suggested: Label | None = None
    """The label of the event that it was confirmed from; none for the reader's own."""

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


@dataclass(frozen=True)
class Worm:
    """The views of one worm, in frame order."""

    sightings: tuple[Sighting, ...]
    verdict: Verdict | None = None
    author: str = ""
    time: datetime | None = None

    @property
    def id(self) -> str:
        first = self.sightings[0]
        return "-".join([first.label, str(first.index), *(f"{edge:.1f}" for edge in first.box)])

    @property
    def label(self) -> Label:
        return self.best.label

    @property
    def best(self) -> Sighting:
        return max(self.sightings, key=lambda sighting: sighting.score)

    @property
    def start(self) -> int:
        return self.sightings[0].index

    @property
    def stop(self) -> int:
        return self.sightings[-1].index + 1
