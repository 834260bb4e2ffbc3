from dataclasses import replace
from datetime import date

import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QPushButton, QWidget

from app.jobs import stop_all
from app.report.chosen_report import Shown
from app.report.editor import ReportEditor
from app.report.export_menu import print_on
from app.report.letterhead import LetterheadSettings
from app.report.passing import PassQuestion
from app.report.settling import SettleQuestion
from app.report.sign_dialog import SignDialog
from app.widgets.dialogs import Question
from core.errors import VillusError
from core.records import open_record
from core.report.phrases import Topic, phrases
from core.review import Landmarks, Letterhead, Reader, Review, Role, Verdict
from tests.reports import SIGNER, decided, edited, finding, pages_of, saved, signed
from tests.workstation import until


@pytest.fixture
def open_editor(qtbot):
    """Opens an editor whose edits are saved to the record, as the window does."""

    def opened(case):
        editor = ReportEditor(saved(case))
        qtbot.addWidget(editor)

        def save(_description, edit):
            case.record.edit(edit)
            editor.set_case(case.with_review(case.record.review))

        editor.edited.connect(save, Qt.ConnectionType.QueuedConnection)
        editor.show()
        previewed(qtbot, editor, "Capsule endoscopy")
        return editor

    yield opened
    stop_all()


def asked(editor, kind):
    return until(lambda: next((d for d in editor.findChildren(kind) if d.isVisible()), None))


def words_in(dialog):
    return "\n".join(each.text() for each in dialog.findChildren(QLabel) if each.isVisible())


def previewed(qtbot, editor, words):
    until(lambda: words in editor.preview.html)


def field(editor, name):
    return next(each for each in editor.findChildren(QWidget) if each.accessibleName() == name)


def export(editor, caption, path):
    def choose():
        dialog = editor.findChild(QFileDialog)
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    QTimer.singleShot(0, choose)
    next(each for each in editor.exports.actions() if each.text() == caption).trigger()


def pick(qtbot, box, steps):
    for _ in range(steps):
        qtbot.keyClick(box, Qt.Key.Key_Down)


def test_what_is_typed_is_previewed_and_saved(case, open_editor, qtbot):
    editor = open_editor(case)
    qtbot.keyClicks(field(editor, "Name"), "Okafor, Ada")
    qtbot.keyClicks(field(editor, "Date of birth"), "24.3.1961\r")
    previewed(qtbot, editor, "24 Mar 1961")
    patient = case.record.review.patient
    assert (patient.name, patient.birth_date) == ("Okafor, Ada", date(1961, 3, 24))


def test_closing_at_once_loses_nothing(case, open_editor, qtbot):
    editor = open_editor(case)
    qtbot.keyClicks(field(editor, "Patient ID"), "77")
    editor.reject()
    until(lambda: case.record.review.patient.id == "77")


def test_a_late_save_does_not_undo_newer_typing(case, open_editor, qtbot):
    editor = open_editor(case)
    qtbot.keyClicks(field(editor, "Name"), "Ada")
    editor.set_case(case.with_review(replace(case.review, position=5)))
    assert field(editor, "Name").text() == editor.case.review.patient.name == "Ada"


def test_a_date_with_two_meanings_is_not_guessed(case, open_editor, qtbot):
    editor = open_editor(case)
    qtbot.keyClicks(field(editor, "Date of birth"), "3/4/1961\r")
    assert editor.isVisible() and editor.case.review.patient.birth_date is None
    shown = [each.text() for each in editor.findChildren(QLabel) if each.isVisible()]
    assert any("4 Mar 1961 or 3 Apr 1961" in words for words in shown)
    with pytest.raises(VillusError, match="Date of birth"):
        editor.study.check()


def test_the_conclusion_follows_the_findings_until_it_is_edited(case, open_editor, qtbot):
    editor = open_editor(edited(case, findings=(finding(65),)))
    text = editor.conclusion.conclusion
    assert text.toPlainText().startswith("Ulcer in the second tertile")
    assert editor.case.review.details.conclusion == ""
    qtbot.keyClicks(text, "Deep. ")
    previewed(qtbot, editor, "Deep. Ulcer in the second")
    editor.conclusion.redraft.click()
    assert editor.case.review.details.conclusion == ""


def test_picking_a_target_suggests_its_route(case, open_editor, qtbot):
    editor = open_editor(edited(case, findings=(finding(12), finding(100))))
    assert editor.conclusion.target.count() == 2
    pick(qtbot, editor.conclusion.target, 1)
    previewed(qtbot, editor, "the anal route")


