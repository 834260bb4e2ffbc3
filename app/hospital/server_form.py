"""The fields that name one server, with a button that tests it."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPushButton, QSpinBox, QWidget

from app.hospital.servers import Service, stored_server
from app.jobs import Job
from app.widgets.controls import SPACER, label, named, row
from app.widgets.dialogs import ask_files
from app.widgets.fields import Form
from app.widgets.typed import typed_text
from core.errors import VillusError
from core.hospital.server import OWN_TITLE, PLAIN_PORT, TLS_PORT, Server, Tls

_CERTIFICATES = "Certificates and keys (*.pem *.crt *.cer *.der *.key);;All files (*)"


class FileField(QWidget):
    def __init__(self, caption: str, when_empty: str, path: Path | None) -> None:
        super().__init__()
        self.line = named(QLineEdit(str(path or ""), placeholderText=when_empty), caption)
        choose = QPushButton("Choose…", autoDefault=False)
        choose.clicked.connect(self._choose)
        self.setLayout(row(self.line, choose, grow=self.line))

    def path(self) -> Path | None:
        name = self.line.text().strip().strip('"')  # Windows copies a path with quotes
        return Path(name).expanduser() if name else None

    def _choose(self) -> None:
        for path in ask_files(self, self.line.accessibleName(), _CERTIFICATES):
            self.line.setText(str(path))


class ServerForm(Form):
    """The fields of a server's address and certificates.

    It starts from the stored server and stores nothing. Only its Test button contacts anything.
    """

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._testing: Job | None = None
        kept = stored_server(service)
        self.host = QLineEdit(kept.host if kept else "", placeholderText="host name or IP address")
        self.port = named(QSpinBox(minimum=1, maximum=65535), "Port")
        self.port.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.port.setValue(kept.port if kept else TLS_PORT)
        self.title = QLineEdit(kept.title if kept else "", maxLength=64)
        self.own_title = QLineEdit(kept.own_title if kept else OWN_TITLE, maxLength=64)
        self.encrypted = QCheckBox("Encrypt with TLS")
        self.encrypted.setChecked(not kept or kept.tls is not None)
        self._unencrypted = label("Anyone on the network can read what is sent.", "warning")
        files = (kept and kept.tls) or Tls()
        self.authority = FileField("Trust", "what this computer trusts", files.authority)
        self.certificate = FileField("Own certificate", "if the server asks", files.certificate)
        self.key = FileField("Its private key", "if in a file of its own", files.key)
        self.test = QPushButton("Test the connection", autoDefault=False)
        self.result = label(wrap=True)
        self.result.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.result.setMinimumHeight(3 * self.fontMetrics().lineSpacing())

        port = label("Port", "muted"), self.port
        self.add_row("Address", row(named(self.host, "Address"), 4, *port, grow=self.host))
        self.add_row("Its AE title", named(self.title, "Its AE title"))
        self.add_row("Villus’s AE title", named(self.own_title, "Villus’s AE title"))
        self.add_row("", row(self.encrypted, self._unencrypted, SPACER, gap=14))
        for field in self._files:
            self.add_row(field.line.accessibleName(), field)
        self.add_row("", row(self.test, SPACER))
        self.add_row("", self.result)
        self._show_encryption()

        self.encrypted.toggled.connect(self._show_encryption)
        self.encrypted.clicked.connect(self._follow_with_port)
        self.test.clicked.connect(self._test)
        lines = (self.host, self.title, self.own_title, *(field.line for field in self._files))
        edits = (self.port.valueChanged, self.encrypted.toggled)
        for edited in (*edits, *(line.textChanged for line in lines)):
            edited.connect(self._forget_test)

    @property
    def blank(self) -> bool:
        return not (self.host.text().strip() or self.title.text().strip())

    def server(self) -> Server:
        """The server as typed. Raises ``VillusError`` if a field cannot be right."""
        return Server(
            typed_text(self.host.text()),
            self.port.value(),
            self.title.text().strip(),
            self.own_title.text().strip(),
            Tls(*(field.path() for field in self._files)) if self.encrypted.isChecked() else None,
        )

    @property
    def _files(self) -> tuple[FileField, FileField, FileField]:
        return self.authority, self.certificate, self.key

    def _show_encryption(self) -> None:
        self._unencrypted.setHidden(self.encrypted.isChecked())
        for field in self._files:
            self.rows.setRowVisible(field, self.encrypted.isChecked())

    def _follow_with_port(self, encrypted: bool) -> None:
        if self.port.value() in (PLAIN_PORT, TLS_PORT):
            self.port.setValue(TLS_PORT if encrypted else PLAIN_PORT)

    def _test(self) -> None:
        try:
            server = self.server()
        except VillusError as error:
            self._tested(str(error))
            return
        self.test.setEnabled(False)
        self.result.setText(f"Contacting {server}…")
        works = f"It works, {'encrypted' if server.tls else 'without encryption'}."
        self._testing = Job(
            lambda: _check(self._service, server),
            owner=self,
            on_done=lambda _: self._tested(works),
            on_failure=self._tested,
        )

    def _tested(self, words: str) -> None:
        self._testing = None
        self.test.setEnabled(True)
        self.result.setText(words)

    def _forget_test(self) -> None:
        """Cancel the connection test and clear its result, since the settings have changed."""
        if self._testing:
            self._testing.cancel()
        self._tested("")


def _check(service: Service, server: Server) -> None:
    from core.hospital.association import check_connection
    from core.hospital.lookup import check_worklist

    (check_connection if service is Service.PACS else check_worklist)(server)
