"""Send to PACS."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QWidget

from app.hospital.server_form import ServerForm
from app.hospital.servers import Service, store_server
from app.jobs import Job
from app.report.printing import print_pdf
from app.widgets.controls import SPACER, column, label, named, row
from core.errors import VillusError
from core.export.pacs import Delivery, outcome, send_report
from core.report.contents import Contents
from core.report.report import Report


class PacsDialog(QDialog):
    """Nothing is contacted until a button is pressed, and there is no server but the one named."""

    def __init__(self, report: Report, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Send to PACS")
        self.setMinimumWidth(560)
        self._report = report
        self._job: Job | None = None
        self.form = ServerForm(Service.PACS)
        self.log = named(QPlainTextEdit(readOnly=True), "What the PACS answered")
        self.send = QPushButton("Send", autoDefault=False)
        self.send.setProperty("primary", True)
        close = QPushButton("Close", autoDefault=False)
        self.setLayout(
            column(
                label(_what_is_sent(report.contents), wrap=True),
                self.form,
                self.log,
                row(SPACER, close, self.send),
                gap=10,
                margins=18,
            )
        )
        self.send.clicked.connect(self._send)
        close.clicked.connect(self.reject)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _send(self) -> None:
        try:
            server = self.form.server()
        except VillusError as error:
            self.log.setPlainText(str(error))
            return
        store_server(Service.PACS, server)
        deliveries: list[Delivery] = []

        def delivered(delivery: Delivery) -> None:
            deliveries.append(delivery)
            self.log.appendPlainText(str(delivery))

        self.log.setPlainText(f"Contacting {server}…")
        self._job = Job(
            lambda: send_report(self._report, server, print_pdf),
            owner=self,
            on_progress=delivered,
            on_done=lambda _: self.log.appendPlainText(outcome(server, deliveries)),
            on_failure=self.log.appendPlainText,
        )
        self._allow(False)
        self._job.ended.connect(self._allow)

    def _allow(self, allowed: bool = True) -> None:
        self.form.setEnabled(allowed)
        self.send.setEnabled(allowed)


def _what_is_sent(contents: Contents) -> str:
    if contents.anonymous:
        return "Sends an anonymous copy of the report and its pictures."
    report = "signed report" if contents.state == "signed" else "unsigned draft"
    if patient_id := contents.patient.id.strip():
        return f"Sends the {report} and its pictures, to be filed under patient ID {patient_id}."
    return f"Sends the {report} and its pictures. With no patient ID, they may be hard to find."
