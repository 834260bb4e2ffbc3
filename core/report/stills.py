"""The report's pictures, with their marks drawn on."""

from collections.abc import Iterator

import cv2
import numpy as np

from core.arrays import Pixels
from core.labels import Label
from core.report.contents import Contents, ReportedPicture
from core.report.overlay import overlay, strokes
from core.report.report import Report
from core.study import Frame

_AMBER = (255, 200, 60)


def stills(report: Report) -> Iterator[tuple[ReportedPicture, Pixels]]:
    """Each picture that can be shown, at its own size, ready to leave Villus by itself."""
    for picture in report.contents.pictures:
        if (pixels := marked(picture, report.frame(picture))) is not None:
            yield picture, stamped(pixels, warning(report.contents, picture))


def warning(contents: Contents, picture: ReportedPicture) -> str:
    """What must stay with a picture wherever it is copied; empty for a real, confirmed one."""
    unconfirmed = any(picture is suggestion.picture for suggestion in contents.suggestions)
    return " ".join(["SYNTHETIC"] * contents.study.synthetic + ["UNCONFIRMED"] * unconfirmed)


def marked(picture: ReportedPicture, frame: Frame, side: int | None = None) -> Pixels | None:
    """The frame's own camera, with the picture's marks; ``side`` scales its longer side to that."""
    pixels = frame.picture()
    if pixels is None:
        return None
    label = picture.label or Label.LESION
    drawing = strokes(
        pixels.shape,
        outlines=[(label, np.array(outline)) for outline in picture.outlines],
        places=[(label, picture.place)] if picture.place else [],
        marks=picture.marks,
    )
    scale = side / max(pixels.shape[:2]) if side else 1
    size = [max(1, round(length * scale)) for length in pixels.shape[1::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return overlay(cv2.resize(pixels, size, interpolation=method), drawing, scale, frame.box[:2])


def stamped(pixels: Pixels, words: str) -> Pixels:
    """Write in a picture's top right corner."""
    if not words:
        return pixels
    pixels = pixels.copy()
    height = max(6, pixels.shape[1] // 30)
    scale = cv2.getFontScaleFromHeight(cv2.FONT_HERSHEY_SIMPLEX, height)
    (width, _), _ = cv2.getTextSize(words, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    left = max(0, pixels.shape[1] - width - 8)
    pixels[: height + 8, left:] = 0
    cv2.putText(
        pixels,
        words,
        (left + 4, height + 3),
        cv2.FONT_HERSHEY_SIMPLEX,
        scale,
        _AMBER,
        1,
        cv2.LINE_AA,
    )
    return pixels
