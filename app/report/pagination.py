"""Breaks the report's HTML into pages, which can then be painted on a PDF or on the screen.

Qt's rich text cannot keep a block in one piece or repeat a header. So each ``<section>`` of the
template is laid out as a document of its own, and the sections are stacked on pages here. Only
their heights are kept, and a picture is decoded only while it is painted, so that a report of any
length takes little memory. Lengths are CSS pixels, 96 to the inch.
"""

import html as markup
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF, Qt, QUrl
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QFont,
    QImage,
    QPageSize,
    QPainter,
    QPalette,
    QTextCursor,
    QTextDocument,
)

from core.report.page import Page, references

PIXELS_AN_INCH = 96
_MARGINS = QMarginsF(56, 40, 56, 62)
_FOOTER_GAP = 12
_FAMILIES = ["Noto Sans", "Segoe UI", "Helvetica Neue", "Arial", "DejaVu Sans"]
# A section taller than this share of a page flows over the break, or it would leave a large hole.
_KEPT_WHOLE = 0.45
# A section that flows starts on a new page unless this much of it fits: a heading and two lines.
_LEAST_START = 64
_TALLEST_WHOLE_TABLE = 500
_GAP = 10
# Heights are rounded up, so the boxes of neighbouring lines overlap, by less than this.
_OVERLAP = 3


@dataclass(frozen=True)
class LaidOutLine:
    text: str
    box: QRectF
    continues_at: int | None = None
    """Where it starts in its document, unless it is the first line of a paragraph."""


@dataclass(frozen=True)
class _Slice:
    """The part of a section from ``top`` to ``bottom``, with its corner at ``position``."""

    html: str
    top: float
    bottom: float
    position: QPointF
    broken: QTextDocument | None = None
    """The section as it was laid out, if it runs over several pages."""


class LaidOutReport:
    """A report laid out on paper. Use it on the thread that made it."""

    def __init__(self, page: Page, heights: dict[str, float] | None = None) -> None:
        """``heights`` remembers each section's height from one layout to the next."""
        html, self._images = page.markup, page.images
        letter = "@page { size: Letter" in html
        self.paper = QPageSize(QPageSize.PageSizeId.Letter if letter else QPageSize.PageSizeId.A4)
        self.size = QSizeF(self.paper.sizePixels(PIXELS_AN_INCH))
        self.title = markup.unescape(_element(html, "title"))
        self._style = _element(html, "style")
        self._body = QRectF(QPointF(), self.size).marginsRemoved(_MARGINS)
        self._footer = _element(html, "footer")
        self._footer_height = self._typeset(self._footer).size().height()
        self._body.setBottom(self._body.bottom() - self._footer_height + 24)
        self._pages: list[list[_Slice]] = []
        self._turn_page()
        heights = {} if heights is None else heights
        # Typed text is escaped, so every tag here is the template's own.
        for attributes, section in re.findall(r"<section([^>]*)>(.*?)</section>", html, re.DOTALL):
            if "new-page" in attributes and len(self._pages) == 1:
                self._turn_page()
            key = f"{letter} {section}"
            if key not in heights:
                heights[key] = self._typeset(section).size().height()
            self._place(section, heights[key], whole="whole" in attributes or "<img" in section)

    def __len__(self) -> int:
        return len(self._pages)

    def paint(self, painter: QPainter, index: int) -> None:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        for part in self._slices(index):
            document = part.broken or self._typeset(part.html)
            names = references(part.html)
            for name in names:
                image = QImage.fromData(self._images[name])
                document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
            photographs = any(name.endswith(".jpeg") for name in names)
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering, not photographs)
            _paint(painter, document, part)

    def lines(self, index: int, wanted: Callable[[str], bool] = bool) -> Iterator[LaidOutLine]:
        """Each line of text on a page that is ``wanted``, and where it lies."""
        for part in self._slices(index):
            if wanted(part.html):
                shift = part.position - QPointF(0, part.top)
                for line in _lines(part.broken or self._typeset(part.html)):
                    if part.top <= line.box.center().y() < part.bottom and wanted(line.text):
                        yield LaidOutLine(line.text, line.box.translated(shift))

    def _slices(self, index: int) -> list[_Slice]:
        footer = self._footer.replace("<!--page-->", f"Page {index + 1} of {len(self)}")
        corner = self._body.bottomLeft() + QPointF(0, _FOOTER_GAP)
        return [*self._pages[index], _Slice(footer, 0, self._footer_height + _GAP, corner)]

    def _typeset(self, html: str) -> QTextDocument:
        font = QFont(_FAMILIES)
        font.setPixelSize(12)
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setFeature(QFont.Tag("liga"), 0)  # a search for "finding" must not meet a ligature
        document = QTextDocument()
        document.setUndoRedoEnabled(False)
        document.setDefaultFont(font)
        option = document.defaultTextOption()
        option.setUseDesignMetrics(True)
        # A line that opens with an Arabic or Hebrew name still runs from the left.
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)
        document.setDefaultTextOption(option)
        document.setDocumentMargin(0)
        document.setDefaultStyleSheet(self._style)
        document.setTextWidth(self._body.width())
        document.setHtml(f"<body>{html}</body>")
        return document

    def _turn_page(self) -> None:
        self._pages.append([])
        self._y = self._body.top()

    @property
    def _room(self) -> float:
        return self._body.bottom() - self._y

    def _place(self, section: str, height: float, *, whole: bool) -> None:
        if height > self._room and whole and height < self._body.height() * _KEPT_WHOLE:
            self._turn_page()
        if height <= self._room:
            self._add(section, 0, height)
            return
        document, top = self._typeset(section), 0.0
        if self._pages[-1] and _lowest_break(document, 0, self._room) < _LEAST_START:
            self._turn_page()
        while document.size().height() - top > self._room:
            cut = _lowest_break(document, top, top + self._room)
            bottom = cut if cut > top else top + self._room
            _start_paragraphs_at(document, bottom)
            self._add(section, top, bottom, document)
            self._turn_page()
            top = bottom
        self._add(section, top, document.size().height(), document)

    def _add(
        self, section: str, top: float, bottom: float, broken: QTextDocument | None = None
    ) -> None:
        position = QPointF(self._body.left(), self._y)
        self._pages[-1].append(_Slice(section, top, bottom, position, broken))
        self._y += bottom - top + _GAP