def test_proposed_cleanliness_is_reported_only_once_it_is_confirmed(case, open_editor, qtbot):
    case.analysis.rows["visibility"] = [0.95] * 50 + [0.8] * 30 + [0.6] * 40
    editor = open_editor(edited(case))
    assert "Not graded" in editor.preview.html
    editor.scores.confirm.click()
    previewed(qtbot, editor, "Cleansing was inadequate")
    assert case.record.review.scores.cleanliness == (3, 2, 1)


def test_the_score_forms_are_optional(case, open_editor, qtbot):
    editor = open_editor(edited(case))
    editor.scores.lewis.used.click()
    pick(qtbot, field(editor, "Ulcer Second number"), 1)
    editor.scores.cecdai.used.click()
    pick(qtbot, field(editor, "Distal inflammation"), 4)
    pick(qtbot, field(editor, "Distal extent"), 2)
    previewed(qtbot, editor, "Lewis score 135; CECDAI 8")
    editor.scores.lewis.used.click()
    assert editor.case.review.scores.lewis is None


def test_a_proposed_score_is_accepted_and_goes_out_of_date(case, open_editor, qtbot):
    editor = open_editor(edited(case, findings=(finding(65),)))
    editor.tabs.setCurrentIndex(1)
    lewis = editor.scores.lewis
    assert "The findings give 135 (mild)" in words_in(lewis) and "3 (single) × 5" in words_in(lewis)
    assert "Lewis" not in editor.preview.html
    lewis.accept.click()
    previewed(qtbot, editor, "Lewis score 135")
    pick(qtbot, field(editor, "1. Ulcer: circumference"), 1)
    previewed(qtbot, editor, "out of date")
    assert case.record.review.findings[0].facts and "Out of date" in words_in(lewis)
    lewis.keep.click()
    until(lambda: "out of date" not in editor.preview.html)
    assert "Out of date" not in words_in(lewis)


def test_settings_give_the_next_report_its_letterhead(case, open_editor, qtbot):
    qtbot.addWidget(page := LetterheadSettings())
    qtbot.keyClicks(field(page, "Hospital"), "General")
    page.save()
    assert open_editor(case).case.review.letterhead == Letterhead("General")


def test_the_letterhead_is_remembered_for_the_next_report(case, open_editor, qtbot, tmp_path):
    Image.new("RGB", (3000, 600), "navy").save(tmp_path / "logo.jpg")
    editor = open_editor(case)
    qtbot.keyClicks(field(editor, "Hospital"), "General, East")
    editor.letterhead.load_logo(tmp_path / "logo.jpg")
    previewed(qtbot, editor, 'alt="Logo"')
    letterhead = case.record.review.letterhead
    assert letterhead == Letterhead("General, East", letterhead.logo)
    assert open_editor(case.with_review(Review(reader=SIGNER))).case.review.letterhead == letterhead


def test_a_signed_report_is_read_only_until_it_is_amended_with_a_reason(case, open_editor, qtbot):
    editor = open_editor(edited(case))
    editor.sign.click()
    dialog = asked(editor, SignDialog)
    assert not dialog.sign.isEnabled()
    dialog.ticks[0].click()
    dialog.sign.click()
    previewed(qtbot, editor, "Signed, version 1")
    signature = case.record.review.signature
    assert (signature.signer, signature.acknowledgement) == ("Dr Signer", "5 events left undecided")
    assert not field(editor, "Preparation").isEnabled() and editor.sign.text() == "Amend…"

    editor.sign.click()
    question = asked(editor, Question)
    question.buttons["OK"].click()
    assert "needs a reason" in words_in(question)
    qtbot.keyClicks(question.findChild(QLineEdit), "Wrong preparation\r")
    previewed(qtbot, editor, "Draft of version 2")
    assert field(editor, "Preparation").isEnabled() and "Wrong preparation" in editor.lock.text()
    pick(qtbot, editor.version, 1)
    previewed(qtbot, editor, "Signed, version 1")


def test_words_that_the_findings_have_overtaken_are_shown_before_signing(case, open_editor, qtbot):
    editor = open_editor(decided(edited(case), Verdict.REJECTED))
    editor.conclusion.conclusion.setPlainText("Normal study.")
    until(lambda: case.record.review.details.conclusion)
    editor.edited.emit("Capture", lambda review: review.with_finding(finding(65)))
    previewed(qtbot, editor, "1. Ulcer")
    editor.sign.click()
    dialog = asked(editor, SignDialog)
    assert "Was: No finding.\nNow: Ulcer in the second tertile" in words_in(dialog)
    assert "says “normal”" in words_in(dialog) and not dialog.sign.isEnabled()
    next(b for b in dialog.findChildren(QPushButton) if b.text() == "Change the text").click()
    assert editor.conclusion.isVisible()
    editor.conclusion.redraft.click()
    editor.sign.click()
    assert asked(editor, SignDialog).ticks == []


