"""What this reader has had on screen, and where they are, saved once a second."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from app.workstation.state.playback import Playback
from app.workstation.state.review_editor import Editor
from core.analysis import ReadingMode
from core.review import Review, Viewed

LONGEST_LOOK = 30
"""Of a longer pause, only this many seconds count as reading."""


class Trail(QObject):
    changed = Signal()

    def __init__(self, editor: Editor, playback: Playback) -> None:
        super().__init__()
        self._editor, self._playback = editor, playback
        self._seconds, self._last_active = 0.0, time.monotonic()
        self._unsaved: dict[Viewed, list[int]] = {Viewed.SKIMMED: [], Viewed.SEEN: []}
        self._timer = QTimer(self, singleShot=True, interval=1000)
        self._timer.timeout.connect(self.save)
        playback.viewed.connect(self._add)
        editor.refreshed.connect(self._reload)
        self.own = np.zeros(playback.frame_count, np.uint8)
        """A ``Viewed`` value for each frame."""
        self._reload()
        self.mode = ReadingMode.ALL
        self._read_in = Counter({editor.review.mode: int(np.count_nonzero(self.anyones))})

    def _reload(self) -> None:
        review, count = self._editor.review, self._playback.frame_count
        self.own = np.maximum(self.own, review.viewed(count, review.reader))
        self.anyones = review.viewed(count)
        self.changed.emit()

    def save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {how: [] for how in self._unsaved}
        seconds, self._seconds = round(self._seconds, 1), 0
        position = self._playback.index
        # The report names the mode in which most was read, not the one that was tried last.
        [(mode, _)] = self._read_in.most_common(1)

        def record(review: Review) -> Review:
            for how, indices in unsaved.items():
                review = review.with_viewed(indices, skimmed=how is Viewed.SKIMMED)
            return replace(review.with_viewed(seconds=seconds), position=position, mode=mode)

        self._editor.note(record)
        self.changed.emit()

    def close(self) -> None:
        self._playback.viewed.disconnect(self._add)
        self._timer.stop()

    def _add(self, indices: Sequence[int], skimmed: bool) -> None:
        now = time.monotonic()
        if not self._editor.review.locked:
            self._seconds += min(now - self._last_active, LONGEST_LOOK)
        self._last_active = now
        how = Viewed.SKIMMED if skimmed else Viewed.SEEN
        for index in indices:
            if self.own[index] < how:
                self._read_in[self.mode] += int(self.own[index] == Viewed.UNSEEN)
                self.own[index] = how
                self._unsaved[how].append(index)
        if not skimmed and len(indices) > 1 and not self._playback.direction:
            self.changed.emit()  # a look at a hidden run counts at once
        if not self._timer.isActive():
            self._timer.start()
