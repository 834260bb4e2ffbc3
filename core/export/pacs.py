"""Sends DICOM objects to an archive that the user names."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydicom import Dataset
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian
from pynetdicom import AE, evt
from pynetdicom.association import Association
from pynetdicom.sop_class import Verification
from pynetdicom.status import STORAGE_SERVICE_CLASS_STATUS, code_to_category

from core.errors import VillusError
from core.export.dicom import dicom_objects
from core.report.report import Report
from core.report.signing import Printer, report_pdf
from core.words import counted

OWN_TITLE = "VILLUS"
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 60
_BROKE_OFF = "the PACS broke off, as many do with a sender whose AE title they do not know"


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    title: str
    """The archive's application entity (AE) title."""
    own_title: str = OWN_TITLE

    def __post_init__(self) -> None:
        if not self.host.strip():
            raise VillusError("The PACS has no address. Give its host name or IP address.")
        if not 0 < self.port < 65536:
            raise VillusError(f"{self.port} is not a port. Give a number from 1 to 65535.")
        for title in (self.title, self.own_title):
            if not title.strip() or not re.fullmatch(r"[ -\[\]-~]{1,16}", title):
                raise VillusError(
                    f"'{title}' is not an AE title. Give 1 to 16 plain letters, digits or signs."
                )

    @classmethod
    def parse(cls, address: str, own_title: str = OWN_TITLE) -> Server:
        """Read ``TITLE@HOST:PORT``."""
        parts = re.fullmatch(r"(.+)@\[?(.+?)\]?:([0-9]{1,9})", address.strip())
        if parts is None:
            raise VillusError(f"'{address}' does not name a PACS. Write it as TITLE@HOST:PORT.")
        return cls(parts[2], int(parts[3]), parts[1], own_title)

    def __str__(self) -> str:
        return f"{self.title} at {self.host}:{self.port}"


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


def check_connection(server: Server) -> None:
    """Send a C-ECHO, which carries no patient data. Raises ``VillusError`` unless it succeeds."""
    with _associate(server, [Verification]) as association:
        if not association.is_established or association.send_c_echo().get("Status") != 0:
            raise VillusError(
                f"{server} answered, but refused the test. Ask its administrator to allow "
                f"{server.own_title}."
            )


def send_report(report: Report, server: Server, printer: Printer) -> Generator[Delivery]:
    yield from send(server, list(dicom_objects(report, report_pdf(report, printer))))


def send(server: Server, objects: Sequence[tuple[str, Dataset]]) -> Iterator[Delivery]:
    """C-STORE each named object, going on past those that are refused."""
    classes = sorted({dataset.SOPClassUID for _, dataset in objects})
    with _associate(server, classes) as association:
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
    meaning = STORAGE_SERVICE_CLASS_STATUS.get(answer.Status, ("", "Failure"))[1]
    words = f"{meaning} (status {answer.Status:04X}) {answer.get('ErrorComment', '')}".strip()
    if code_to_category(answer.Status) == "Warning":
        return Delivery(name, warning=words)
    return Delivery(name, words)


@contextmanager
def _associate(server: Server, classes: Sequence[str]) -> Iterator[Association]:
    """An association that the server answered. It may still have refused every class."""
    entity = AE(server.own_title)
    entity.connection_timeout = _CONNECT_SECONDS
    entity.acse_timeout = _CONNECT_SECONDS
    entity.dimse_timeout = entity.network_timeout = _ANSWER_SECONDS
    for sop_class in classes:
        entity.add_requested_context(sop_class, [ExplicitVRLittleEndian, ImplicitVRLittleEndian])
    connected: list[object] = []
    unreachable = f"Nothing answers at {server.host}:{server.port}. Check the address and the port."
    try:
        association = entity.associate(
            server.host,
            server.port,
            ae_title=server.title,
            evt_handlers=[(evt.EVT_CONN_OPEN, connected.append)],
        )
    except (OSError, UnicodeError) as error:
        raise VillusError(unreachable) from error
    if association.is_rejected:
        reason = association.acceptor.primitive.reason_str
        raise VillusError(f"{server} refused the connection: {reason}. Check both AE titles.")
    if not connected:
        raise VillusError(unreachable)
    if not association.is_established and not association.rejected_contexts:
        raise VillusError(f"{server} did not answer as a PACS does. Check its DICOM port.")
    try:
        yield association
    finally:
        association.release()
