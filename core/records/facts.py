"""What a record knows of the study itself, so that it opens without the study's files."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self, cast, get_args

from core.review import Details, Patient, Review
from core.review.details import Sex
from core.review.journal import SHARED, Entry, Journal, adapter
from core.review.subjects import differences, plain_value, root_of
from core.study import FieldOfView, Study
from core.words import person_name

PDF, HTML, CONTENTS = "report.pdf", "report.html", "contents.json"
"""The names of a signed version's documents. Format 1 kept only the first two."""
STUDY = "study"
PARTS = "parts"
"""The subject whose value names the blob that lists the study's files."""
PICTURES = "pictures"
"""``pictures/INDEX`` names the blob that holds a frame as PNG."""
CLOCK = "clock"
"""Its value's ``seconds`` names the blob that holds each frame's study time."""
CARRIED_TO = "carried_to"
"""Its value is the fingerprint that a study of format 1 has today, where the review goes on."""
STRUCK = "struck"
"""Its value lists the ids of entries that named the wrong patient."""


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
    fields: tuple[FieldOfView, ...] = ()
    """Of two cameras or a screen recording, which one kept picture alone would not show."""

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
            study.paned_fields,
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
    if not journal.entries:
        said = differences(Review(), said_by(study))
        entries += (stated(subject, plain_value(subject, value)) for subject, value in said)
    return entries


def said_by(study: Study) -> Review:
    """A review that holds what the study's own files say of the patient."""
    said = study.patient
    if said is None:
        return Review()
    sex = cast(Sex, said.sex if said.sex in get_args(Sex) else "")
    details = Details(said.study_date, said.accession_number, capsule=said.capsule_model)
    return Review(Patient(person_name(said.name), said.id, said.birth_date, sex), details)


def blobs_named_by(entries: Iterable[Entry]) -> set[str]:
    """The digests of the pictures and documents that belong to these entries."""
    digests = set()
    for entry in entries:
        if root_of(entry.subject) in (PICTURES, PARTS):
            digests.add(str(entry.value))
        elif entry.subject == CLOCK and isinstance(entry.value, dict):
            digests.add(str(entry.value.get("seconds")))
        elif root_of(entry.subject) == "signatures" and isinstance(entry.value, dict):
            digests.update(digest for _, digest in entry.value.get("files", ()))
    return digests
