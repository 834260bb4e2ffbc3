"""Labelled studies from the unit's signed reviews. A blind read is no part of those."""

from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256

import numpy as np

from core.analysis import Analysis, analyse
from core.analysis.store import Store
from core.errors import VillusError
from core.labels import LESIONS, Label
from core.learning.labelled_study import LABELS, OTHER_TYPES, LabelledStudy, Lesion, Step
from core.methods.default.learnt import unlearnt
from core.methods.default.method import DefaultMethod
from core.methods.model_files import Seen
from core.records import StudyCard, UnitAway, open_by_id, open_listed, worklist
from core.review import Finding, Review, Role, Verdict, Viewed
from core.review.questions import usual_name
from core.spans import mask_of
from core.study import PixelBox, Study

NEAR_A_FINDING = 25
"""So many frames to either side of a finding may show it too, and so do not count as clear."""
_TYPES = {type.casefold(): type for type in (*LABELS, *OTHER_TYPES)}


@dataclass(frozen=True)
class SignedStudy:
    """A study as it was last signed. It is enough to find its analysis without its files."""

    card: StudyCard
    review: Review
    cameras: int
    clip_starts: tuple[int, ...] = (0,)

    @property
    def fingerprint(self) -> str:
        return self.card.fingerprint

    @property
    def frame_count(self) -> int:
        return self.card.frame_count

    @property
    def drawn(self) -> tuple[PixelBox, ...]:
        return self.review.drawn_fields

    def open(self) -> Study:
        return open_listed(self.fingerprint).with_drawn(self.drawn)


@dataclass(frozen=True)
class UnitLabels:
    studies: list[tuple[SignedStudy, LabelledStudy]]
    notes: list[str]
    """What was left out, and why."""


def unit_labels(
    method: DefaultMethod, alike: Iterable[DefaultMethod] = ()
) -> Generator[Step, None, UnitLabels]:
    """The labels of each of the unit's signed studies.

    A study is analysed first, unless this computer holds its analysis by ``method`` or by one of
    ``alike``.
    """
    cards = [row.card for row in worklist() if row.card.summary.signed and not row.card.synthetic]
    methods, studies, unsettled, away = (method, *alike), [], 0, 0
    for done, card in enumerate(sorted(cards, key=lambda card: card.fingerprint)):
        yield Step("Reading the signed reviews", done, len(cards))
        if (signed := _signed(card)) is None:
            unsettled += 1
            continue
        analyst = next((one for one in methods if _stored(signed, one).complete), None)
        if analyst is None:
            task = f"Analysing signed study {done + 1:,} of {len(cards):,}"
            with suppress(VillusError), closing(analyse(study := signed.open(), method)) as steps:
                yield from (Step(task, step.done, step.total) for step in steps)
                analyst, signed = method, replace(signed, cameras=study.cameras)
        if analyst is None:
            away += 1
        else:
            studies.append((signed, _labelled(signed, analyst)))
    reasons = {
        "damaged, or with no one signed version whose findings are kept": unsettled,
        "with neither their analysis nor their files on this computer": away,
    }
    notes = [f"Signed studies left out, {why}: {n:,}." for why, n in reasons.items() if n]
    return UnitLabels(studies, notes)


def _signed(card: StudyCard) -> SignedStudy | None:
    try:
        with open_by_id(card.fingerprint) as record:
            latest = record.review.latest_signatures
            sound = len(latest) == 1 and not record.damage
            review = record.signed_review(latest[0]) if sound else None
            if review is None:
                return None
            return SignedStudy(card, review, record.cameras(review))
    except UnitAway:
        raise
    except VillusError:
        return None


def _stored(signed: SignedStudy, method: DefaultMethod) -> Analysis:
    with closing(Store(signed, method, stills=False)) as store:
        return store.analysis(*store.load())


def _unlearnt_analysis(signed: SignedStudy, method: DefaultMethod) -> Analysis:
    return _stored(signed, method).with_rows(unlearnt)


def _labelled(signed: SignedStudy, analyst: DefaultMethod) -> LabelledStudy:
    review, count = signed.review, signed.frame_count
    dismissed = np.zeros((signed.cameras, count), bool)
    doubted = [(0, review.landmarks.gastric or 0)]
    for decision in review.decisions:
        for one in decision.stretches:
            if decision.verdict is Verdict.DEFERRED:
                doubted.append((one.start, one.stop))
            elif decision.role is Role.PHYSICIAN and one.camera < signed.cameras:
                dismissed[one.camera, one.start : one.stop] = True
    marked = [(one.start, one.stop) for finding in review.findings for one in finding.stretches]
    doubted += ((max(start - NEAR_A_FINDING, 0), stop + NEAR_A_FINDING) for start, stop in marked)
    dismissed &= ~mask_of(marked, count)
    seen = (review.viewed(count) == Viewed.SEEN) & ~mask_of(doubted, count)
    return LabelledStudy(
        review.patient.id.strip().casefold() or signed.fingerprint,
        Seen(np.array([int(sha256(signed.fingerprint.encode()).hexdigest()[:15], 16)])),
        partial(_unlearnt_analysis, signed, analyst),
        tuple(lesion for finding in review.findings if (lesion := _lesion(finding))),
        dismissed | seen,
        dismissed,
        review.landmarks,
    )


def _lesion(finding: Finding) -> Lesion | None:
    """The lesion that a finding teaches, if any.

    A type that the reader typed may be no disease, so it counts only where it renames one of the
    model's events.
    """
    type = _TYPES.get(usual_name(finding.type))
    if not type and finding.suggested in LESIONS and finding.label is None:
        type = Label.LESION.caption
    if not type:
        return None
    camera = finding.camera
    pictures = [one.index for one in finding.pictures if one.camera == camera]
    own = [one for one in finding.stretches if one.camera == camera]
    frames = [*pictures, *(at for one in own for at in range(one.start, one.stop))]
    return Lesion(frozenset([type]), camera, np.array(list(dict.fromkeys(frames))))
