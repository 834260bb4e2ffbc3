"""Sends DICOM objects to an archive that the user names."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass

from pydicom import Dataset
from pynetdicom.association import Association
from pynetdicom.status import STORAGE_SERVICE_CLASS_STATUS, code_to_category

from core.export.dicom import dicom_objects
from core.hospital.association import associate, status_in_words
from core.hospital.server import Server
from core.report.report import Report
from core.report.signing import Printer, report_pdf
from core.words import counted

_BROKE_OFF = "the PACS broke off, as many do with a sender whose AE title they do not know"


@dataclass(frozen=True)
class Delivery:
    """What became of one object."""

    name: str
    refusal: str | None = None
    warning: str | None = None
    """Said by an archive that stored the object all the same."""

    def __str__(self) -> str:
        if self.refusal:
            return f"{self.name} was refused: {self.refusal}"
        return f"{self.name} was stored" + (
            f", with a warning: {self.warning}" if self.warning else ""
        )


def outcome(server: Server, deliveries: Sequence[Delivery]) -> str:
    stored = sum(delivery.refusal is None for delivery in deliveries)
    told = f"{server} stored {stored} of {counted(len(deliveries), 'object')}."
    return told if stored == len(deliveries) else f"{told} Show its administrator the refusals."


def send_report(report: Report, server: Server, printer: Printer) -> Generator[Delivery]:
    yield from send(server, list(dicom_objects(report, report_pdf(report, printer))))


def send(server: Server, objects: Sequence[tuple[str, Dataset]]) -> Iterator[Delivery]:
    """C-STORE each named object, going on past those that are refused."""
    classes = sorted({dataset.SOPClassUID for _, dataset in objects})
    with associate(server, classes) as association:
        refused = {context.abstract_syntax for context in association.rejected_contexts}
        for name, dataset in objects:
            if dataset.SOPClassUID in refused:
                yield Delivery(name, f"the PACS does not take {dataset.SOPClassUID.name}")
            elif not association.is_established:
                yield Delivery(name, _BROKE_OFF)
            else:
                yield _store(association, name, dataset)


def _store(association: Association, name: str, dataset: Dataset) -> Delivery:
    answer = association.send_c_store(dataset)
    if "Status" not in answer:
        # pynetdicom can be slow to notice, and would wait out its timeout on the next object.
        association.abort()
        return Delivery(name, _BROKE_OFF)
    if answer.Status == 0:
        return Delivery(name)
    words = status_in_words(answer, STORAGE_SERVICE_CLASS_STATUS)
    if code_to_category(answer.Status) == "Warning":
        return Delivery(name, warning=words)
    return Delivery(name, words.removeprefix("Refused: "))
