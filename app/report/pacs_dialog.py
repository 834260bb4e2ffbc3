"""Send to PACS."""

from collections.abc import Callable

from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from app.jobs import Job
from app.report.printing import print_pdf
from app.settings import settings
from app.widgets.controls import STRETCH, column, label, row
from core.errors import VillusError
from core.export.pacs import OWN_TITLE, Delivery, Server, check_connection, outcome, send_report
from core.report.contents import Contents
from core.report.report import Report


class PacsDialog(QDialog):
    """Nothing is contacted until a button is pressed, and there is no server but the one named."""

    def __init__(self, report: Report, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Send to PACS")
        self.setMinimumWidth(520)
        self._report = report
        self._job: Job | None = None
        kept = settings()
        self.host = QLineEdit(str(kept.value("pacs/host", "")))
        self.port = QSpinBox(minimum=1, maximum=65535, value=int(str(kept.value("pacs/port", 104))))
        self.title = QLineEdit(str(kept.value("pacs/title", "")))
        self.own_title = QLineEdit(str(kept.value("pacs/own_title", OWN_TITLE)))
        form = QFormLayout()
        fields = (self.host, self.port, self.title, self.own_title)
        captions = ("Address", "Port", "Its AE title", "Villus’s AE title")
        for caption, field in zip(captions, fields, strict=True):
            form.addRow(label(caption, "muted"), field)
            field.setAccessibleName(caption)
        self.log = QPlainTextEdit(readOnly=True)
        self.log.setAccessibleName("What the PACS answered")
        self.test = QPushButton("Test connection", autoDefault=False)
        self.send = QPushButton("Send", autoDefault=False)
        self.send.setProperty("primary", True)
        close = QPushButton("Close", autoDefault=False)
        self.setLayout(
            column(
                label(_what_is_sent(report.contents), wrap=True),
                form,
                label("DICOM is not encrypted: send only within the hospital’s network.", "small"),
                self.log,
                row(self.test, STRETCH, close, self.send),
                gap=10,
                margins=18,
            )
        )
        self.test.clicked.connect(lambda: self._with_server(self._test))
        self.send.clicked.connect(lambda: self._with_server(self._send))
        close.clicked.connect(self.reject)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _with_server(self, start: Callable[[Server], Job]) -> None:
        try:
            server = Server(
                self.host.text().strip(),
                self.port.value(),
                self.title.text().strip(),
                self.own_title.text().strip(),
            )
        except VillusError as error:
            self.log.setPlainText(str(error))
            return
        kept = settings()
        for name, value in vars(server).items():
            kept.setValue(f"pacs/{name}", value)
        self.log.setPlainText(f"Contacting {server}…")
        self._job = start(server)
        self._allow(False)
        self._job.ended.connect(self._allow)

    def _allow(self, allowed: bool = True) -> None:
        self.test.setEnabled(allowed)
        self.send.setEnabled(allowed)

    def _test(self, server: Server) -> Job:
        return Job(
            lambda: check_connection(server),
            owner=self,
            on_done=lambda _: self.log.appendPlainText("The connection works."),
            on_failure=self.log.appendPlainText,
        )

    def _send(self, server: Server) -> Job:
        deliveries: list[Delivery] = []

        def delivered(delivery: Delivery) -> None:
            deliveries.append(delivery)
            self.log.appendPlainText(str(delivery))

        return Job(
            lambda: send_report(self._report, server, print_pdf),
            owner=self,
            on_progress=delivered,
            on_done=lambda _: self.log.appendPlainText(outcome(server, deliveries)),
            on_failure=self.log.appendPlainText,
        )


def _what_is_sent(contents: Contents) -> str:
    if contents.anonymous:
        return "Sends an anonymous copy of the report and its pictures."
    report = "signed report" if contents.state == "signed" else "unsigned draft"
    if patient_id := contents.patient.id.strip():
        return f"Sends the {report} and its pictures, to be filed under patient ID {patient_id}."
    return f"Sends the {report} and its pictures. With no patient ID, they may be hard to find."
