import os
import sys
from datetime import date, timedelta

from PySide6.QtWidgets import QLineEdit

from app.workstation.worklist.worklist_table import Column
from core.home import studies_folder
from core.records import back_up, delete_records, growing_worklist, open_record
from core.study import open_study
from tests.reviews import NURSE, capturing
from tests.studies import make_video
from tests.unit import cells, drop, entered, filed, finished, picking
from tests.workstation import until


def ago(days):
    return date.today() - timedelta(days)


def menu_of(reader, row):
    page = reader.window.worklist
    page.table.selectRow(row)
    page.menu.aboutToShow.emit()
    return page.menu


def pick(box, caption):
    box.setCurrentText(caption)
    box.activated.emit(box.currentIndex())


def test_a_first_listing_grows_from_the_latest_study(tmp_path, monkeypatch):
    monkeypatch.setattr(sys.modules[growing_worklist.__module__], "PARTIAL_EVERY", 0)
    filed(tmp_path, 1, "Ana", "H1")
    os.utime(next(studies_folder().iterdir()), (0, 0))
    filed(tmp_path, 2, "Ben", "H2")
    first, again = (
        [[row.card.patient.name for row in rows] for rows in growing_worklist()] for _ in range(2)
    )
    assert first == [[], ["Ben"], ["Ben", "Ana"]]
    assert again == [["Ben", "Ana"]]


def test_patients_stay_together_in_order_of_urgency_and_can_be_filtered(reader, tmp_path):
    filed(tmp_path, 1, "Ana", "H1", day=ago(400), sign=True)
    filed(tmp_path, 2, "Ben", "H2", day=ago(3), by=NURSE)
    filed(tmp_path, 3, "ana", "h1", day=ago(9))
    assert cells(reader) == ["ana", "   ↳ Ana", "Ben"]
    menu_of(reader, 2).urgent.trigger()
    until(lambda: cells(reader, Column.WAITING) == ["Urgent · 3 days", "9 days", ""])

    filters = reader.window.worklist.filters
    for box, caption, names in (
        (filters.state, "Signed", ["Ana"]),
        (filters.reader, "Ann", ["Ben"]),
        (filters.period, "Last 30 days", ["Ben", "ana"]),
    ):
        filters.clear()
        pick(box, caption)
        assert cells(reader) == names


def test_one_id_with_two_names_is_pointed_out_and_can_be_corrected(reader, tmp_path):
    filed(tmp_path, 1, "Ana Lima", "H1", day=ago(9))
    filed(tmp_path, 2, "Wrong Name", "H1", day=ago(1))
    assert cells(reader) == ["Ana Lima", "Wrong Name"]
    assert "another name" in reader.window.worklist.problem.text()
    menu_of(reader, 1).refile.trigger()
    for field, text in zip(reader.question.findChildren(QLineEdit), ("Ben", "H2"), strict=False):
        field.setText(text)
    reader.answer("Correct")
    until(lambda: cells(reader) == ["Ana Lima", "Ben"])
    assert not reader.window.worklist.problem.text()
    until(lambda: all(b"Wrong" not in f.read_bytes() for f in studies_folder().rglob("*.jsonl")))


def test_a_row_opens_no_other_patients_file_and_finds_its_own(reader, tmp_path, monkeypatch):
    path = filed(tmp_path, 1, "Ana", "H1")
    moved = path.rename(tmp_path / "moved.mp4")
    make_video(path, 30, first=900)
    assert cells(reader) == ["Ana"]
    reader.hurry("Return")
    notice = reader.window.worklist.notice
    until(notice.isVisible)
    assert "another patient" in notice.words.text() and not reader.window.session

    path.unlink()
    picking(monkeypatch, moved)
    reader.press("Return").answer("Find a file…")
    assert until(lambda: reader.window.session).review.patient.name == "Ana"


def test_a_damaged_review_is_named_with_the_way_back(reader, tmp_path):
    filed(tmp_path, 1, "Ana", "H1", sign=True)
    max(studies_folder().rglob("*.jsonl"), key=lambda file: file.stat().st_size).write_bytes(b"")
    assert cells(reader, Column.STATE) == ["●  Damaged"]
    assert "Import a backup" in reader.window.worklist.problem.text()


def test_ready_is_said_only_while_the_chosen_models_analysis_is_there(reader, method, tmp_path):
    reader.window.enlist([make_video(tmp_path / "1.mp4", 10)])
    until(lambda: cells(reader, Column.STATE) == ["●  Ready"])
    for store in studies_folder().rglob("analysis-*.sqlite"):
        store.unlink()
    assert cells(reader, Column.STATE) == ["●  Waiting"]


def test_a_signed_report_and_a_review_are_saved_without_the_study(reader, tmp_path, monkeypatch):
    filed(tmp_path, 1, "Ana", "H1", sign=True).unlink()
    cells(reader)
    report = picking(monkeypatch, tmp_path / "out" / "report.pdf")
    menu_of(reader, 0).report.trigger()
    until(report.exists)
    assert report.read_bytes() == b"%PDF signed"
    picking(monkeypatch, tmp_path / "out" / "ana")
    menu_of(reader, 0).back_up.trigger()
    until((tmp_path / "out" / "ana.villus").exists)


def test_dropped_reviews_go_to_their_own_studies(reader, tmp_path):
    for number in (1, 2):
        path = filed(tmp_path, number, f"P{number}", "", capturing(3))
        with open_record(study := open_study(path)) as record:
            back_up(record, tmp_path / f"{number}.villus")
        delete_records(study.fingerprint)
    entered(tmp_path / "1.mp4", NURSE)
    drop(reader, tmp_path / "1.villus", tmp_path / "2.villus")
    said = finished(reader)
    assert "Imported 1 review" in said and "2.villus is the review of a study that is not" in said
    assert cells(reader) == ["P1"]


def test_the_units_worklist_shows_who_reads_and_says_when_it_is_away(reader, tmp_path, monkeypatch):
    monkeypatch.setenv("VILLUS_UNIT", str(unit := tmp_path / "unit"))
    with monkeypatch.context() as other:
        other.setenv("VILLUS_HOME", str(tmp_path / "other computer"))
        record = open_record(open_study(filed(tmp_path, 1, "Ana", "H1")), NURSE)
        record.sync()
    assert cells(reader, Column.READERS) == ["Open: Ann"]
    record.close()
    assert cells(reader, Column.READERS) == ["Dr Bo"]
    assert reader.press("Return") and until(lambda: reader.question).windowTitle().startswith(
        "Where"
    )
    reader.answer("Cancel")

    unit.rename(tmp_path / "away")
    assert cells(reader) == ["Ana"]
    assert "may be out of date" in reader.window.worklist.stale.words.text()
    (tmp_path / "away").rename(unit)
    assert cells(reader) and reader.window.worklist.stale.isHidden()
