from datetime import date

from PySide6.QtWidgets import QFileDialog, QLineEdit

from app.workstation.actions import Act
from app.workstation.analysis.queue import StudyAddress
from app.workstation.reading.reading_page import ReadingPage
from core.analysis import Status
from core.records import State, worklist
from core.review import Patient
from tests.studies import make_stills, make_video
from tests.unit import drop
from tests.workstation import until


def states():
    return {row.card.name: row.state for row in worklist()}


def test_a_dropped_study_asks_whose_it_is_and_is_found_again_by_search(reader, video):
    drop(reader, video)
    until(lambda: reader.question)
    for typed in ("Ana Lima", "H-77", "3/4/1964"):
        reader.type(typed)
        reader.hurry("Tab")
    reader.question.capsule.setEditText("Olympus EC-10")
    reader.question.excerpts.setChecked(True)
    assert reader.answer("Save").question.problem.isVisible()  # March or April?
    reader.question.patient.findChildren(QLineEdit)[2].setText("1964-04-03")
    reader.answer("Save")
    assert reader.review.patient == Patient("Ana Lima", "H-77", date(1964, 4, 3))
    assert "2 min (2 frames a second, Olympus EC-10)" in reader.header.facts.text()
    assert reader.header.chips["Excerpts"].isVisible()

    reader.go_to(77).press(Act.STEP, Act.WORKLIST)
    table = reader.window.worklist.model
    until(lambda: table.shown and table.shown[0].state is State.IN_REVIEW)
    reader.type("nobody")
    assert not table.shown
    reader.window.worklist.search.setText("lima")
    reader.hurry("Return")
    until(lambda: reader.window.session)
    assert reader.settle().index == 77
    assert reader.question is None


def test_closing_the_window_while_a_study_opens_closes_the_study(reader, video):
    reader.window.open(StudyAddress(video))
    until(lambda: reader.window.findChild(ReadingPage))
    reader.window.close()
    until(lambda: not reader.window.findChild(ReadingPage))
    assert reader.window.session is None


def test_a_foreign_file_is_refused_in_plain_words(reader, tmp_path):
    (tmp_path / "study.gvi").write_bytes(b"closed format" * 99)
    drop(reader, tmp_path / "study.gvi")
    notice = reader.window.worklist.notice
    until(notice.isVisible)
    assert "export video from the vendor" in notice.words.text()


def test_clips_are_joined_only_when_the_user_says_so(reader, tmp_path):
    for number in (1, 2):
        make_video(tmp_path / f"{number}.mp4", 10, first=100 * number)
    drop(reader, tmp_path)
    clips = until(lambda: reader.question).clips
    until(lambda: clips.item(1).text() == "2.mp4\n10 frames")
    reader.hurry("Return")
    until(lambda: states() == {"1.mp4": State.READY, "2.mp4": State.READY})
    assert reader.window.session is None

    drop(reader, tmp_path)
    reader.answer("Yes, join them")
    assert until(lambda: reader.window.session).study.frame_count == 20


def test_the_study_can_be_read_while_its_lanes_fill_and_others_wait(
    reader, method, video, tmp_path
):
    method.going.clear()
    other = make_video(tmp_path / "other.mp4", 40, first=500)
    reader.window.enlist([other])
    until(lambda: reader.window.queue.progress)
    reader.open(video).answer("Later")
    until(lambda: reader.suggestions.status(0) is not Status.PENDING)
    assert [source.path for source in reader.window.queue.waiting] == [video, other]
    assert reader.go_to(200).suggestions.status(199) is Status.PENDING
    assert "1 more waiting" in reader.window.status.analysis.text()

    reader.press(Act.PAUSE_ANALYSIS)
    assert "paused" in reader.window.status.analysis.text()
    method.going.set()
    reader.press(Act.PAUSE_ANALYSIS).analysed()
    until(lambda: states()["other.mp4"] is State.READY)


def test_closing_during_analysis_keeps_the_study_queued_for_next_time(readers, method, video):
    method.going.clear()
    first = readers().open(video).answer("Later")
    until(lambda: first.window.queue.progress and first.window.queue.progress.done)
    first.window.close()
    until(lambda: first.window.isHidden() and not first.window.queue.running)
    method.going.set()
    second = readers()
    until(lambda: len(set(method.examined)) == 240 and not second.window.queue.waiting)


def test_a_study_never_shows_the_analysis_of_the_file_that_it_replaced(reader, method, tmp_path):
    method.going.clear()
    path = make_video(tmp_path / "export.mp4", 100)
    reader.window.enlist([path])
    until(lambda: reader.window.queue.progress and reader.window.queue.progress.done)
    reader.press(Act.PAUSE_ANALYSIS)
    until(lambda: not reader.window.queue.running)
    make_video(path, 20, first=900)
    method.going.set()
    reader.open(path).answer("Later")
    assert len(until(lambda: reader.suggestions.summary).analysis.rows) == 20
    assert "has changed" in next(iter(until(lambda: reader.window.queue.failures).values()))


def test_the_earlier_review_is_offered_when_stills_are_added(reader, tmp_path):
    folder = make_stills(tmp_path / "stills", 5, first=10)
    reader.open(folder).answer("Later").press(Act.STEP, Act.DUODENAL, Act.WORKLIST)
    make_stills(folder, 3)
    reader.open(folder).answer("Carry it over")
    until(lambda: reader.review.landmarks.duodenal == 4)


def test_a_review_is_backed_up_deleted_and_imported(read, video, tmp_path, monkeypatch):
    backup = tmp_path / "handover.villus"
    for dialog in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(backup), ""))
    reader = read().go_to(9).press(Act.GASTRIC)
    commands = reader.window.commands
    commands[Act.BACK_UP].trigger()
    until(backup.exists)

    commands[Act.DELETE_RECORDS].trigger()
    assert reader.press("Return").window.session  # Enter keeps them
    commands[Act.DELETE_RECORDS].trigger()
    reader.answer("Delete")
    until(lambda: not worklist())
    assert video.exists()

    assert reader.open(video).answer("Later").review.landmarks.gastric is None
    commands[Act.IMPORT].trigger()
    until(lambda: reader.review.landmarks.gastric == 8)
