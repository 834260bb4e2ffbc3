"""Studies with records, and ways of working the unit's windows."""

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from app.workstation.actions import Act
from app.workstation.worklist.worklist_table import Column
from core.records import open_record
from core.study import open_study
from tests.reviews import PHYSICIAN, setting
from tests.studies import make_video
from tests.workstation import LEFT, until


def entered(path, reader, *edits, sign=False):
    """Enter edits in a study's record, as another window would."""
    with open_record(open_study(path), reader) as record:
        for edit in edits:
            record.edit(edit)
        if sign:
            record.sign(record.review.signed(reader.name), {"report.pdf": b"%PDF signed"})
    return path


def filed(folder, number, name, id, *edits, day=None, by=PHYSICIAN, sign=False):
    """A study of 30 frames that someone has looked at."""
    path = make_video(folder / f"{number}.mp4", 30, first=100 * number)
    who = setting(patient={"name": name, "id": id}, details={"study_date": day})
    return entered(path, by, who, lambda review: review.with_viewed([5]), *edits, sign=sign)


def dialog(reader, kind):
    return until(lambda: next((e for e in reader.window.findChildren(kind) if e.isVisible()), None))


def command(reader, act):
    reader.window.commands[act].trigger()
    return reader


def become(reader, who):
    """Change reader as a user does. An open study is opened again."""
    before = reader.window.session
    question = command(reader, Act.READER).question
    question.name.setText(who.name)
    question.roles[who.role].click()
    reader.answer("Read")
    until(lambda: not before or reader.window.session not in (None, before))
    return reader.settle()


def cells(reader, column=Column.PATIENT):
    """One column of the worklist, which is first asked to look again."""
    page = reader.window.worklist
    page.refresh()
    until(lambda: not page._reading.busy)
    return [page.model.index(row, column).data() for row in range(page.model.rowCount())]


def picking(monkeypatch, path):
    """Every file dialog from now on is answered with this path."""
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(path), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(path)], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
    return path


def finished(reader):
    """What a piece of long work says at its end. Its dialog is then closed."""
    working = until(lambda: reader.question)
    until(lambda: not working.job.running)
    said = f"{working.words.text()} {working.problems.toPlainText()}".strip()
    reader.answer("Stop")
    return said


def drop(reader, *paths):
    files = QMimeData()
    files.setUrls([QUrl.fromLocalFile(path) for path in paths])
    rest = Qt.DropAction.CopyAction, files, LEFT, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(reader.window, QDragEnterEvent(QPointF(9, 99), *rest))
    QApplication.sendEvent(reader.window, QDropEvent(QPointF(9, 99), *rest))