def test_conflicts_and_nameless_findings_are_settled_on_the_way_to_signing(
    case, open_editor, qtbot
):
    case = saved(edited(case, findings=(finding(65, "Finding"),)))
    with open_record(case.study, Reader("Nurse", Role.PRE_READER)) as other:
        other.edit(lambda review: replace(review, landmarks=Landmarks(10, 25, 110)))
    case.record.edit(lambda review: replace(review, landmarks=Landmarks(10, 22, 110)))
    case.record.sync()
    editor = open_editor(case.with_review(case.record.review))
    editor.sign.click()
    question = asked(editor, SettleQuestion)
    question.buttons["Continue"].click()
    assert "Choose one side" in words_in(question)
    next(side for side in question.sides[0].buttons() if "Nurse" in side.text()).click()
    question.buttons["Continue"].click()
    question = asked(editor, SettleQuestion)
    question.types[0].setEditText("Polyp")
    question.buttons["Continue"].click()
    asked(editor, SignDialog)
    review = case.record.review
    assert (review.landmarks.duodenal, review.findings[0].type) == (25, "Polyp")


def test_a_pre_reader_is_told_why_they_cannot_sign(case, open_editor):
    with open_record(case.study, Reader("Nurse", Role.PRE_READER)) as record:
        editor = open_editor(replace(case, record=record, review=record.review))
        assert not editor.sign.isEnabled() and "Only a physician" in editor.sign.toolTip()


def test_a_phrase_is_saved_and_inserted_by_a_key_each(case, open_editor, qtbot):
    editor = open_editor(edited(case))
    editor.tabs.setCurrentIndex(2)
    text = field(editor, "Recommendation")
    editor.activateWindow()
    text.setFocus()
    until(text.hasFocus)
    qtbot.keyClicks(text, "Stop NSAIDs.")
    qtbot.keyClick(text, Qt.Key.Key_0, Qt.KeyboardModifier.ControlModifier)
    until(lambda: field(editor, "Phrases for the recommendation").offered)
    assert phrases(Topic.RECOMMENDATION) == ["Stop NSAIDs."]
    text.clear()
    qtbot.keyClicks(text, "Iron.")
    qtbot.keyClick(text, Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    assert editor.case.review.details.recommendation == "Iron. Stop NSAIDs."


def test_the_text_can_be_copied(case, open_editor):
    editor = open_editor(signed(edited(case, findings=(finding(65, note="Deep"),))))
    editor.copy.click()
    text = until(QApplication.clipboard().text)
    assert "Signed, version 1. Dr Signer" in text and "ID: H-204817" in text
    assert "1. Ulcer · 01:48:20 (frame 66) · Small bowel, second tertile\n   Deep" in text


def test_the_chosen_pages_are_printed(case, tmp_path):
    printer = QPrinter(QPrinter.PrinterMode.HighResolution)
    printer.setOutputFileName(str(tmp_path / "printed.pdf"))
    printer.setFromTo(2, 2)
    *_, said = print_on(printer, Shown(edited(case, findings=(finding(65),))))
    (page,) = pages_of((tmp_path / "printed.pdf").read_bytes())
    assert "Findings in detail" in page and said == "Sent 1 page to the printer."


def test_a_doubtful_picture_is_anonymous_only_once_it_is_passed(case, open_editor, qtbot):
    editor = open_editor(edited(case, findings=(finding(5),)))
    editor.anonymous.click()
    previewed(qtbot, editor, "<b>Anonymous.</b>")
    assert 'alt="Finding 1: Ulcer"' not in editor.preview.html
    editor.withheld.click()
    question = asked(editor, PassQuestion)
    question.ticks["finding-001-frame-000006"].click()
    question.buttons["Include the ticked"].click()
    previewed(qtbot, editor, 'alt="Finding 1: Ulcer"')


def test_the_anonymous_copy_can_be_previewed_and_exported(case, open_editor, qtbot):
    path = case.study.path.with_name("report.pdf")
    editor = open_editor(decided(edited(case), Verdict.CONFIRMED))
    editor.anonymous.click()
    previewed(qtbot, editor, "<b>Anonymous.</b>")
    export(editor, "Report as PDF…", path.with_suffix(""))
    until(lambda: "Wrote" in editor.status.text())
    first = pages_of(path.read_bytes())[0]
    assert "Hookworm: an estimated 3 worms" in first and "Núñez" not in first


def test_an_export_that_fails_says_why(case, open_editor, qtbot, tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    editor = open_editor(case)
    case.study.path.unlink()
    export(editor, "Pictures…", folder)
    told = until(lambda: editor.findChild(Question))
    assert any("study.mp4" in words.text() for words in told.findChildren(QLabel))
    assert list(folder.iterdir()) == []
