from app.settings import settings
from app.workstation.actions import Act
from app.workstation.analysis.queue import StudyAddress
from app.workstation.readers.current import current_reader
from core.review import Reader
from tests.reviews import NURSE, PHYSICIAN
from tests.unit import become, cells, filed
from tests.workstation import until


def test_a_first_run_enters_nothing_until_someone_says_who_they_are(readers, method, tmp_path):
    study = filed(tmp_path, 1, "Ana", "H1")
    reader = readers(first_run=True)
    assert cells(reader) == ["Ana"]
    reader.window.worklist.menu.aboutToShow.emit()
    reader.window.worklist.menu.urgent.trigger()
    assert not reader.answer("Cancel").window.worklist.row.card.summary.urgent

    reader.window.open(StudyAddress(study))
    reader.type(NURSE.name)
    assert "Choose the role" in reader.press("Return").question.problem.text()
    assert reader.window.session is None
    reader.press("Space", "Return")
    assert until(lambda: reader.window.session).review.reader == current_reader() == NURSE


def test_a_known_reader_is_one_key_away_and_brings_their_role(read):
    reader = become(become(read(), NURSE), PHYSICIAN)
    reader.press(Act.READER, "Down")
    assert reader.question.roles[NURSE.role].isChecked()
    reader.question.name.clear()
    assert reader.answer("Read").question.problem.isVisible()
    reader.type("dr")
    assert "Choose the role" in reader.press("Return").question.problem.text()
    reader.question.name.setFocus()
    reader.press("End").type("  bo")
    assert reader.question.roles[PHYSICIAN.role].isChecked()
    assert reader.answer("Cancel").reader == current_reader() == PHYSICIAN


def test_the_name_that_the_first_release_kept_is_still_the_reader():
    settings().setValue("reader", "Lima, Ana")
    assert current_reader() == Reader("Lima, Ana")
