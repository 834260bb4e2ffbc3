"""Draws the audit: the same sheet on screen and on paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from app.widgets import theme
from core.records import Audit, Measure, StudyCard

WIDTH = 940
_ROW, _HEAD, _MACHINE = 98, 26, 84
_BAR, _BAR_WIDTH, _TREND, _TREND_WIDTH = 320, 330, 700, 240
_MOST_QUARTERS = 12
_LEFT, _MIDDLE, _RIGHT = 0, 0.5, 1
"""The share of a text's width that lies before the point at which it is written."""


@dataclass(frozen=True)
class Inks:
    text: str
    muted: str
    line: str
    plain: str
    met: str
    missed: str
    missing: str


SCREEN = Inks(
    theme.TEXT, theme.MUTED, theme.EDGE, theme.MUTED, theme.FOUND, theme.ALARM, theme.WARNING
)
PAPER = Inks("#14181c", "#555f6a", "#d5dae0", "#3a434d", "#1d7a36", "#b3261e", "#8a5a00")


@dataclass(frozen=True)
class Link:
    """A count on the sheet, and the studies behind it."""

    area: QRectF
    caption: str
    cards: Sequence[StudyCard]


def sheet_height(audit: Audit) -> int:
    return _HEAD + _ROW * len(audit.measures) + _MACHINE


def _bound(measure: Measure) -> float:
    """The standard as a share; 0 if there is none."""
    return measure.at_least or measure.under or 0


