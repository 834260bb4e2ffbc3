import re
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QWidget

from app.hospital.lookup_dialog import LookupDialog
from app.workstation.actions import Act
from app.workstation.help.about import About
from app.workstation.help.manual import Manual, give_dialogs_the_help_key, show_manual
from app.workstation.help.pages import manual_pages, read_page
from app.workstation.help.places import PLACES
from core.hospital.server import Server
from core.methods.choice import chosen
from core.review import Patient
from resources import MANUAL
from tests.workstation import until


@pytest.fixture
def manual(qtbot):
    qtbot.addWidget(parent := QWidget())
    yield show_manual(parent, "hospital.md")


def shown(manual):
    place = manual.view.source()
    return Path(place.toLocalFile()).name, place.fragment()


def exists(link, page):
    name, _, anchor = link.partition("#")
    path = page.parent / name if name else page
    anchors = read_page(path).sections if path.suffix == ".md" and path.exists() else ()
    return path.exists() and anchor in ("", *(section.anchor for section in anchors))


def test_every_link_and_picture_in_the_manual_leads_somewhere():
    pages = [*manual_pages(), read_page(MANUAL.parent / "README.md")]
    links = [(p, link) for p in pages for link in re.findall(r'(?:href|src)="([^":]+)"', p.html)]
    assert len(links) > 20
    assert [(page.path.name, link) for page, link in links if not exists(link, page.path)] == []


def test_every_screens_place_is_in_the_manual():
    lost = [m for m, place in PLACES.items() if not (find_spec(m) and exists(place, MANUAL / "a"))]
    assert lost == []


def test_it_opens_scrolled_to_its_section(manual):
    manual.go_to("hospital.md#settings")
    top = manual.view.cursorForPosition(manual.view.viewport().rect().topLeft()).block()
    assert manual.view.verticalScrollBar().value() > 0
    assert top.position() > manual.view.toPlainText().index("Sending to PACS")
    assert manual.contents.currentItem().text(0) == "Settings"


def test_links_turn_the_page_and_never_leave_the_manual(manual):
    manual.view.anchorClicked.emit(QUrl("../resources/models/README.md"))
    manual.view.anchorClicked.emit(QUrl("../../docs/reports.md"))
    assert shown(manual) == ("reports.md", "")
    for link in ("https://example.org/paper", "review.schema.json", "../tests/gone.md"):
        manual.view.anchorClicked.emit(QUrl(link))
        assert shown(manual) == ("reports.md", "")
        assert link.removeprefix("../") in manual.status.text()
    manual.back.click()
    manual.back.click()
    assert shown(manual) == ("hospital.md", "")


def test_a_search_finds_sections_on_every_page(manual, qtbot):
    manual.go_to("reading.md")
    manual.search.setText("WLMSCPFS orthanc")
    assert shown(manual) == ("reading.md", "")
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    assert shown(manual) == ("hospital.md", "what-is-spoken")
    assert len(manual.view.extraSelections()) == 2
    manual.search.setText("zzyzx")
    assert "no section" in manual.status.text()


def test_the_help_key_opens_the_current_screens_page_and_stops_play(read):
    reader = read()
    reader.hurry(Act.PLAY, Act.MANUAL)
    manual = reader.window.findChild(Manual)
    assert shown(manual)[0] == "reading.md" and not reader.playback.direction
    manual.close()


def test_the_help_key_works_in_a_dialog(reader, qtbot, qapp):
    connection = qapp.focusChanged.connect(give_dialogs_the_help_key)
    dialog = LookupDialog(reader.window, Server("127.0.0.1", 104, "UNUSED"), Patient(), "")
    dialog.open()
    until(dialog.isActiveWindow)
    qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_F1)
    assert shown(dialog.findChild(Manual)) == ("hospital.md", "looking-a-patient-up")
    dialog.close()
    qapp.disconnect(connection)


def test_about_gives_the_versions_the_model_and_the_licences(reader):
    about = About(reader.window)
    facts = until(about.facts.toPlainText)
    assert f"Villus {version('villus')}" in facts
    assert f"the shipped one, version {chosen().version}" in facts
    assert re.search(rf"pydicom {version('pydicom')}: MIT", facts)
    about.close()