def _paint(painter: QPainter, document: QTextDocument, part: _Slice) -> None:
    shown = QRectF(-1, part.top, document.textWidth() + 2, part.bottom - part.top)
    context = QAbstractTextDocumentLayout.PaintContext()
    palette = QPalette()
    palette.setColor(QPalette.ColorRole.Text, Qt.GlobalColor.black)
    context.palette = palette
    # Lines that only touch the slice would be hidden on the page, yet found by a search.
    context.clip = shown.adjusted(0, _OVERLAP, 0, -_OVERLAP)
    painter.save()
    painter.translate(part.position - QPointF(0, part.top))
    painter.setClipRect(shown)
    document.documentLayout().draw(painter, context)
    painter.restore()


def _element(html: str, tag: str) -> str:
    """What the first ``tag`` element holds."""
    return html[html.index(f"<{tag}>") + len(tag) + 2 : html.index(f"</{tag}>")]


def _lines(document: QTextDocument) -> Iterator[LaidOutLine]:
    block = document.begin()
    while block.isValid():
        corner = document.documentLayout().blockBoundingRect(block).topLeft()
        layout = block.layout()
        corner -= QPointF(0, layout.boundingRect().top())
        units = block.text().encode("utf-16-le")  # Qt counts in UTF-16
        for line in map(layout.lineAt, range(layout.lineCount())):
            start, stop = line.textStart(), line.textStart() + line.textLength()
            text = units[2 * start : 2 * stop].decode("utf-16-le", "ignore")
            box = line.naturalTextRect().translated(corner)
            yield LaidOutLine(text.strip(), box, block.position() + start if start else None)
        block = block.next()


def _lowest_break(document: QTextDocument, top: float, limit: float) -> float:
    """The lowest height up to ``limit`` that cuts through no line, nor a table that could be whole.

    A picture and its caption are in one table, and so stay together.
    """
    layout = document.documentLayout()
    tables = map(layout.frameBoundingRect, document.rootFrame().childFrames())
    boxes = [box for box in tables if box.height() < _TALLEST_WHOLE_TABLE]
    boxes += [line.box for line in _lines(document)]
    cut = max((box.top() for box in boxes if box.top() <= limit), default=top)
    for box in sorted(boxes, key=QRectF.top, reverse=True):
        if box.top() < cut < box.bottom() - _OVERLAP:
            cut = box.top()
    return max(cut, top)


def _start_paragraphs_at(document: QTextDocument, cut: float) -> None:
    for line in reversed(list(_lines(document))):
        if line.continues_at and abs(line.box.top() - cut) <= _OVERLAP:
            _start_paragraph(document, line.continues_at)


def _start_paragraph(document: QTextDocument, position: int) -> None:
    """Split a paragraph in two where a page break cuts it.

    Otherwise Qt also draws the line above the cut on the next page, where a search finds it.
    """
    cursor = QTextCursor(document)
    cursor.setPosition(position)
    if document.characterAt(position - 1).isspace():
        cursor.deletePreviousChar()
    above, below = cursor.blockFormat(), cursor.blockFormat()
    above.setBottomMargin(0)
    below.setTopMargin(0)
    cursor.setBlockFormat(above)
    cursor.insertBlock(below)
