"""The page of Settings that shows the disk space of analyses, and frees it."""

from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QWidget

from app.jobs import Latest
from app.widgets.controls import SPACER, column, label, push_button, row
from core.records import worklist
from core.records.space import Space, analysis_space, free_space


class SpacePage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.used = label("Measuring…", "section", wrap=True)
        self.free = push_button("Nothing to free")
        self.free.setEnabled(False)
        self.free.clicked.connect(self._free)
        words = (
            "Freeing deletes the analyses of signed studies, and those by other models. A study is "
            "analysed again if it is opened or learnt from. Reviews, pictures and reports are "
            "never touched."
        )
        self.setLayout(
            column(self.used, label(words, wrap=True), row(self.free, SPACER), SPACER, gap=10)
        )
        self._work = Latest(self, on_done=self._show, on_failure=self.used.setText)
        self._work.run(_measure)

    def save(self) -> None:
        """It has nothing to store."""

    def _free(self) -> None:
        def free() -> Space:
            free_space(_measure())
            return _measure()

        self.free.setEnabled(False)
        self._work.run(free)

    def _show(self, space: Space) -> None:
        self.used.setText(f"Analyses take {_size(space.needed | space.spare)} on this computer.")
        self.free.setText(f"Free {_size(space.spare)}" if space.spare else "Nothing to free")
        self.free.setEnabled(bool(space.spare))


def _measure() -> Space:
    return analysis_space(worklist())


def _size(files: dict[Path, int]) -> str:
    return QLocale.c().formattedDataSize(
        sum(files.values()), 1, QLocale.DataSizeFormat.DataSizeSIFormat
    )
