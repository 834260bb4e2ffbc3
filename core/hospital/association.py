"""Opens a DICOM association, or says in plain words why the server would not."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pydicom import Dataset
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian
from pynetdicom import AE, evt
from pynetdicom.association import Association
from pynetdicom.pdu import A_ASSOCIATE_RJ
from pynetdicom.sop_class import Verification

from core.errors import VillusError
from core.hospital.server import Server
from core.hospital.tls import Encryption

CONNECT_SECONDS = 10
ANSWER_SECONDS = 60


def check_connection(server: Server) -> None:
    """Send a C-ECHO, which carries no patient data. Raises ``VillusError`` unless it succeeds."""
    with associate(server, [Verification]) as association:
        if not association.is_established or association.send_c_echo().get("Status") != 0:
            raise VillusError(
                f"{server} answered, but refused the test. Ask its administrator to allow "
                f"{server.own_title}."
            )


@contextmanager
def associate(
    server: Server, classes: Sequence[str], *, answer_seconds: float = ANSWER_SECONDS
) -> Iterator[Association]:
    """An association that the server answered. It may still have refused every class."""
    entity = AE(server.own_title)
    entity.connection_timeout = entity.acse_timeout = CONNECT_SECONDS
    entity.dimse_timeout, entity.network_timeout = answer_seconds, ANSWER_SECONDS
    for sop_class in classes:
        entity.add_requested_context(sop_class, [ExplicitVRLittleEndian, ImplicitVRLittleEndian])
    encryption = Encryption(server.tls) if server.tls else None
    connected: list[object] = []
    refusals: list[str] = []

    def note_refusal(event: evt.Event) -> None:
        """Keep a refusal's reason. ``is_rejected`` misses it if the server hangs up at once."""
        if isinstance(event.pdu, A_ASSOCIATE_RJ):
            refusals.append(event.pdu.to_primitive().reason_str)

    unreachable = f"Nothing answers at {server.host}:{server.port}. Check the address and the port."
    try:
        association = entity.associate(
            server.host,
            server.port,
            ae_title=server.title,
            tls_args=(encryption.context, server.host) if encryption else None,
            evt_handlers=[(evt.EVT_CONN_OPEN, connected.append), (evt.EVT_PDU_RECV, note_refusal)],
        )
    except (OSError, UnicodeError) as error:
        raise VillusError(unreachable) from error
    if refusals:
        raise VillusError(f"{server} refused the connection: {refusals[0]}. Check both AE titles.")
    if not connected:
        raise VillusError((encryption and encryption.failure(server)) or unreachable)
    if not association.is_established and not association.rejected_contexts:
        needs = "a certificate from Villus" if encryption else "TLS"
        raise VillusError(
            f"{server} did not answer as a DICOM server does. Check its port, and whether it "
            f"needs {needs}."
        )
    try:
        yield association
    finally:
        association.release()


def status_in_words(answer: Dataset, meanings: Mapping[int, tuple[str, str]]) -> str:
    """What a server's answer means, with its own comment if it made one."""
    meaning = meanings.get(answer.Status, ("", ""))[1] or "Failure"
    return f"{meaning} (status {answer.Status:04X}) {answer.get('ErrorComment', '')}".strip()
