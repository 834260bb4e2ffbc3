"""The report and its pictures as the objects of one DICOM study."""

import hashlib
import re
from collections.abc import Iterator
from copy import deepcopy
from datetime import date
from pathlib import Path

from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import (
    UID,
    EncapsulatedPDFStorage,
    ExplicitVRLittleEndian,
    VLEndoscopicImageStorage,
    generate_uid,
)

from core.arrays import Pixels
from core.errors import VillusError
from core.report.contents import Contents, ReportedPicture
from core.report.report import Report
from core.report.stills import stills, warning
from core.report.wording import document_kind

# The most bytes in a value of each kind (PS3.5, table 6.2-1).
_SHORT, _LONG = 16, 64


def dicom_objects(report: Report, pdf: bytes) -> Iterator[tuple[str, Dataset]]:
    """An Encapsulated PDF, then a VL Endoscopic Image for each picture, each with a name.

    The same contents get the same UIDs, so sending them twice files them once. An anonymous export
    gets new ones each time, since those could be traced to the study.
    """
    report.require_contents()
    contents, study = report.contents, _study(report)
    yield "report", _document(study, f"{study.to_json()} {report.version}", contents, pdf)
    series = f"{study.to_json()} {[each.model_dump_json() for each in contents.pictures]}"
    for number, (picture, pixels) in enumerate(stills(report), 1):
        image = _instance(study, VLEndoscopicImageStorage, series, number)
        yield picture.name, _with_picture(image, contents, picture, pixels)


def save_dicom(dataset: Dataset, path: Path, *, preamble: str) -> None:
    """Write a DICOM file that begins with ``preamble``.

    A file's first 128 bytes are free for its writer's own use (PS3.10, 7.1).
    """
    dataset.preamble = preamble.encode().ljust(128, b"\0")
    dataset.save_as(path, enforce_file_format=True)


def _study(report: Report) -> Dataset:
    """The modules that every object shares. What is unknown is present, but empty."""
    contents, patient = report.contents, report.contents.patient
    study = Dataset()
    study.SpecificCharacterSet = "ISO_IR 192"
    study.PatientName = _person(patient.name)
    study.PatientID = _identifier(patient.id, _LONG, "patient ID")
    study.PatientBirthDate = _date(patient.birth_date)
    study.PatientSex = patient.sex
    study.StudyInstanceUID = _study_uid(report)
    study.StudyDate = _date(contents.study.date)
    study.AccessionNumber = _identifier(contents.study.accession, _SHORT, "accession number")
    study.StudyTime = study.StudyID = study.ReferringPhysicianName = ""
    study.StudyDescription = "Capsule endoscopy" + " (synthetic)" * contents.study.synthetic
    study.Manufacturer = study.ManufacturerModelName = "Villus"
    study.SoftwareVersions = contents.villus_version
    if contents.text.hospital:
        study.InstitutionName = _fitted(contents.text.hospital)
    if contents.anonymous:
        study.PatientIdentityRemoved = "YES"
        study.DeidentificationMethod = "Villus anonymous export; pictures checked for lettering"
    return study


def _study_uid(report: Report) -> UID:
    if report.contents.anonymous:
        return generate_uid(None)
    if (own := UID(report.contents.study.uid)).is_valid:
        return own
    return _derived_uid(f"{report.fingerprint} {report.contents.patient.id}")


def _derived_uid(source: str) -> UID:
    """A UID made from a text, under the root 2.25, which needs no registration (PS3.5, B.2)."""
    return UID(f"2.25.{int.from_bytes(hashlib.sha256(source.encode()).digest()[:16])}")


def _instance(study: Dataset, sop_class: UID, series: str, number: int) -> Dataset:
    instance = deepcopy(study)
    instance.SOPClassUID = sop_class
    instance.SeriesInstanceUID = _derived_uid(series)
    instance.SOPInstanceUID = _derived_uid(f"{instance.SeriesInstanceUID} {number}")
    instance.InstanceNumber = number
    instance.file_meta = FileMetaDataset()
    instance.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return instance


def _document(study: Dataset, edition: str, contents: Contents, pdf: bytes) -> Dataset:
    document = _instance(study, EncapsulatedPDFStorage, edition, 1)
    document.Modality = "DOC"
    document.SeriesNumber = 901
    document.SeriesDescription = f"Report: {document_kind(contents).lower()}"
    document.ConversionType = "WSD"
    document.AcquisitionDateTime = document.ContentDate = document.ContentTime = ""
    if contents.state == "signed" and contents.signatures:
        signed = contents.signatures[-1].time
        document.ContentDate, document.ContentTime = _date(signed), f"{signed:%H%M%S}"
    document.BurnedInAnnotation = "NO" if contents.anonymous else "YES"
    document.DocumentTitle = f"Capsule endoscopy report: {document_kind(contents).lower()}"
    document.ConceptNameCodeSequence = []
    document.VerificationFlag = "VERIFIED" if document.ContentDate else "UNVERIFIED"
    document.MIMETypeOfEncapsulatedDocument = "application/pdf"
    document.EncapsulatedDocumentLength = len(pdf)
    document.EncapsulatedDocument = pdf
    return document


def _with_picture(
    image: Dataset, contents: Contents, picture: ReportedPicture, pixels: Pixels
) -> Dataset:
    image.Modality = "ES"
    image.SeriesNumber = 900
    pre_read = contents.state == "pre_read"
    image.SeriesDescription = "Unconfirmed suggestions" if pre_read else "Findings and landmarks"
    image.BodyPartExamined = "ABDOMEN"
    image.PatientOrientation = ""
    image.ImageType = ["DERIVED", "SECONDARY"]
    camera = f"camera {picture.camera}" if picture.camera else ""
    comments = (
        warning(contents, picture),
        picture.caption,
        f"frame {picture.frame}",
        camera,
        picture.time,
    )
    image.ImageComments = _fitted(", ".join(filter(None, comments)), 1024)
    image.AcquisitionContextSequence = []
    image.LossyImageCompression = ""
    # Vendors burn in the patient's initials. Only an anonymous picture has been checked for them.
    image.BurnedInAnnotation = "NO" if contents.anonymous else "YES"
    image.set_pixel_data(pixels, "RGB", 8, generate_instance_uid=False)
    return image


def _date(day: date | None) -> str:
    return f"{day.year:04}{day:%m%d}" if day else ""


def _fitted(text: str, most: int = _LONG) -> str:
    """One line that is not too long, without the backslash that would make it several values."""
    line = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\\]", " ", text).split())
    return line.encode(errors="replace")[:most].decode(errors="ignore").strip()


def _person(name: str) -> str:
    """A name in DICOM's form.

    ``Family, Given`` is split. Any other name stays whole: its order cannot be guessed.
    """
    parts = re.split(r"[\^,]", name.replace("=", " "), maxsplit=4)
    return _fitted("^".join(part.replace("^", " ").strip() for part in parts))


def _identifier(text: str, most: int, what: str) -> str:
    """An identifier as typed. Raises ``VillusError`` if DICOM cannot hold it.

    It is never shortened or mended, since it might then be another patient's.
    """
    if _fitted(text, most) != " ".join(text.split()):
        raise VillusError(
            f"DICOM cannot hold this {what}. Give one of up to {most} characters, without \\."
        )
    return text.strip()
