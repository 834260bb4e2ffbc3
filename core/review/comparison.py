"""A finished blind read beside the read from which the report comes."""

from bisect import bisect_left
from dataclasses import dataclass
from operator import attrgetter

from core.review.deriving import review_of
from core.review.findings import Finding
from core.review.journal import SHARED
from core.review.landmarks import Landmark
from core.review.readers import Reader, Refused
from core.review.review import Review
from core.review.subjects import root_of

NEAR = 10
"""Two readers' findings are of one lesion if no more than this many frames lie between them."""


@dataclass(frozen=True)
class Comparison:
    blind: Review
    shared: Review
    agreed: tuple[tuple[Finding, Finding], ...]
    """The blind reader's finding, then the others' of the same lesion. Their types may differ."""
    missed: tuple[Finding, ...]
    """Found only by the others."""
    extra: tuple[Finding, ...]
    """Found only by the blind reader."""

    @property
    def landmarks(self) -> dict[Landmark, tuple[int | None, int | None]]:
        """The blind reader's frame and the others', for each landmark."""
        own, others = self.blind.landmarks.marked, self.shared.landmarks.marked
        return {landmark: (own.get(landmark), others.get(landmark)) for landmark in Landmark}

    @property
    def seconds(self) -> dict[Reader, float]:
        """The time that each reader took, the blind reader first."""
        coverage = self.blind.coverage_of(self.blind.reader), *self.shared.coverage
        return {each.reader: each.seconds for each in coverage}


def blind_readers(review: Review) -> list[Reader]:
    """The finished blind reads that this reader may see: none until their own is finished."""
    if review.reader.role.blind and not review.finished:
        return []
    journal = review.journal
    keys = (key for key in journal.histories if key[0] != SHARED)
    last = (journal.standing(key)[0] for key in sorted(keys) if root_of(key[1]) == "hand_overs")
    return [entry.reader for entry in last if entry.value is not None]


def compare(review: Review, reader: Reader | None = None) -> Comparison:
    """Compare a blind reader's read, by default that of the review's own reader."""
    reader = reader or review.reader
    if reader not in blind_readers(review):
        raise Refused("A blind read is compared once it is finished. Finish it first.")
    blind, shared = review_of(review.journal, reader), review_of(review.journal, Reader(""))
    theirs = sorted(shared.findings, key=attrgetter("stop"))
    longest = max((each.stop - each.start for each in theirs), default=0)
    pairs = []
    for own in blind.findings:
        first, last = (
            bisect_left(theirs, at, key=attrgetter("stop"))
            for at in (own.start - NEAR, own.stop + NEAR + longest + 1)
        )
        pairs += [(own, other) for other in theirs[first:last] if _gap(own, other) <= NEAR]
    agreed, own_ids, their_ids = [], set(), set()
    for own, other in sorted(pairs, key=_unlikeness):
        if own.id not in own_ids and other.id not in their_ids:
            agreed.append((own, other))
            own_ids.add(own.id)
            their_ids.add(other.id)
    return Comparison(
        blind,
        shared,
        tuple(sorted(agreed, key=lambda pair: pair[0].start)),
        tuple(each for each in shared.findings if each.id not in their_ids),
        tuple(each for each in blind.findings if each.id not in own_ids),
    )


def _gap(one: Finding, other: Finding) -> int:
    pairs = ((a, b) for a in one.stretches for b in other.stretches)
    return max(0, min(max(a.start, b.start) - min(a.stop, b.stop) for a, b in pairs))


def _unlikeness(pair: tuple[Finding, Finding]) -> tuple[bool, bool, int, int]:
    own, other = pair
    named_apart = own.type.casefold() != other.type.casefold()
    return own.id != other.id, named_apart, _gap(own, other), abs(own.picture - other.picture)
