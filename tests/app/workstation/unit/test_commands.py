import csv

from app.workstation.actions import Act
from app.workstation.readers.current import current_reader, known_readers
from tests.reviews import NURSE
from tests.unit import become, cells, command, filed, finished, picking
from tests.workstation import until


def test_the_table_holds_the_studies_that_the_worklist_shows(reader, tmp_path, monkeypatch):
    filed(tmp_path, 1, "Ana", "H1")
    filed(tmp_path, 2, "Ben", "H2")
    reader.window.worklist.search.setText("ben")
    assert cells(reader) == ["Ben"]
    table = picking(monkeypatch, tmp_path / "studies.csv")
    command(reader, Act.TABLE).answer("Save…")
    until(table.exists)
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [row["patient_id"] for row in rows] == ["H2"]


def test_a_backup_restores_onto_an_empty_computer(reader, readers, tmp_path, monkeypatch):
    filed(tmp_path, 1, "Ana", "H1", sign=True)
    picking(monkeypatch, tmp_path / "backup.zip")
    assert "checked" in finished(command(become(reader, NURSE), Act.BACK_UP_UNIT))

    monkeypatch.setenv("VILLUS_HOME", str(tmp_path / "new"))
    new = readers(first_run=True)
    assert cells(new) == []
    assert "is restored" in finished(command(new, Act.RESTORE_UNIT))
    assert cells(new) == ["Ana"]
    assert NURSE in known_readers()
    assert current_reader() is new.window.reader is None


def test_a_restore_that_fails_does_not_look_like_one_that_worked(
    reader, tmp_path, monkeypatch
) -> None:
    picking(monkeypatch, tmp_path / "backup.zip").write_text("not a backup")
    working = command(reader, Act.RESTORE_UNIT).question
    until(lambda: not working.job.running)
    assert working.heading.text() == "Restoring failed"
    assert "is damaged" in finished(reader)
