"""Whose study a DICOM file is part of."""

from contextlib import suppress
from dataclasses import dataclass

from core.study.dicom.header import Header
from core.study.dicom.times import date_of
from core.study.source import DicomPatient


@dataclass(frozen=True, slots=True)
class Identity:
    """What tells one patient's study from another's."""

    study: tuple[str, ...]
    """The study's UID and the patient's id, which are the same in all the files of a study."""
    details: tuple[str, ...]
    """Name, birth date and the id's issuer. Any of these may be left empty in some files."""

    @classmethod
    def of(cls, header: Header) -> Identity:
        name = _comparable(header.text("PatientName"))
        uid = header.text("StudyInstanceUID")
        born = date_of(header, "PatientBirthDate")
        return cls(
            (uid, header.text("PatientID"), "" if uid else name),
            (name, str(born or ""), header.text("IssuerOfPatientID")),
        )

    def merged(self, other: Identity) -> Identity | None:
        """What the two say together, or None if they contradict each other."""
        pairs = list(zip(self.details, other.details, strict=True))
        if self.study != other.study or any(a and b and a != b for a, b in pairs):
            return None
        return Identity(self.study, tuple(a or b for a, b in pairs))


def patient_of(header: Header) -> DicomPatient:
    sex = header.text("PatientSex").upper()
    return DicomPatient(
        name=_name(header),
        id=header.text("PatientID"),
        birth_date=date_of(header, "PatientBirthDate"),
        sex=sex if sex in ("F", "M", "O") else "",
        study_date=date_of(header, "StudyDate"),
        study_uid=header.text("StudyInstanceUID"),
        accession_number=header.text("AccessionNumber"),
        capsule_model=header.text("ManufacturerModelName"),
    )


def _name(header: Header) -> str:
    """The patient's name, even if it is in ideographs alone, after an empty Latin group."""
    name = header.text("PatientName").lstrip("=")
    if not header.text("SpecificCharacterSet"):
        with suppress(UnicodeError):  # Programs that state no character set often write UTF-8.
            return name.encode("latin-1").decode()
    return name


def _comparable(name: str) -> str:
    """Family and given name, without letter case, middle name or titles (PS3.5, 6.2.1)."""
    family_and_given = name.lstrip("=").partition("=")[0].casefold().split("^")[:2]
    return " ".join(" ".join(family_and_given).replace(",", " ").split())
