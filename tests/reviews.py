"""Readers, events and edits for the tests of reviews and records."""

from dataclasses import replace
from datetime import date

from core.analysis import Event, ReadingMode, Sighting
from core.labels import Label
from core.review import (
    BleedingPotential,
    Cecdai,
    CecdaiHalf,
    Details,
    Finding,
    Landmarks,
    Letterhead,
    Lewis,
    LewisRow,
    Mark,
    Patient,
    Picture,
    Reader,
    Role,
    Scores,
    Shape,
    Verdict,
    decide,
    judge,
    split_event,
)
from core.review.deriving import review_of, with_entries
from core.review.editing import action_for, signing, undoing
from core.review.journal import Journal
from core.study import ClockReading, Timing
from tests.methods import event

NURSE = Reader("Ann", Role.PRE_READER)
PHYSICIAN = Reader("Dr Bo")
TRAINEE = Reader("Cy", Role.TRAINEE)
CONFIRMED, REJECTED, DEFERRED = Verdict


class Desk:
    """One reader's copy of a journal, in memory."""

    def __init__(self, reader, *others):
        self.review = review_of(Journal(), reader)
        self.take(*others)

    def edit(self, edit):
        return self._enter(action_for(self.review, edit(self.review)))

    def undo(self, action):
        return self._enter(undoing(self.review, action))

    def sign(self):
        self._enter(signing(self.review, self.review.signed(self.review.reader.name), {}))

    def take(self, *others):
        for other in others:
            self.review = with_entries(self.review, other.review.journal.entries.values())

    def verdicts(self, *events):
        return [each.verdict for each in judge(self.review, events)]

    def _enter(self, action):
        self.review = with_entries(self.review, action.entries)
        return action


def worm(frames, x, y=0):
    """An event of one worm that stays in one place."""
    boxes = ((x, y, x + 20, y + 20),) * len(frames)
    sighting = Sighting(frames.start, frames.stop, frames.start, 0.9, boxes)
    return Event(Label.HOOKWORM, None, (sighting,))


def deciding(verdict, *events, among=(), **options):
    """The edit that decides some events, while those ``among`` are listed too."""

    def edit(review):
        others = {each.id for each in judge(review, among)} - {e.id for e in judge(review, events)}
        chosen = [
            each
            for each in judge(review, [*events, *among])
            if each.id not in others and any(set(e.frames) & set(each.event.frames) for e in events)
        ]
        return decide(review, chosen, verdict, **options)

    return edit


def setting(**changes):
    """The edit that sets fields. A dictionary changes some fields of that part of the review."""

    def edit(review):
        for name, value in changes.items():
            part = replace(getattr(review, name), **value) if isinstance(value, dict) else value
            review = replace(review, **{name: part})
        return review

    return edit


def capturing(index, kind="Ulcer", **changes):
    finding = replace(Finding.captured(kind, Picture(index)), **changes)
    return lambda review: review.with_finding(finding)


def fill(review):
    """An edit that enters something of every kind, in a study of 30 frames."""
    review = replace(
        review,
        patient=Patient("李 Zoë", "0042", date(1970, 3, 4), "F"),
        details=Details(date(2026, 5, 6), conclusion="Two\nlines"),
        letterhead=Letterhead("General", b"\x89PNG\xff", "Letter"),
        scores=Scores((3, None, 1), Lewis(stenosis=LewisRow(14, 24, 7)), Cecdai(CecdaiHalf(3, 1))),
        timing=Timing((ClockReading(0, 0), ClockReading(29, 10))),
        excerpts=True,
        drawn_fields=((2, 2, 60, 60),),
        landmarks=Landmarks(1, 4, 28),
        mode=ReadingMode.FLAGGED,
        sensitivity=0.5,
        position=12,
    )
    marked = Picture(6, 0, (Mark(Shape.ARROW, (1, 2), (3.5, 4)),))
    own = Finding.captured("Tumour", marked, (5, 8))
    facts = (("Size", "5 mm"),)
    own = replace(own, bleeding_potential=BleedingPotential.P2, note="=1+1", facts=facts)
    review = deciding(CONFIRMED, event(10, 15), relabel="Ulcer")(review.with_finding(own))
    review = deciding(REJECTED, worm(range(7, 9), 1))(review)
    review = split_event(review, judge(review, [event(20, 24)])[0], at=22)
    return review.with_viewed(range(20), seconds=9).with_viewed([25], skimmed=True)
