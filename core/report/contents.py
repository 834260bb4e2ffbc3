"""What a report says. Written as JSON, this is the review export, and its docstrings the schema."""

from datetime import date, datetime
from itertools import groupby
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict

from core.analysis import MethodName, ReadingMode
from core.labels import Label
from core.review import BleedingPotential, Cecdai, Landmark, Lewis, Mark, Patient, Role, Verdict

SHAREABLE = "shareable"
Own = Annotated[str, SHAREABLE]
"""Text that Villus wrote itself. An anonymous copy loses all other text, and every date."""


class _Part(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        use_attribute_docstrings=True,
        json_schema_serialization_defaults_required=True,
    )


class Moment(_Part):
    """One frame of the study."""

    frame: int
    """Its number, from 1."""
    file: str | None
    """The name of the file that it came from; null in an anonymous export."""
    time_s: float | None
    """Study time, 0 at frame 1; null where unknown."""
    time: Annotated[str | None, SHAREABLE]
    """The study's clock, as the report prints it; ``~`` marks a time between two readings."""
    position: Own
    """Where the landmarks place it, in words; empty where they do not."""
    tertile: int | None
    transit_index: float | None
    """The share of small-bowel transit time that had passed; null unless the caecum was reached."""
    camera: int | None = None
    """1 or 2; null in a study of one camera."""

    @property
    def index(self) -> int:
        return self.frame - 1

    @property
    def camera_index(self) -> int:
        return (self.camera or 1) - 1


class ReportedPicture(Moment):
    """A frame that the report shows."""

    name: Own
    """The name of its still, clip and DICOM file, without the suffix."""
    caption: Own
    withheld: bool = False
    """An anonymous export leaves it out, because it might show a face or lettering."""
    marks: tuple[Mark, ...] = ()
    """The reader's arrows and circles, in the frame's own pixels."""
    outlines: tuple[tuple[tuple[float, float], ...], ...] = ()
    """Around worms: the confirmed ones in a finding, the candidates in a suggestion."""
    place: tuple[float, float] | None = None
    """In a suggestion, where the score comes from."""
    label: Label | None = None


class ReportedWorm(Moment):
    """One of the worms that make up the hookworm finding, at its best frame."""

    first_frame: int
    last_frame: int
    note: str


class Hookworms(_Part):
    """Counts are estimates: a worm that leaves the view and returns is counted again."""

    worms: int
    by_tertile: tuple[int, int, int] | None
    """Null where the tertiles are unknown. Worms outside the small bowel are in no tertile."""
    most_in_one_frame: int
    events: tuple[ReportedWorm, ...]


class ReportedFinding(_Part):
    """Something that a person confirmed or captured. All hookworm events are one finding."""

    number: int
    type: str
    heading: Annotated[str | None, SHAREABLE]
    """Its CEST heading."""
    first: Moment
    last: Moment
    pictures: tuple[ReportedPicture, ...]
    """Those that the reader kept; for hookworm, the best few."""
    bleeding_potential: BleedingPotential | None
    note: str
    author: str
    confirmed: datetime | None
    hookworms: Hookworms | None = None
    sightings: tuple[tuple[int, int], ...] = ()
    """The first and last frame of each run of frames that shows it."""
    facts: dict[str, str] = {}
    """Its size, number, extent and the like, by the name of each question."""

    @property
    def description(self) -> str:
        return ", ".join(self.facts.values())


class ReportedOverruling(_Part):
    """Something that one reader entered, and another then changed or removed."""

    subject: str
    said: str
    """What ``author`` entered, in words."""
    author: str
    outcome: str
    """What ``by`` made of it."""
    by: str


class Suggestion(_Part):
    """An event that the machine flagged and no person has judged. Only a pre-read has any."""

    type: Own
    first_frame: int
    last_frame: int
    confidence: float
    picture: ReportedPicture


class ReportedDecision(_Part):
    """A person's verdict on frames that the machine flagged."""

    label: Label
    first_frame: int
    last_frame: int
    verdict: Verdict
    author: str
    time: datetime | None


class ReportedJourney(_Part):
    """The capsule's transit. Whatever needs a missing landmark or an unknown time is null."""

    caecum_reached: bool | None
    """Null where the reader has not said."""
    landmarks: dict[Landmark, ReportedPicture]
    gastric_s: float | None
    small_bowel_s: float | None
    approximate: bool
    """The times were worked out between clock readings."""
    tertiles: tuple[tuple[Moment, Moment], ...] | None
    """The first and last frame of each."""


