"""Finds and opens a patient's earlier studies. It is slow, so for a worker."""

from contextlib import suppress
from dataclasses import dataclass, replace

from app.workstation.state.frame_cache import CameraView
from app.workstation.worklist.locating import is_in_place
from app.workstation.worklist.worklist_table import source_of
from core.errors import VillusError
from core.records import WorklistRow, earlier_studies, open_by_id, worklist
from core.review import Picture, Review, Transit
from core.study import Study


@dataclass(frozen=True)
class Earlier:
    row: WorklistRow
    review: Review
    transit: Transit
    study: Study | None
    """None where its files are not on this computer."""


def find_earlier(fingerprint: str, review: Review) -> list[WorklistRow]:
    """The patient's earlier studies.

    The patient is taken from the review, since the worklist may not have read it yet.
    """
    rows = worklist()
    [own] = (row.card for row in rows if row.card.fingerprint == fingerprint)
    card = replace(own, patient=review.patient, study_date=review.details.study_date)
    return earlier_studies(card, rows)


def open_earlier(row: WorklistRow) -> Earlier:
    with open_by_id(row.card.fingerprint) as record:
        if record.damage:
            raise VillusError(record.damage)
        review = record.review
        transit = review.transit(record.clock())
    study = None
    if is_in_place(row):
        with suppress(VillusError):
            study = source_of(row).open()
            _ = study.cameras  # slow the first time
    return Earlier(row, review, transit, study)


def kept_view(earlier: Earlier, picture: Picture) -> tuple[CameraView | None, Picture]:
    """The whole frame as the record keeps it, which it does for findings and landmarks."""
    with open_by_id(earlier.row.card.fingerprint) as record:
        pixels = record.picture(picture.index)
    return None if pixels is None else CameraView(pixels), picture
