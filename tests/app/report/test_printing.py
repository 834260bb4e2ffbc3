import io
import re
from html.parser import HTMLParser

import numpy as np
import pytest
from pypdf import PdfReader

from app.report.pagination import LaidOutReport
from core.pictures import encode_png
from core.records import open_record
from core.report import Case
from core.report.html import report_page
from core.report.signing import report_of
from core.review import Cecdai, Lewis, Picture, Review, Verdict
from core.study import open_study
from core.synthetic.demo import write_demo
from tests.reports import (
    FRAMES,
    decided,
    edited,
    finding,
    html_of,
    pages_of,
    pdf_of,
    signed,
    with_hookworm,
)
from tests.studies import index_in

PICTURE = "\ufffc"
TYPED = "<b>x</b> {{ 7*7 }} =1+1 </section><!--page--><img src=x> &amp;"


def images_on(page):
    return [np.array(each.image) for each in page.images if each.image.width == each.image.height]


def test_the_first_page_is_for_the_referrer(case):
    target = finding(30, "Angioectasia")
    details = {"recommendation": "Push enteroscopy", "target": target.id}
    scores = {"cleanliness": (3, 2, 2)}
    pdf = pdf_of(with_hookworm(edited(case, findings=(target,), details=details, scores=scores)))
    first = pages_of(pdf)[0]
    for words in (
        "Draft, not signed",
        "Núñez, José",
        "4 Mar 1961",
        "Iron-deficiency anaemia",
        "Hookworm: an estimated 3 worms",
        "Push enteroscopy",
        "suggests the oral route",
        "Complete Caecum reached at 03:03:20",
        "Adequate",
        "2 h 30 min",
        "Where they lie",
    ):
        assert words in first
    assert not any(words in first for words in ("Lewis", "CECDAI", "Synopsis", "Model"))
    assert len(images_on(PdfReader(io.BytesIO(pdf)).pages[0])) == 4


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_normal_study_fits_on_one_page(case, paper):
    details = {"recommendation": "No further study.", "preparation": "PEG", "pre_reader": "Nurse"}
    letterhead = {"paper": paper, "hospital": "General Hospital"}
    case = edited(case, details=details, letterhead=letterhead, scores={"cleanliness": (3, 3, 2)})
    (page,) = pages_of(pdf_of(signed(decided(case, Verdict.REJECTED))))
    assert "First caecal image" in page and "Signed, version 1" in page


def test_filled_scores_are_printed_even_when_they_are_zero(case):
    first = pages_of(pdf_of(edited(case, scores={"lewis": Lewis(), "cecdai": Cecdai()})))[0]
    assert "Lewis score 0" in first and "0 of 36" in first


def test_a_pre_read_says_so_and_never_says_normal(case):
    text = " ".join(pages_of(pdf_of(case)))
    assert "Machine pre-read, draft" in text and text.count("Unconfirmed:") == 6
    assert "normal" not in text.lower() + re.sub('src="[^"]*"', "", html_of(case)).lower()


def test_a_study_that_was_never_analysed_has_a_report(case):
    text = " ".join(pages_of(pdf_of(Case(case.study, case.record, Review()))))
    assert f"{FRAMES} frames not analysed" in text and "flagged nothing" not in text


def test_the_demo_is_marked_synthetic_on_every_page(qapp, tmp_path):
    write_demo(tmp_path / "demo.mp4", range(2))
    study = open_study(tmp_path / "demo.mp4")
    with open_record(study) as record:
        pages = pages_of(pdf_of(Case(study, record, Review(findings=(finding(1),)))))
    assert len(pages) == 2 and all("Synthetic" in page for page in pages)


def test_the_pdf_shows_the_confirmed_frames(case):
    pdf = pdf_of(edited(case, findings=(finding(65), finding(77))))
    images = [image.image for page in PdfReader(io.BytesIO(pdf)).pages for image in page.images]
    frames = [index_in(np.array(image)) for image in images if image.width == image.height]
    assert sorted(set(frames)) == [10, 20, 65, 77, 110]


