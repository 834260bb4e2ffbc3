"""Works the window as a reader would, with real key and mouse events."""

import time

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QCursor, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.widgets.dialogs import Question
from app.workstation.actions import Act
from app.workstation.analysis.queue import StudyAddress
from app.workstation.readers.current import current_reader, keep_current_reader
from app.workstation.reading.timeline_rows import LABEL_ROWS, MUCOSA
from app.workstation.window import Window
from core import review

LEFT = Qt.MouseButton.LeftButton


def wait(seconds, signal=None):
    """Let the event loop turn for a while, or until a signal."""
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop, loop.quit)
    if signal:
        signal.connect(loop.quit)
    loop.exec()
    if signal:
        signal.disconnect(loop.quit)


def until(condition, seconds=120):
    """In place of pytest-qt's own, whose many disconnects can deadlock with a worker."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        wait(0.005)
    return result


def pixels_of(widget, scale=1):
    """What a widget draws on a display of this scale."""
    image = QImage(widget.size() * scale, QImage.Format.Format_RGBX8888)
    image.setDevicePixelRatio(scale)
    widget.render(image)
    shape = (image.height(), image.width(), 4)
    return np.frombuffer(image.constBits(), np.uint8).reshape(shape)[..., :3].copy()


class Reader:
    def __init__(self, size=(1366, 700), *, first_run=False):
        if not (first_run or current_reader()):
            keep_current_reader(review.Reader.logged_in())
        QCursor.setPos(-100, -100)  # or it would rest on whatever an earlier test pointed at
        self.window = Window()
        self.window.showNormal()
        self.window.setGeometry(0, 0, *size)

    def __getattr__(self, name):
        """The parts of the reading page and of the session, by their own names."""
        page = self.window.reading
        return getattr(page if hasattr(page, name) else page.session, name)

    @property
    def question(self):
        shown = [each for each in self.window.findChildren(Question) if each.isVisible()]
        return shown[-1] if shown else None

    def open(self, path, *, join=False):
        before = self.window.session
        self.window.open(StudyAddress(path, join))
        until(lambda: self.window.session not in (None, before))
        return self.settle()

    def settle(self):
        QApplication.processEvents()
        until(lambda: not (self.window.session and self.window.session.busy))
        return self

    def pictured(self, cards):
        """Wait until a list has all the pictures that it has asked for."""
        requests = [cards.card(row).picture for row in range(len(cards.items))]
        until(lambda: all(map(self.thumbnails.get, requests)))
        return self

    def analysed(self):
        def complete():
            assert not self.window.queue.failures
            return self.suggestions.summary and self.suggestions.summary.complete

        until(complete, 600)
        return self.settle()

    def press(self, *keys):
        """Each is an ``Act``, or a key's name. The window settles after each."""
        for key in keys:
            self.hurry(key)
            self.settle()
        return self

    def hurry(self, *keys):
        for key in keys:
            sequence = key.shortcuts[0] if isinstance(key, Act) else QKeySequence(key)
            QTest.keySequence(self._focus(), sequence)

    def type(self, text):
        QTest.keyClicks(self._focus(), text)

    def answer(self, words):
        QTest.mouseClick(until(lambda: self.question).buttons[words], LEFT)
        return self.settle()

    def go_to(self, place):
        self.press(Act.GO_TO).type(str(place))
        return self.press("Return")

    def find_landmarks(self, *truths):
        """On each landmark's sheets, click the first picture that is at this frame or past it."""
        finder = self.panels.landmark_sheet
        for truth in truths:
            landmark = finder.search.landmark
            while self.guide.choosing and finder.search.landmark is landmark:
                until(lambda: all(map(finder.cards.is_shown, finder.cards.items)))
                row = next(row for row, at in enumerate(finder.cards.items) if at >= truth)
                card = finder.cards.visualRect(finder.cards.model().index(row))
                self.click(finder.cards.viewport(), card.center())
        return self

    def click(self, widget, point):
        QTest.mouseClick(widget, LEFT, pos=point)
        return self.settle()

    def drag(self, widget, *points):
        QTest.mousePress(widget, LEFT, pos=points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, LEFT, pos=points[-1])
        return self.settle()

    def wheel(self, widget, notches, at=None, keys=Qt.KeyboardModifier.NoModifier):
        at = QPointF(at or widget.rect().center())
        turn = QPoint(0, round(120 * notches))
        still = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
        QApplication.sendEvent(widget, QWheelEvent(at, at, QPoint(), turn, *still))
        return self.settle()

    def on_frame(self, x, y):
        """The viewer's point over a pixel of the first frame on screen."""
        return self.viewer.tiles[0].placing(self.viewer.zoom).map(QPointF(x, y)).toPoint()

    def on_timeline(self, index, label=None):
        row = LABEL_ROWS[label] if label else MUCOSA
        return self.timeline.point_of(index + 0.5, (row.top + row.bottom) / 2)

    def _focus(self):
        if popup := QApplication.activePopupWidget():
            return popup.focusWidget() or popup
        front = QApplication.activeModalWidget() or self.window
        if not front.isActiveWindow():  # there is no window manager to do it
            front.activateWindow()
            until(front.isActiveWindow)
        return front.focusWidget() or front