class Route(_Part):
    """The way in for an enteroscopy to the small-bowel finding that the reader picked."""

    finding: int
    transit_index: float
    route: Literal["oral", "anal", "either"]


class Scoring(_Part):
    """A form that was not filled in is null, never 0."""

    cleanliness: tuple[int | None, int | None, int | None]
    """SB-CLEAR by tertile, as the reader confirmed it."""
    adequately_clean: bool | None
    lewis: int | None
    lewis_form: Lewis | None
    cecdai: int | None
    cecdai_form: Cecdai | None
    out_of_date: Annotated[tuple[str, ...], SHAREABLE] = ()
    """Scores entered before their findings last changed. If it is signed, they were upheld."""


class ReportedCoverage(_Part):
    """What the read covered. Frames are counted over all readers together."""

    mode: ReadingMode
    seen: int
    skimmed: int
    """On screen only at more than 20 views a second."""
    unseen: int
    """Readable, but never on screen."""
    unreadable: int
    unanalysed: int
    not_assessable: int
    small_bowel_seen: float | None
    """The share of its frames, 0 to 1; null where the landmarks do not bound it."""
    events: int
    confirmed: int
    rejected: int
    undecided: int
    """Includes those left for the physician."""


class Model(_Part):
    method: MethodName
    version: Own
    """A digest of the model's files."""
    sensitivity: float
    """From -1 (fewer events) to 1 (more); 0 is the shipped setting."""
    caveat: Own
    shipped: bool = True
    """False for a model that came from ``villus learn`` or ``villus train``."""


class ReportedStudy(_Part):
    name: str | None
    fingerprint: str | None
    """A digest of the study's content."""
    date: date | None
    accession: str
    frames: int
    duration_s: float | None
    time_source: Own
    synthetic: bool
    """Drawn by a program; there is no patient."""
    excerpts: bool
    cut_short: bool
    cameras: int = 1
    uid: str = ""
    """The DICOM Study Instance UID that the hospital or the study's files gave it, if any."""


class Text(_Part):
    """What people typed. Empty means not filled in, or left out of an anonymous export."""

    hospital: str
    indication: str
    capsule: str
    preparation: str
    complications: str
    conclusion: str
    recommendation: str
    pre_reader: str
    physician: str


class FollowUp(_Part):
    """The comparison with the patient's earlier study."""

    studied: date | None = None
    """The date of that study."""
    changes: tuple[str, ...] = ()
    problem: str = ""
    """Why the two could not be compared."""


class ReportedSignature(_Part):
    version: int
    signer: str
    time: datetime
    acknowledgement: str
    reason: str = ""
    """Why the version before it was amended."""


class Contents(_Part):
    """A review of one capsule endoscopy study."""

    format: Literal[1] = 1
    villus_version: Own
    state: Literal["pre_read", "draft", "signed"]
    """``pre_read``: no person has read the study. ``signed``: the last signature covers this."""
    anonymous: bool
    version: int
    """Of the report: the signed one, or else the one that signing would make."""
    signatures: tuple[ReportedSignature, ...]
    patient: Patient
    study: ReportedStudy
    text: Text
    draft_conclusion: str
    """Put together from the rest. The report prints it unless a conclusion was typed."""
    journey: ReportedJourney
    route: Route | None
    scores: Scoring
    findings: tuple[ReportedFinding, ...]
    """The gravest first, with those of one type together."""
    suggestions: tuple[Suggestion, ...]
    decisions: tuple[ReportedDecision, ...]
    reading: ReportedCoverage
    model: Model | None
    overruled: tuple[ReportedOverruling, ...] = ()
    follow_up: FollowUp | None = None
    blind_read: Role | None = None
    """The reader's role, if this is a second reader's or a trainee's own read and no report."""

    @property
    def conclusion(self) -> str:
        return self.text.conclusion or self.draft_conclusion

    @property
    def groups(self) -> list[list[ReportedFinding]]:
        """The findings of each type."""
        return [list(alike) for _, alike in groupby(self.findings, lambda f: f.type.casefold())]

    @property
    def subjects(self) -> list[ReportedPicture]:
        """The pictures of the findings, or of a pre-read's suggestions."""
        found = [picture for finding in self.findings for picture in finding.pictures]
        return [*found, *(suggestion.picture for suggestion in self.suggestions)]

    @property
    def pictures(self) -> list[ReportedPicture]:
        return [*self.subjects, *self.journey.landmarks.values()]
