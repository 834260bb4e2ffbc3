"""Draws the pictures of reports.md, from a read of the demo. It needs Poppler's pdftoppm.

python -m docs.draw_report
"""

import os
import subprocess
import tempfile
from pathlib import Path

from app.report.exporting import Export, export
from PIL import Image, ImageOps
from PySide6.QtWidgets import QApplication

from app.jobs import stop_all
from app.report.editor import ReportEditor
from app.widgets.theme import apply_theme
from core.analysis import analyse, summarise
from core.labels import Label
from core.methods import load_method
from core.report import Case
from core.review import Details, Landmarks, Patient, Review, Scores, Verdict, decide, open_record
from core.study import Timing, open_study
from core.synthetic import journey
from core.synthetic.demo import RATE, demo_study
from tests.workstation import until

IMAGES = Path(__file__).parent / "images"
DRAWN = {Label.HOOKWORM: journey.WORMS, Label.BLEEDING: journey.BLOOD}


def read(record):
    """A reader confirms what was really drawn, and rejects the rest."""
    study, method = record.study, load_method()
    *_, last = analyse(study, method)
    review = Review(
        Patient("Synthetic demo", "DEMO-1"),
        Details(indication="Iron-deficiency anaemia", complications="None"),
        scores=Scores((3, 2, 2)),
        timing=Timing(rate=RATE),
        landmarks=Landmarks(0, journey.DUODENUM, journey.CAECUM),
    ).with_viewed("Demo reader", range(study.frame_count))
    for event in summarise(last.analysis, method).events:
        real = any(event.best in frames for frames in DRAWN.get(event.label, ()))
        verdict = Verdict.CONFIRMED if real else Verdict.REJECTED
        review = decide(review, [event], verdict, "Demo reader")
    return Case(study, record, review, last.analysis, method)


def draw_pages(case, folder):
    [pdf] = export(Export.PDF, case, folder / "report.pdf")
    subprocess.run(["pdftoppm", "-r", "80", "-l", "2", "-png", pdf, folder / "page"], check=True)
    pages = [ImageOps.expand(Image.open(f), 8, "#d8dce1") for f in sorted(folder.glob("page*"))]
    spread = Image.new("RGB", (2 * pages[0].width, pages[0].height))
    for place, page in enumerate(pages):
        spread.paste(page, (place * page.width, 0))
    spread.save(IMAGES / "report-pages.png", optimize=True)


def draw_editor(case):
    editor = ReportEditor(case)
    editor.resize(1280, 860)
    editor.tabs.setCurrentIndex(2)
    editor.open()
    until(editor.sign.isEnabled)
    editor.grab().save(str(IMAGES / "report-editor.png"))
    editor.close()
    stop_all()


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    apply_theme(QApplication([]))
    with tempfile.TemporaryDirectory() as name:
        os.environ["VILLUS_HOME"] = name
        with open_record(open_study(demo_study(Path(name)))) as record:
            case = read(record)
            draw_pages(case, Path(name))
            draw_editor(case)


if __name__ == "__main__":
    main()
