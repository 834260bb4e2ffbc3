"""Send to PACS."""

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QProgressBar, QPushButton, QWidget

from app.hospital.server_form import ServerForm
from app.hospital.servers import Service, store_server, stored_server
from app.jobs import Job
from app.report.printing import print_pdf
from app.widgets.controls import SPACER, column, label, named, restyle, row
from app.widgets.dialogs import fit_height
from core.errors import VillusError
from core.export.pacs import Delivery, outcome, send_report
from core.hospital.server import Server
from core.report.contents import Contents
from core.report.report import Report

_WIDTH, _LOG_HEIGHT = 560, 130


class PacsDialog(QDialog):
    """Sends a report to a PACS. Nothing is contacted until a button is pressed."""

    def __init__(self, report: Report, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Send to PACS")
        self.setMinimumWidth(_WIDTH)
        self._report = report
        self._job: Job | None = None
        self.form = ServerForm(Service.PACS)
        self.change = QPushButton("Change…", autoDefault=False)
        kept = stored_server(Service.PACS)
        self._kept = QWidget()
        to = label(_destination(kept) if kept else "", wrap=True)
        self._kept.setLayout(row(to, self.change, grow=to))
        self.status = label(wrap=True)
        self._bar = named(QProgressBar(maximum=0, textVisible=False), "Sending")
        self.log = named(QPlainTextEdit(readOnly=True), "What the PACS answered")
        self.log.setFixedHeight(_LOG_HEIGHT)
        self.send = QPushButton("Send", autoDefault=False)
        self.send.setProperty("primary", True)
        close = QPushButton("Close", autoDefault=False)
        self.setLayout(
            column(
                label(self.windowTitle(), "heading"),
                label(_what_is_sent(report.contents), wrap=True),
                *(self._kept, self.form, self.status, self._bar, self.log),
                row(SPACER, close, self.send, gap=8),
                gap=12,
                margins=18,
            )
        )
        for part in (self.form if kept else self._kept, self.status, self._bar, self.log):
            part.hide()
        fit_height(self, _WIDTH)
        self.change.clicked.connect(self._show_form)
        self.send.clicked.connect(self._send)
        close.clicked.connect(self.reject)

    def done(self, result: int) -> None:
        if self._job:
            self._job.cancel()
        super().done(result)

    def _show_form(self) -> None:
        self._kept.hide()
        self.form.show()
        self.form.host.setFocus()
        fit_height(self)

    def _send(self) -> None:
        try:
            server = self.form.server()
        except VillusError as error:
            self._say(str(error))
            return
        store_server(Service.PACS, server)
        deliveries: list[Delivery] = []

        def delivered(delivery: Delivery) -> None:
            deliveries.append(delivery)
            self.log.appendPlainText(str(delivery))

        def ended(_last: object) -> None:
            refused = any(each.refusal for each in deliveries)
            self._say(outcome(server, deliveries), "warning" if refused else "success")

        self.log.clear()
        self._job = Job(
            lambda: send_report(self._report, server, print_pdf),
            owner=self,
            on_progress=delivered,
            on_done=ended,
            on_failure=self._say,
        )
        self._allow(False)
        self._job.ended.connect(self._allow)
        self._say(f"Sending to {server}…", "")

    def _say(self, words: str, role: str = "warning") -> None:
        self.status.setText(words)
        restyle(self.status, role)
        self.status.show()
        self._bar.setVisible(self._job is not None and self._job.running)
        self.log.setVisible(bool(self.log.toPlainText()))
        fit_height(self)

    def _allow(self, allowed: bool = True) -> None:
        for part in (self.form, self.change, self.send):
            part.setEnabled(allowed)


def _destination(server: Server) -> str:
    return f"To {server}, {'encrypted' if server.tls else 'without encryption'}."


def _what_is_sent(contents: Contents) -> str:
    if contents.anonymous:
        return "Sends an anonymous copy of the report and its pictures."
    report = "signed report" if contents.state == "signed" else "unsigned draft"
    if patient_id := contents.patient.id.strip():
        return f"Sends the {report} and its pictures, to be filed under patient ID {patient_id}."
    return f"Sends the {report} and its pictures. With no patient ID, they may be hard to find."
