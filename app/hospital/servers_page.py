"""The page of Settings that names the hospital's PACS and worklist."""

from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from app.hospital.server_form import ServerForm
from app.hospital.servers import Service, store_modality, store_server, stored_modality
from app.widgets.controls import SPACER, column, label, named
from core.errors import VillusError

_PURPOSES = {
    Service.PACS: ("PACS", "Where reports and their pictures are sent."),
    Service.WORKLIST: ("Hospital worklist", "Where a patient’s name and order are looked up."),
}


class HospitalSettings(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.forms = {service: ServerForm(service) for service in Service}
        self.modality = QLineEdit(stored_modality(), placeholderText="any, or such as ES")
        self.modality.setMaxLength(16)
        self.forms[Service.WORKLIST].rows.insertRow(
            3, label("Only modality", "muted"), named(self.modality, "Only modality")
        )
        self.tabs = QTabWidget()
        for service, (caption, purpose) in _PURPOSES.items():
            page = QWidget()
            page.setLayout(
                column(label(purpose, "muted"), self.forms[service], SPACER, gap=12, margins=12)
            )
            self.tabs.addTab(page, caption)
        self.setLayout(column(self.tabs))

    def save(self) -> None:
        """Store both servers, or raise ``VillusError`` and store neither."""
        servers = {}
        for place, (service, form) in enumerate(self.forms.items()):
            try:
                servers[service] = None if form.blank else form.server()
            except VillusError as error:
                self.tabs.setCurrentIndex(place)
                raise VillusError(f"{_PURPOSES[service][0]}: {error}") from error
        for service, server in servers.items():
            store_server(service, server)
        store_modality(self.modality.text().strip().upper())