@pytest.mark.parametrize(("paper", "size"), [("A4", (595, 842)), ("Letter", (612, 792))])
def test_the_paper_is_as_chosen(case, paper, size):
    pdf = pdf_of(edited(case, letterhead={"paper": paper}))
    assert tuple(PdfReader(io.BytesIO(pdf)).pages[0].mediabox[2:]) == size


@pytest.mark.parametrize("lines", range(0, 30, 6))
def test_no_heading_ends_a_page_and_no_picture_loses_its_caption(case, lines):
    many = [finding(65, note=f"end-{number}.") for number in range(1, 31)]
    noted = finding(66, "Tumour", note="A line\n" * lines).with_picture(Picture(67))
    case = with_hookworm(edited(case, findings=(noted, *many)))
    pages = LaidOutReport(report_page(report_of(case)))
    captions = []
    for index in range(1, len(pages)):
        on_page = list(pages.lines(index))
        body = [line for line in on_page if line.box.bottom() < on_page[-1].box.top()]
        *_, last = sorted((line for line in body if line.text), key=lambda line: line.box.bottom())
        assert last.text not in ("Landmarks", "Synopsis", "Procedure and method")
        words = [line.box for line in body if line.text not in ("", PICTURE)]
        for box in (line.box for line in body if line.text == PICTURE and line.box.height() > 90):
            assert any(box.adjusted(0, 0, 30, 15).intersects(each) for each in words)
        text = " ".join(line.text for line in on_page)
        assert f"Page {index + 1} of {len(pages)}" in text and "Núñez, José" in text
        captions += re.findall(r"(?<![–\d])(\d+)\. Ulcer", text)
    assert captions == [str(number) for number in range(2, 32)]


@pytest.mark.parametrize(("gap", "words"), [(" ", 900), ("\n", 150), ("\n\n", 70)])
def test_long_text_flows_over_pages_and_each_word_is_printed_once(case, gap, words):
    note, conclusion = (gap.join(f"{letter}{n}z" for n in range(words)) for letter in "nc")
    case = edited(case, findings=(finding(65, note=note),), details={"conclusion": conclusion})
    pages = pages_of(pdf_of(case))
    assert re.findall(r"[nc]\d+z", " ".join(pages)) == f"{conclusion} {note}".split()
    assert "c0z" in pages[0]


@pytest.mark.parametrize("name", ["Zoë Łukasiewicz-Griffith", "王小明", "अर्जुन क्षत्रिय"])
def test_a_name_in_any_script_can_be_found_on_every_page(case, name):
    pages = pages_of(pdf_of(edited(case, patient={"name": name}, findings=(finding(65),))))
    assert all(name in page and f"Page {n} of" in page for n, page in enumerate(pages, 1))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_typed_text_stays_text(case):
    def typing(words):
        names = ("indication", "capsule", "preparation", "complications", "recommendation")
        return edited(
            case,
            patient={"name": words, "id": words},
            details=dict.fromkeys((*names, "accession", "pre_reader", "physician"), words),
            letterhead={"hospital": words},
            findings=(finding(65, words, note=words),),
        )

    page, plain = Page(html_of(typing(TYPED))), Page(html_of(typing("plain")))
    assert page.tags == plain.tags
    assert page.text.count(TYPED) == plain.text.count("plain")
    assert TYPED in " ".join(pages_of(pdf_of(typing(TYPED))))


def test_the_page_is_self_contained(case):
    logo = encode_png(np.zeros((30, 90, 3), np.uint8))
    with_logo, without = (Page(html_of(edited(case, letterhead={"logo": x}))) for x in (logo, None))
    assert len(with_logo.sources) == len(without.sources) + 1
    assert all(source.startswith("data:image/") for source in with_logo.sources)
