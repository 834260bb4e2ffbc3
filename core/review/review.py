"""What one reader sees of a study's journal, as one value that is never changed in place."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from math import nan
from operator import attrgetter
from typing import Any, Self

from core.analysis import ReadingMode
from core.arrays import Array
from core.review.coverage import Coverage, viewed_frames
from core.review.details import Details, Letterhead, Patient
from core.review.findings import Decision, Finding, Grouping, Picture
from core.review.journal import Journal
from core.review.landmarks import Landmark, Landmarks, Transit
from core.review.readers import Entered, Reader, Refused, Role, now
from core.review.scores import Scores
from core.review.signatures import Amendment, HandOver, Signature
from core.spans import union
from core.study import Clock, PixelBox, Timing

LISTS = {
    "findings": attrgetter("start", "id"),
    "decisions": attrgetter("start", "id"),
    "groupings": attrgetter("start", "id"),
    "coverage": attrgetter("id"),
    "hand_overs": attrgetter("id"),
    "signatures": attrgetter("version", "id"),
    "amendments": attrgetter("id"),
}
"""The fields of a review that hold many items, and the order in which each keeps them."""


@dataclass(frozen=True)
class Review:
    """What a study's entries add up to: findings, landmarks, details and signatures.

    An edit is a function from one review to the next, whose differences become entries. Plain
    fields are edited with ``dataclasses.replace``, and lists by the functions for them.
    """

    patient: Patient = field(default_factory=Patient)
    details: Details = field(default_factory=Details)
    letterhead: Letterhead = field(default_factory=Letterhead)
    scores: Scores = field(default_factory=Scores)
    timing: Timing = field(default_factory=Timing)
    excerpts: bool = False
    """The study is not a whole recording."""
    drawn_fields: tuple[PixelBox, ...] = ()
    """Each camera's field of view, where a reader has corrected the one that was found."""
    landmarks: Landmarks = field(default_factory=Landmarks)
    findings: tuple[Finding, ...] = ()
    decisions: tuple[Decision, ...] = ()
    groupings: tuple[Grouping, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    mode: ReadingMode = ReadingMode.ALL
    sensitivity: float = 0.0
    position: int = 0
    """The frame at which this reader left the study."""
    urgent: bool = False
    retained: bool | None = None
    """Whether the capsule was still in the small bowel after two weeks; None if nobody has said."""
    hand_overs: tuple[HandOver, ...] = ()
    signatures: tuple[Signature, ...] = ()
    amendments: tuple[Amendment, ...] = ()
    signature: Signature | None = None
    """The signature under which the review is read-only; none before signing or while amending."""

    reader: Reader = field(default=Reader(""), compare=False)
    """Who is reading, and so whose name goes on an edit."""
    journal: Journal = field(default_factory=Journal, compare=False, repr=False)
    settled: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """Subjects that an edit enters even though their value stays, which ends their conflict."""

    def with_items(self, name: str, items: Iterable[Any]) -> Self:
        """Replace one of the ``LISTS``. Of items with one id, the last stays."""
        unique = {item.id: item for item in items}
        changes: dict[str, Any] = {name: tuple(sorted(unique.values(), key=LISTS[name]))}
        return replace(self, **changes)

    def stamped[Item: Entered](self, item: Item) -> Item:
        """An item as entered by this reader, now."""
        return replace(item, author=self.reader.name, role=self.reader.role, time=now())

    def finding(self, id: str) -> Finding:
        found = next((each for each in self.findings if each.id == id), None)
        if found is None:
            raise Refused("That finding has been removed or merged. Choose another.")
        return found

    def findings_holding(self, picture: Picture) -> list[Finding]:
        """The findings whose frames include this one, in its camera."""
        return [each for each in self.findings if picture.lies_in(each.stretches)]

    def with_finding(self, finding: Finding) -> Self:
        """Add a finding, or replace the one with its id."""
        return self.with_items("findings", [*self.findings, self.stamped(finding)])

    def with_landmark(self, landmark: Landmark, index: int | None) -> Self:
        return replace(self, landmarks=self.landmarks.moved(landmark, index))

    def with_viewed(
        self, indices: Iterable[int] = (), *, skimmed: bool = False, seconds: float = 0
    ) -> Self:
        """Add to the frames that this reader has had on screen, and to their reading time."""
        spans = union((int(index), int(index) + 1) for index in indices)
        own = self.coverage_of(self.reader)
        added = Coverage(self.reader, () if skimmed else spans, spans if skimmed else (), seconds)
        more = own.plus([added])
        return self if more == own else self.with_items("coverage", [*self.coverage, more])

    def coverage_of(self, reader: Reader) -> Coverage:
        return next((each for each in self.coverage if each.reader == reader), Coverage(reader))

    def viewed(self, frame_count: int, reader: Reader | None = None) -> Array:
        """A ``Viewed`` value for each frame: for one reader, or for all together."""
        chosen = (each for each in self.coverage if reader in (None, each.reader))
        return viewed_frames(chosen, frame_count)

    def transit(self, clock: Clock) -> Transit:
        timing = self.timing
        counted = not timing.readings and (timing.rate or timing.capsule or timing.file_timestamps)
        # Counting frames says nothing of the time that was cut out between excerpts.
        if self.excerpts and counted:
            clock = replace(clock, seconds=clock.seconds * nan)
        return Transit(self.landmarks, clock)

    @property
    def pictures(self) -> set[int]:
        """The frames whose pictures the record keeps."""
        indices = [picture.index for each in self.findings for picture in each.pictures]
        return set(map(int, [*indices, *self.landmarks.marked.values()]))

    @property
    def study_uid(self) -> str:
        """The order's DICOM study, for as long as the patient and accession are the order's."""
        order, typed = self.details.order, (self.patient.id, self.details.accession)
        return order.study_uid if order and (order.patient_id, order.accession) == typed else ""

    @property
    def pre_read(self) -> bool:
        """Whether a pre-reader has handed the study over."""
        return any(each.role is Role.PRE_READER for each in self.hand_overs)

    @property
    def finished(self) -> bool:
        """Whether this reader has handed over, or has finished their blind read."""
        return any(each.reader == self.reader for each in self.hand_overs)

    @property
    def unchecked(self) -> tuple[Finding, ...]:
        """The pre-readers' findings that no physician has yet confirmed or edited."""
        return tuple(each for each in self.findings if each.role is Role.PRE_READER)

    def handed_over(self, note: str = "") -> Self:
        """Finish this reader's read. A pre-reader's name goes on the report."""
        if self.reader.role is Role.PHYSICIAN:
            raise Refused("A physician finishes by signing. To hand over, read as a pre-reader.")
        hand_over = self.stamped(HandOver(note.strip()))
        review = self.with_items("hand_overs", [*self.hand_overs, hand_over])
        if self.reader.role.blind:
            return review
        names = ", ".join(each.author for each in review.hand_overs if each.author)
        return replace(review, details=replace(self.details, pre_reader=names))

    def taken_back(self) -> Self:
        """Withdraw this pre-reader's hand-over."""
        return self.with_items(
            "hand_overs", (h for h in self.hand_overs if h.reader != self.reader)
        )

    @property
    def latest_signatures(self) -> tuple[Signature, ...]:
        """Those that no later version supersedes: two, if two computers each signed."""
        superseded = {each for signature in self.signatures for each in signature.follows}
        return tuple(each for each in self.signatures if each.id not in superseded)

    @property
    def open_amendments(self) -> tuple[Amendment, ...]:
        latest = {each.id for each in self.latest_signatures}
        return tuple(each for each in self.amendments if latest.intersection(each.amends))

    @property
    def amending(self) -> str:
        """Why a next version is being written; empty if none is."""
        if self.signature or not self.signatures:
            return ""
        if amendments := self.open_amendments:
            return "; ".join(dict.fromkeys(each.reason for each in amendments))
        if len(self.latest_signatures) > 1:
            return "It was signed separately on two computers"
        return "Entries were made that the signed version does not hold"

    @property
    def next_version(self) -> int:
        return 1 + max((each.version for each in self.signatures), default=0)

    @property
    def locked(self) -> str:
        """Why this reader cannot edit; empty if they can."""
        if self.signature:
            return "This study is signed. To change it, a physician must amend it."
        if self.reader.role.blind and self.finished:
            return "Your read is finished, so it can no longer be changed."
        return ""

    def amended(self, reason: str) -> Self:
        """Open a signed review for its next version."""
        if self.reader.role is not Role.PHYSICIAN:
            raise Refused("Only a physician can amend a signed report. Change reader first.")
        if not self.signatures:
            raise Refused("This study is not signed, so there is nothing to amend.")
        if not reason.strip():
            raise Refused("An amendment needs a reason. Type one.")
        latest = tuple(each.id for each in self.latest_signatures)
        amendment = self.stamped(Amendment(reason.strip(), latest))
        return replace(self, signature=None).with_items("amendments", [*self.amendments, amendment])

    def signed(self, signer: str, acknowledgement: str = "") -> Self:
        """The review as it will be once signed, to print from. ``Record.sign`` then enters it."""
        if self.reader.role is not Role.PHYSICIAN:
            raise Refused("Only a physician can sign. Change reader first.")
        if self.signature:
            raise Refused("This study is signed already. Amend it to make a next version.")
        if not (signer := signer.strip()):
            raise Refused("A report cannot be signed without a name. Type the physician’s.")
        follows = tuple(each.id for each in self.latest_signatures)
        signature = Signature(
            self.next_version, signer, now(), acknowledgement, self.amending, follows=follows
        )
        named = replace(self, details=replace(self.details, physician=signer), signature=signature)
        return named.with_items("signatures", [*self.signatures, signature])
