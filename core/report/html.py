"""Fills the one template, which serves as the HTML page and is printed as the PDF."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, zip_longest

import cv2
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from core.arrays import Pixels
from core.pictures import encode_png
from core.report import bar, dates, gut_map, wording
from core.report.contents import Contents, ReportedFinding, ReportedPicture
from core.report.page import Page, reference, references
from core.report.report import Report
from core.report.stills import marked
from core.review import SKIM_RATE
from core.review.landmarks import TERTILES
from core.review.scores import CLEANLINESS_GRADES
from core.words import counted, duration, joined, listed
from resources import FOLDER

_DOTS = 2.6
"""A picture's pixels to one CSS pixel, which prints at 250 dots an inch."""
_JPEG_QUALITY = (cv2.IMWRITE_JPEG_QUALITY, 90)
_FIRST_PAGE_PICTURES = 4


@dataclass(frozen=True)
class Image:
    source: str
    width: int
    height: int

    def fitted(self, width: int, height: int) -> tuple[int, int]:
        scale = min(width / self.width, height / self.height)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))


class Album:
    """Pictures that are ready to print. A preview keeps one, to decode each frame only once."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._photographs: dict[Hashable, Image | None] = {}

    def photograph(self, report: Report, picture: ReportedPicture, side: int) -> Image | None:
        """A picture for a square of ``side`` CSS pixels; None if it is withheld or unreadable."""
        drawn = picture.marks, picture.outlines, picture.place, picture.label
        key = (
            picture.frame,
            picture.camera,
            drawn,
            side,
            picture.withheld,
            report.contents.anonymous,
        )
        if key not in self._photographs:
            pixels = marked(picture, report.frame(picture), round(side * _DOTS))
            self._photographs[key] = None if pixels is None else self._jpeg(pixels)
        return self._photographs[key]

    def drawing(self, pixels: Pixels) -> Image:
        return self._add(encode_png(pixels), "png", pixels)

    def png(self, file: bytes | None) -> Image | None:
        pixels = cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_UNCHANGED) if file else None
        return None if file is None or pixels is None else self._add(file, "png", pixels)

    def _jpeg(self, pixels: Pixels) -> Image:
        _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR), _JPEG_QUALITY)
        return self._add(jpeg.tobytes(), "jpeg", pixels)

    def _add(self, file: bytes, kind: str, pixels: Pixels) -> Image:
        name = reference(file, kind)
        self.files[name] = file
        return Image(name, pixels.shape[1], pixels.shape[0])


def report_page(report: Report, album: Album | None = None) -> Page:
    """The report as a page. A signed version's is the one that was kept, unless damaged."""
    if kept := report.kept_html():
        return Page.read(kept)
    report.require_contents()
    album = album or Album()
    markup = _template().render(
        report=report.contents,
        extras=report.extras,
        album=album,
        photograph=partial(album.photograph, report),
        gravest=_gravest(report.contents),
        map=gut_map.GutMap(report.contents),
    )
    markup = re.sub(r"\n\s+", "\n", markup).lstrip()
    return Page(markup, {name: album.files[name] for name in references(markup)})


def _gravest(contents: Contents) -> list[tuple[ReportedFinding, ReportedPicture]]:
    """What the first page shows: the gravest of each type, and then the next of each."""
    types = (
        [(finding, picture) for finding in alike for picture in finding.pictures]
        if len(alike) == 1
        else [(finding, finding.pictures[0]) for finding in alike]
        for alike in contents.groups
    )
    shown = ([each for each in pictures if not each[1].withheld] for pictures in types)
    in_turn = [each for each in chain.from_iterable(zip_longest(*shown)) if each]
    return sorted(in_turn[:_FIRST_PAGE_PICTURES], key=lambda each: each[0].number)


@cache
def _template() -> Template:
    environment = Environment(
        loader=FileSystemLoader(FOLDER / "report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
    )
    environment.filters |= {
        "at": wording.at,
        "day": dates.day,
        "duration": duration,
        "instant": dates.instant,
        "lines": _lines,
        "listed": listed,
        "number": "{:,}".format,
        "of": counted,
        "sentence": lambda text: text[:1].upper() + text[1:],
    }
    environment.globals |= {
        "bar": bar,
        "gut_map": gut_map,
        "joined": joined,
        "wording": wording,
        "CLEANLINESS_GRADES": CLEANLINESS_GRADES,
        "SKIM_RATE": SKIM_RATE,
        "TERTILES": TERTILES,
    }
    return environment.get_template("report.html")


def _printable(value: object) -> object:
    """Text without control characters, some of which Qt would take for its own markers."""
    if not isinstance(value, str):
        return value
    plain = re.sub("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff\ufdd0-\ufdef\ufffc]", " ", value)
    return Markup(plain) if isinstance(value, Markup) else plain


def _lines(text: str) -> Markup:
    return Markup("<br>").join(map(escape, text.splitlines()))
