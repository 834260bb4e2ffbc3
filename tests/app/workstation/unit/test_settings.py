import shutil

from app.workstation.actions import Act
from app.workstation.analysis import queue
from app.workstation.readers.current import known_readers
from app.workstation.unit.inbox import inbox_folder
from app.workstation.unit.settings.settings_window import SettingsWindow
from core.analysis import MethodName
from core.home import studies_folder, unit_folder
from core.methods.choice import Choice, chosen
from core.records import reviews_to_move, worklist
from resources import MODELS
from tests.unit import cells, command, dialog, filed, finished
from tests.workstation import until


def settings_of(reader):
    return dialog(command(reader, Act.SETTINGS), SettingsWindow)


def saved(reader, shown):
    """Whether saving closed the window."""
    closed = []
    shown.accepted.connect(lambda: closed.append(True))
    shown.save.click()
    until(lambda: closed or shown.isEnabled())
    return bool(closed)


def test_choosing_the_units_folder_offers_to_move_the_reviews_there(reader, tmp_path):
    filed(tmp_path, 1, "Ana", "H1")
    shown = settings_of(reader)
    shown.pages["The unit’s folder"].field.line.setText(f'"{tmp_path / "unit"}"')
    assert not saved(reader, shown)
    assert "There is no folder" in shown.problem.text() and unit_folder() is None
    assert shown.index.currentItem().text() == "The unit’s folder"

    (tmp_path / "unit").mkdir()
    shown.pages["Inbox"].field.line.setText(str(tmp_path / "unit" / ".."))
    shown.pages["Readers"].add.click()
    shown.pages["Readers"].people[-1].name.setText("Dr Cy")
    assert saved(reader, shown)
    assert finished(reader.answer("Move")) == "Moved 1 review."
    assert not reviews_to_move() and list((tmp_path / "unit").rglob("*.jsonl"))
    assert cells(reader) == ["Ana"]
    assert known_readers()[-1].name == "Dr Cy" and inbox_folder().samefile(tmp_path)


def test_the_chosen_model_is_used_and_a_wrong_folder_is_refused(readers, tmp_path):
    reader = readers()
    shown = settings_of(reader)
    page = shown.pages["Model"]
    page.methods[MethodName.PAPER].click()
    page.offer(tmp_path)
    assert not saved(reader, shown)
    assert "holds no model" in shown.problem.text() and chosen() == Choice()

    shutil.copytree(MODELS / "paper", tmp_path / "paper")
    assert saved(reader, shown)
    assert chosen() == Choice(MethodName.PAPER, tmp_path)
    assert queue.chosen_method().version == chosen().version


def test_freeing_space_keeps_what_is_still_to_be_read(reader, tmp_path):
    filed(tmp_path, 1, "Signed", "H1", sign=True)
    filed(tmp_path, 2, "Unsigned", "H2")
    for folder in studies_folder().iterdir():
        for version in (chosen().version, "older"):
            (folder / f"analysis-2-default-{version}-sequence.sqlite").write_bytes(bytes(1000))
    page = settings_of(reader).pages["Disk space"]
    until(lambda: page.free.text() == "Free 3.0 kB")
    page.free.click()
    until(lambda: "1.0 kB" in page.used.text())
    [kept] = studies_folder().rglob("analysis-*")
    assert {row.card.patient.name: row.card.fingerprint for row in worklist()}[
        "Unsigned"
    ] in kept.parts
    assert len(worklist()) == 2


def test_the_folder_and_the_model_cannot_change_under_an_open_study(read):
    shown = settings_of(read())
    first, second = (shown.index.visualItemRect(shown.index.item(row)) for row in (0, 1))
    assert second.top() - first.top() == first.height() == 30
    pages = shown.pages
    assert not pages["Model"].isEnabled() and not pages["The unit’s folder"].isEnabled()
