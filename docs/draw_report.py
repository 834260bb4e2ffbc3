"""Draws the pictures of reports.md, from a read of the demo. It needs Poppler's pdftoppm.

python -m docs.draw_report [FOLDER]

FOLDER is as for draw_reading.
"""

import subprocess

from PIL import Image, ImageOps
from PySide6.QtWidgets import QApplication

from app.jobs import stop_all
from app.report.editor import ReportEditor
from app.report.printing import print_pdf
from app.widgets.theme import apply_theme
from core.analysis import analyse
from core.home import home, private_folder
from core.labels import Label
from core.methods import load_method
from core.records import open_record
from core.report import Case
from core.report.signing import report_of, report_pdf
from core.review import Details, Landmarks, Patient, Reader, Review, Scores, Verdict, decide
from core.study import Timing, open_study
from core.synthetic import journey
from core.synthetic.demo import RATE, demo_study
from docs.draw_reading import IMAGES, unread_home
from tests.workstation import until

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
        reader=record.reader,
    ).with_viewed(range(study.frame_count))
    case = Case(study, record, review, last.analysis, method)
    for each in case.events:
        real = any(each.event.best in frames for frames in DRAWN.get(each.event.label, ()))
        review = decide(review, [each], Verdict.CONFIRMED if real else Verdict.REJECTED)
    return case.with_review(review)


def draw_pages(case, folder):
    pdf = folder / "report.pdf"
    pdf.write_bytes(report_pdf(report_of(case), print_pdf))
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
    until(lambda: editor.preview.html)
    editor.grab().save(str(IMAGES / "report-editor.png"))
    editor.close()
    stop_all()


def main():
    with unread_home() as scratch:
        apply_theme(QApplication([]))
        study = open_study(demo_study(private_folder(home() / "demo")))
        with open_record(study, Reader("Demo reader")) as record:
            case = read(record)
            draw_pages(case, scratch)
            draw_editor(case)


if __name__ == "__main__":
    main()
