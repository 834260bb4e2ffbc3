"""The small map of where the findings lie: the gut from left to right, and a line for each type."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Pixels
from core.report.bar import INK
from core.report.contents import Contents, Moment, ReportedFinding
from core.report.overlay import rgb
from core.report.wording import ORAL_BELOW
from core.review import Landmark
from core.review.landmarks import TERTILES

WIDTH, GUT_HEIGHT, LINE_HEIGHT = 540, 26, 17
"""As printed, in CSS pixels."""
_DOTS = 3
"""Drawn pixels to one that is printed."""
_END_WIDTH = 75
_MUCOSA, _MUCOSA_EDGE, _RULE, _UNSEEN = "#f0cdbb", "#cf9a83", "#d5dbe0", "#e9ecef"
_PIN, _DOT = 7.5, 3.2


@dataclass(frozen=True)
class GutPart:
    """A part of the gut, and the frames that were filmed in it."""

    name: str
    start: int
    stop: int
    width: int
    organ: str = "bowel"
    """How it is drawn: stomach, bowel, colon or unknown."""


class GutMap:
    def __init__(self, contents: Contents) -> None:
        self.parts = _parts(contents)
        self._edges = np.cumsum([0, *(part.width for part in self.parts)])
        journey = contents.journey
        self.routes: tuple[int, int, int] | None = None
        """The widths before the small bowel, of its oral part and of its anal part."""
        if journey.tertiles and journey.small_bowel_s:
            bowel = sum(each.width for each in self.parts if each.organ == "bowel")
            oral = round(bowel * ORAL_BELOW)
            self.routes = self.parts[0].width, oral, bowel - oral

    def x(self, moment: Moment) -> float:
        """Where a frame lies on the map: by its transit index if it has one, else by its number."""
        if self.routes and moment.transit_index is not None:
            return self.routes[0] + moment.transit_index * sum(self.routes[1:])
        for left, part in zip(self._edges, self.parts, strict=False):
            if part.start <= moment.index < part.stop:
                share = (moment.index + 0.5 - part.start) / (part.stop - part.start)
                return float(left + share * part.width)
        return 0

    def gut(self) -> Pixels:
        """A pouch for the stomach, a winding tube for the small bowel, a wide one for the colon."""
        canvas, middle = _canvas(GUT_HEIGHT), GUT_HEIGHT / 2
        for colour, border in ((_MUCOSA_EDGE, 0.7), (_MUCOSA, 0)):
            for left, part in zip(self._edges, self.parts, strict=False):
                along = np.linspace(0, 1, 2 * part.width)
                x = left + along * part.width
                y, radius = np.full_like(x, middle), np.full_like(x, 3.6)
                if part.organ == "bowel":
                    y += 5 * np.sin(along * 2 * np.pi * round(part.width / 33))
                elif part.organ == "stomach":
                    radius += 8 * np.sin(np.pi * along**1.2) ** 2
                elif part.organ == "colon":
                    x = np.linspace(left + 9, left + part.width - 10, 6)
                    radius = np.full_like(x, 9)
                known = part.organ != "unknown"
                for centre, size in zip(zip(x, y, strict=False), radius, strict=True):
                    _disc(canvas, centre, size + border, colour if known else _UNSEEN)
        return canvas

    def line(self, findings: Sequence[ReportedFinding], pictured: Collection[int]) -> Pixels:
        """A dot for each finding or worm. Those whose numbers are ``pictured`` show the number."""
        canvas, middle = _canvas(LINE_HEIGHT), LINE_HEIGHT / 2
        canvas[len(canvas) // 2 - 1 : len(canvas) // 2 + 1] = rgb(_RULE)
        for edge in self._edges[1:-1]:
            canvas[:, edge * _DOTS - 1 : edge * _DOTS + 1] = rgb(_RULE)
        for finding in findings:
            for moment in finding.hookworms.events if finding.hookworms else finding.pictures[:1]:
                centre = np.clip(self.x(moment), _DOT, WIDTH - _DOT), middle
                _disc(canvas, centre, _DOT, INK)
        for finding in reversed(findings):
            if finding.number in pictured:
                x = np.clip(self.x(finding.pictures[0]), _PIN, WIDTH - _PIN)
                _pin(canvas, (x, middle), str(finding.number))
        return canvas


def _parts(contents: Contents) -> list[GutPart]:
    journey, frames = contents.journey, contents.study.frames
    marked = {landmark: picture.index for landmark, picture in journey.landmarks.items()}
    duodenum, caecum = marked.get(Landmark.DUODENAL), marked.get(Landmark.CAECAL, frames)
    before, after = [], []
    if duodenum is not None:
        before = [GutPart("Stomach", 0, duodenum, _END_WIDTH, "stomach")]
    if journey.caecum_reached:
        after = [GutPart("Colon", caecum, frames, _END_WIDTH, "colon")]
    elif journey.caecum_reached is False:
        after = [GutPart("Not reached", frames, frames, _END_WIDTH, "unknown")]
    width = WIDTH - _END_WIDTH * len(before + after)
    if journey.tertiles:
        between = [
            GutPart(f"{third.capitalize()} tertile", first.index, last.frame, width // 3)
            for third, (first, last) in zip(TERTILES, journey.tertiles, strict=True)
        ]
    elif duodenum is None:
        name = "The recording, from its first frame: the small bowel is not marked"
        between = [GutPart(name, 0, caecum, width, "unknown")]
    else:
        name = "Small bowel" if after else "Beyond the stomach"
        between = [GutPart(name, duodenum, caecum, width)]
    return [*before, *between, *after]


def _canvas(height: int) -> Pixels:
    return np.full((height * _DOTS, WIDTH * _DOTS, 3), 255, np.uint8)


def _disc(canvas: Pixels, centre: tuple[float, float], radius: float, colour: str) -> None:
    x, y, size = (round(length * _DOTS * 16) for length in (*centre, radius))
    cv2.circle(canvas, (x, y), size, rgb(colour), -1, cv2.LINE_AA, shift=4)


def _pin(canvas: Pixels, centre: tuple[float, float], number: str) -> None:
    _disc(canvas, centre, _PIN + 0.7, "#ffffff")
    _disc(canvas, centre, _PIN, INK)
    font = cv2.FONT_HERSHEY_SIMPLEX
    tall = round(_DOTS * min(7.5, 14 / len(number)))
    scale = cv2.getFontScaleFromHeight(font, tall)
    (wide, _), _ = cv2.getTextSize(number, font, scale, 2)
    corner = round(centre[0] * _DOTS - wide / 2), round(centre[1] * _DOTS + tall * 0.42)
    cv2.putText(canvas, number, corner, font, scale, (255, 255, 255), 2, cv2.LINE_AA)
