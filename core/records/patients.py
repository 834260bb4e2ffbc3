"""A patient's studies, and correcting one that was filed under the wrong patient."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from core.records.index import StudyCard, WorklistRow
from core.records.record import Record
from core.records.striking import striking
from core.review import Patient, Refused, Review

_IDENTITY = frozenset({"patient/name", "patient/id", "patient/birth_date"})


@dataclass(frozen=True)
class PatientStudies:
    patient: Patient
    rows: tuple[WorklistRow, ...]
    mismatched: bool = False
    """Other studies have this ID with another name or date of birth."""


def patients(rows: Iterable[WorklistRow]) -> list[PatientStudies]:
    """The studies by patient, in the order given. Only an ID joins studies, and a name never."""
    by_id: dict[tuple[str, str], list[WorklistRow]] = defaultdict(list)
    for row in rows:
        id = "".join(row.card.patient.id.casefold().split())
        by_id[id, "" if id else row.card.fingerprint].append(row)
    return [group for same_id in by_id.values() for group in _told_apart(same_id)]


def earlier_studies(card: StudyCard, rows: Iterable[WorklistRow]) -> list[WorklistRow]:
    """The patient's other studies that are not known to be later, the latest first."""
    others = [row for row in rows if row.card.fingerprint != card.fingerprint]
    own, *_ = patients([WorklistRow.of(card), *others])
    until = card.study_date or date.max
    earlier = (row for row in own.rows[1:] if (row.card.study_date or date.min) <= until)
    return sorted(earlier, key=lambda row: row.card.study_date or date.min, reverse=True)


def refile(record: Record, patient: Patient, reason: str = "") -> None:
    """File a study under the right patient, and erase the wrong one. It cannot be undone.

    A signed study is amended for this ``reason``. Its signed versions stay as they are.
    """

    def corrected(review: Review) -> Review:
        review = review.amended(reason) if review.signature else review
        details, order = review.details, review.details.order
        if order and order.patient_id != patient.id:
            accession = "" if details.accession == order.accession else details.accession
            details = replace(details, order=None, accession=accession)
        if patient.id != review.patient.id:
            details = replace(details, compared_with="")
        return replace(review, patient=patient, details=details, settled=_IDENTITY)

    if record.reader.role.blind:
        raise Refused("Only a pre-reader or physician can correct the patient. Change reader.")
    record.sync()
    record.edit(corrected)
    record.take(striking(record.review))
    record.erase_struck()


def _told_apart(rows: list[WorklistRow]) -> list[PatientStudies]:
    if len(rows) == 1:
        return [PatientStudies(rows[0].card.patient, (rows[0],))]
    said = [(_name(row.card.patient), row.card.patient.birth_date) for row in rows]
    # A name or date that was left out contradicts nothing.
    mismatched = any(len({*filter(None, each)}) > 1 for each in zip(*said, strict=True))
    groups = defaultdict(list)
    for row, identity in zip(rows, said, strict=True):
        groups[identity if mismatched else None].append(row)
    return [
        PatientStudies(max((row.card.patient for row in own), key=_told), tuple(own), mismatched)
        for own in groups.values()
    ]


def _name(patient: Patient) -> tuple[str, ...]:
    """A name's words, in a form that ignores their order, letter case and punctuation."""
    name = unicodedata.normalize("NFKC", patient.name).casefold()
    return tuple(sorted(re.sub(r"[,.^'’-]", " ", name).split()))


def _told(patient: Patient) -> tuple[bool, bool]:
    return bool(patient.name), bool(patient.birth_date)