class AuditSheet:
    """Making one draws it."""

    def __init__(
        self, painter: QPainter, inks: Inks, audit: Audit, quarters: Mapping[str, Audit]
    ) -> None:
        self._painter, self._inks = painter, inks
        self._quarters = list(quarters)[-_MOST_QUARTERS:]
        trends = [quarters[name].measures for name in self._quarters]
        self.links: list[Link] = []
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for left, words in ((0, "Measure"), (_BAR, "In this period"), (_TREND, "By quarter, in %")):
            self._write(left, 0, words, inks.muted, 12)
        for place, measure in enumerate(audit.measures):
            top = _HEAD + _ROW * place
            self._draw_title(top, measure.caption, measure.definition)
            self._draw_share(top, measure)
            self._draw_counts(top + 62, measure)
            self._draw_trend(top, measure, [each[place] for each in trends])
        self._draw_machine(_HEAD + _ROW * len(audit.measures), audit)

    def _draw_share(self, top: int, measure: Measure) -> None:
        inks, painter, ink = self._inks, self._painter, self._ink_of(measure)
        if measure.share is None:
            self._write(_BAR, top + 12, "No study to count", inks.muted, 15)
        else:
            fraction = f"{len(measure.yes):,} of {len(measure.yes) + len(measure.no):,}"
            figure = self._write(_BAR, top + 8, f"{measure.share:.1%}", ink, 20, bold=True)
            self._write(figure.right() + 8, top + 15, fraction, inks.text)
        verdict = {True: "Met", False: "Not met", None: "Not known"}[measure.met]
        standard = f"{verdict} ({measure.standard})" if measure.standard else "No standard"
        self._write(_BAR + _BAR_WIDTH, top + 16, standard, ink, 12, anchor=_RIGHT)
        painter.fillRect(QRectF(_BAR, top + 42, _BAR_WIDTH, 10), QColor(inks.line))
        painter.fillRect(QRectF(_BAR, top + 42, _BAR_WIDTH * (measure.share or 0), 10), QColor(ink))
        if bound := _bound(measure):
            mark = _BAR + _BAR_WIDTH * bound
            self._draw_line(QLineF(mark, top + 37, mark, top + 57), inks.text, 1.5)

    def _draw_counts(self, top: int, measure: Measure) -> None:
        answers = {"yes": measure.yes, "no": measure.no, "not recorded": measure.missing}
        left = float(_BAR)
        for answer, cards in answers.items():
            ink = self._inks.missing if cards and cards is measure.missing else self._inks.muted
            area = self._write(left, top, f"{len(cards):,} {answer}", ink, 12, link=bool(cards))
            if cards:
                self.links.append(Link(area, f"{measure.caption}: {answer}", cards))
            left = area.right() + 18

    def _draw_trend(self, top: int, whole: Measure, quarters: Sequence[Measure]) -> None:
        """Draw a column for each quarter that has a value.

        The scale starts at zero, so that a small change looks small.
        """
        inks, bound = self._inks, _bound(whole)
        plot = QRectF(_TREND, top + 24, _TREND_WIDTH, 44)
        highest = max([bound, *(each.share or 0 for each in quarters)]) or 1
        step = plot.width() / max(len(quarters), 4)
        wide = min(2 * step / 3, 28)
        self._draw_line(QLineF(plot.bottomLeft(), plot.bottomRight()), inks.line)
        for place, (name, each) in enumerate(zip(self._quarters, quarters, strict=True)):
            middle = plot.left() + step * (place + 0.5)
            tall = plot.height() * (each.share or 0) / highest
            column = QRectF(middle - wide / 2, plot.bottom() - tall, wide, tall)
            self._painter.fillRect(column, QColor(self._ink_of(each)))
            figure = "–" if each.share is None else f"{100 * each.share:.0f}"
            self._write(middle, top + 8, figure, inks.muted, 10, anchor=_MIDDLE)
            if len(quarters) <= 5 or place % 3 == 1:
                self._write(middle, plot.bottom() + 3, name, inks.muted, 10, anchor=_MIDDLE)
        if bound and quarters:
            level = plot.bottom() - plot.height() * bound / highest
            self._draw_line(QLineF(plot.left(), level, plot.right(), level), inks.text, dashed=True)

    def _draw_machine(self, top: int, audit: Audit) -> None:
        inks = self._inks
        self._draw_title(
            top,
            "How Villus did here",
            "A lesion that both the reader and Villus missed is in neither figure.",
        )
        share = f"{audit.suggested_findings / audit.findings:.0%}" if audit.findings else "–"
        false = "–" if audit.false_events_a_study is None else f"{audit.false_events_a_study:.1f}"
        suggested = f"{audit.suggested_findings:,} of {audit.findings:,}"
        figures = (
            (share, f"of signed findings had been suggested ({suggested})"),
            (false, f"events a study were rejected as false ({audit.false_events:,} in all)"),
        )
        for line, (figure, words) in enumerate(figures):
            self._write(_BAR, top + 8 + 34 * line, figure, inks.text, 20, bold=True)
            self._write(_BAR + 70, top + 15 + 34 * line, words, inks.text)

    def _draw_title(self, top: int, caption: str, definition: str) -> None:
        self._draw_line(QLineF(0, top, WIDTH, top), self._inks.line)
        self._write(0, top + 10, caption, self._inks.text, 14, bold=True)
        self._painter.setFont(theme.font(11))
        self._painter.setPen(QColor(self._inks.muted))
        self._painter.drawText(
            QRectF(0, top + 33, _BAR - 24, 64), Qt.TextFlag.TextWordWrap, definition
        )

    def _ink_of(self, measure: Measure) -> str:
        undecided = self._inks.missing if measure.standard else self._inks.plain
        return {True: self._inks.met, False: self._inks.missed, None: undecided}[measure.met]

    def _draw_line(self, line: QLineF, ink: str, width: float = 1, *, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self._painter.setPen(QPen(QColor(ink), width, style))
        self._painter.drawLine(line)

    def _write(
        self,
        x: float,
        top: float,
        text: str,
        ink: str,
        size: int = 13,
        *,
        bold: bool = False,
        link: bool = False,
        anchor: float = _LEFT,
    ) -> QRectF:
        font = QFont(theme.font(size, bold=bold))
        font.setUnderline(link and self._inks is SCREEN)
        self._painter.setFont(font)
        self._painter.setPen(QColor(ink))
        metrics = self._painter.fontMetrics()
        width = metrics.horizontalAdvance(text)
        left = x - width * anchor
        self._painter.drawText(QPointF(left, top + metrics.ascent()), text)
        return QRectF(left, top, width, metrics.height())
