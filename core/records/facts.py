"""What a record knows of the study itself, so that it opens without the study's files."""

from dataclasses import asdict, dataclass
from typing import Any, Self, cast, get_args

from core.review import Details, Patient, Review
from core.review.details import Sex
from core.review.journal import SHARED, Entry, Journal, adapter
from core.review.subjects import differences, plain_value
from core.study import Study

STUDY = "study"
PARTS = "parts"
"""The subject whose value names the blob that lists the study's files."""
PICTURES = "pictures"
"""``pictures/INDEX`` names the blob that holds a frame as PNG."""


@dataclass(frozen=True)
class Facts:
    name: str
    frame_count: int
    is_stills: bool = False
    synthetic: bool = False
    cut_short: bool = False
    join: bool = False
    """The study is several clips in one folder."""
    cameras: int = 1

    @classmethod
    def of(cls, study: Study) -> Self:
        return cls(
            # A file's name need not be valid Unicode.
            study.name.encode(errors="replace").decode(),
            study.frame_count,
            study.is_stills,
            study.synthetic,
            study.cut_short,
            len(study.clip_starts) > 1,
            study.cameras,
        )


def stated(subject: str, value: Any, *, released: bool = False) -> Entry:
    """An entry that no person made, and that every computer makes alike."""
    return Entry("", subject, value, released=released).with_derived_id()


def stated_value(journal: Journal, subject: str) -> Any:
    entries = journal.standing((SHARED, subject))
    return min(entries, key=lambda entry: entry.released).value if entries else None


def facts_in(journal: Journal) -> Facts | None:
    try:
        return cast(Facts, adapter(Facts).validate_python(stated_value(journal, STUDY)))
    except ValueError:
        return None


def first_entries(study: Study, journal: Journal) -> list[Entry]:
    """What the study's own files say, as far as the journal does not hold it yet."""
    entries = []
    if all(entry.released for entry in journal.standing((SHARED, STUDY))):
        entries.append(stated(STUDY, asdict(Facts.of(study))))
    for subject, value in differences(Review(), _said_by(study)):
        if not journal.standing((SHARED, subject)):
            entries.append(stated(subject, plain_value(subject, value)))
    return entries


def _said_by(study: Study) -> Review:
    said = study.patient
    if said is None:
        return Review()
    family, *given = said.name.split("=")[0].split("^")
    name = ", ".join(filter(None, (family, " ".join(filter(None, given)))))
    sex = cast(Sex, said.sex if said.sex in get_args(Sex) else "")
    details = Details(said.study_date, said.accession_number, capsule=said.capsule_model)
    return Review(Patient(name, said.id, said.birth_date, sex), details)
