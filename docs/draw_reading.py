"""Draws the pictures of the README and of reading.md, by reading the demo in a real window.

python -m docs.draw_reading [FOLDER]

FOLDER keeps the demo and its analysis for the next run. The review is begun afresh.
"""

import os
import shutil
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from PySide6.QtWidgets import QApplication

from app.jobs import stop_all
from app.settings import settings
from app.workstation.actions import Act
from app.workstation.application import prepare
from app.workstation.state.steps import GuideStep
from core import review
from core.labels import Label
from core.synthetic import journey
from tests.workstation import Reader, pixels_of, until, wait

IMAGES = Path(__file__).parent / "images"


def draw(reader):

    def save(name, widget=reader.window):
        wait(4)  # for the thumbnails
        if reader.window.session:
            reader.toast.hide()
        picture = Image.fromarray(pixels_of(widget))
        picture.save(IMAGES / name, optimize=True, quality=85, subsampling=0)

    def surest(label, frames):
        found = (each.event for each in reader.suggestions.events)
        within = [event for event in found if event.label is label and event.best in frames]
        return max(within, key=lambda event: event.confidence).best if within else frames.start + 9

    reader.window.reader = review.Reader("Demo reader")
    reader.window.open_demo()
    until(lambda: reader.window.session, 600)
    until(lambda: not reader.window.queue.waiting, 1800)
    reader.analysed().press(Act.DETAILS)
    save("reading-details.jpg", reader.question)
    reader.answer("Later").press(Act.NEXT_STEP).find_landmarks(0)
    reader.playback.go_to(journey.DUODENUM + 20)
    reader.pictured(reader.panels.landmark_sheet.cards)
    save("reading-landmarks.jpg", reader.arrangement)
    reader.find_landmarks(journey.DUODENUM, journey.CAECUM)

    reader.guide.go_to(GuideStep.EVENTS)
    reader.settle().press(Act.CONFIRM, Act.CONFIRM)
    reader.pictured(reader.panels.sheet.cards)
    save("reading-sheet.jpg", reader.arrangement)

    reader.press(Act.SHEET)
    reader.go_to(surest(Label.HOOKWORM, journey.WORMS[2]) + 1)
    save("workstation.png")

    blood = surest(Label.BLEEDING, journey.BLOOD[0]) + 1
    reader.go_to(blood).press(Act.CONFIRM).go_to(blood).press(Act.ARROW)
    side = journey.SIZE
    reader.drag(reader.viewer, *(reader.on_frame(side * at, side * at) for at in (0.22, 0.4)))
    reader.panels.findings.form.potential.setFocus()
    reader.type("P2")
    reader.press("Tab").type("f")
    reader.press("Esc")
    save("reading-finding.jpg", reader.arrangement)


@contextmanager
def unread_home():
    """Keeps the records in FOLDER, or else in a folder that is then deleted, with no review."""
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["VILLUS_HOME"] = sys.argv[1] if len(sys.argv) > 1 else scratch
        for journal in Path(os.environ["VILLUS_HOME"]).glob("studies/*/journal*"):
            shutil.rmtree(journal) if journal.is_dir() else journal.unlink()
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        yield Path(scratch)


def main():
    with unread_home():
        prepare(application := QApplication([]))
        settings().clear()
        reader = Reader((1500, 880))
        try:
            draw(reader)
        finally:
            reader.window.leave()
            reader.window.close()
            stop_all()
            application.processEvents()
            application.shutdown()


if __name__ == "__main__":
    main()
