"""Where the manual tells of each screen."""

from PySide6.QtCore import QObject

FIRST_PLACE = "reading.md"
PLACES = {
    "app.hospital.lookup_dialog": "hospital.md#looking-a-patient-up",
    "app.hospital.servers_page": "hospital.md#settings",
    "app.report": "reports.md",
    "app.report.editor": "reports.md#the-editor",
    "app.report.pacs_dialog": "hospital.md#sending-to-pacs",
    "app.report.sign_dialog": "reports.md#signing",
    "app.workstation.help.about": "licences.md",
    "app.workstation.panels.cleanliness": "reading.md#cleanliness",
    "app.workstation.panels.event_sheet": "reading.md#events",
    "app.workstation.panels.event_list": "reading.md#events",
    "app.workstation.panels.finding_list": "reading.md#findings",
    "app.workstation.panels.hidden_list": "reading.md#what-the-machine-could-not-see",
    "app.workstation.panels.landmark_sheet": "reading.md#landmarks",
    "app.workstation.panels.landmark_list": "reading.md#landmarks",
    "app.workstation.panels.similar_sheet": "reading.md#what-looks-alike",
    "app.workstation.readers": "unit.md#readers-and-roles",
    "app.workstation.readers.conflicts_dialog": "unit.md#conflicts",
    "app.workstation.reading": "reading.md",
    "app.workstation.reading.details_dialog": "reading.md#patient-and-study-time",
    "app.workstation.unit": "unit.md",
    "app.workstation.unit.audit": "unit.md#the-audit",
    "app.workstation.unit.follow_up": "unit.md#follow-up",
    "app.workstation.unit.settings": "unit.md#settings",
    "app.workstation.worklist": "unit.md#the-worklist",
}
"""By the module or package that defines a widget."""


def place_of(widget: QObject | None) -> str:
    """The place for this widget, or else for the nearest one round it that has a place."""
    while widget is not None:
        module = type(widget).__module__
        while module:
            if module in PLACES:
                return PLACES[module]
            module = module.rpartition(".")[0]
        widget = widget.parent()
    return FIRST_PLACE
