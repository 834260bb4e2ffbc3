from PySide6.QtWidgets import QLabel

from app.widgets.dialogs import Question
from app.workstation.actions import Act
from app.workstation.panels.landmark_sheet import LandmarkSheet
from app.workstation.state import suggestions
from app.workstation.state.halving import PICTURES
from app.workstation.unit.settings.learning import Adopting
from app.workstation.unit.settings.settings_window import SettingsWindow
from core.learning.models import current_model, kept_models
from core.methods.choice import Choice, chosen
from core.review import Landmark
from tests.learning import read_rightly
from tests.unit import command, dialog
from tests.workstation import until


def model_page(reader):
    settings = dialog(command(reader, Act.SETTINGS), SettingsWindow)
    settings.index.setCurrentRow(list(settings.pages).index("Model"))
    return settings, settings.pages["Model"]


def words_in(question):
    return " ".join(each.text() for each in question.findChildren(QLabel))


def test_a_learnt_model_is_used_only_once_it_is_adopted_and_that_can_be_undone(reader):
    for number in range(5):
        read_rightly(number, current_model())
    settings, page = model_page(reader)
    page.learn.click()
    offer = dialog(reader, Adopting)
    assert "Lesions found 10 of 15 15 of 15" in words_in(offer)
    assert offer.buttons["Adopt the new model"].isDefault()
    assert chosen() == Choice() and not kept_models()

    offer.buttons["Adopt the new model"].click()
    until(page.adopted.isVisible)
    settings.save.click()
    until(lambda: [chosen().model] == kept_models())
    assert current_model().learnt.start == Choice().version

    until(lambda: not any(e.isVisible() for e in reader.window.findChildren(SettingsWindow)))
    settings, page = model_page(reader)
    page.model.show_value(None)
    settings.save.click()
    until(lambda: chosen() == Choice())


def test_with_no_signed_study_the_button_says_so(reader):
    _, page = model_page(reader)
    page.learn.click()
    until(lambda: any("too few" in words_in(each) for each in page.findChildren(Question)))
    assert not kept_models()


def test_a_proposed_landmark_is_named_on_the_first_sheet_and_marked_only_by_the_reader(
    read, monkeypatch
):
    proposed = {Landmark.GASTRIC: 100}
    monkeypatch.setattr(suggestions, "proposed_landmarks", lambda *_: proposed)
    reader = read()
    sheet = reader.window.findChild(LandmarkSheet)
    sheet.begin(Landmark.GASTRIC)
    assert [at for at in sheet.cards.items if "Proposed" in sheet._card(at).title] == [100]
    assert not reader.window.session.review.landmarks.marked
    assert len(sheet.search.chosen(sheet.cards.items, 100).left) <= PICTURES
