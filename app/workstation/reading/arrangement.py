"""Which parts of the reading page are shown and how wide, remembered from one study to the next."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from app.settings import settings
from app.widgets.controls import row
from app.workstation.actions import Act, Actions
from app.workstation.panels.stack import Panels

LIST_WIDTHS = (580, 680)
"""The side panel's width at first, on a small screen and on a large one."""
SHEET_SHARE = 0.68


class Arrangement(QSplitter):
    """The pictures beside the side panel. A sheet of cards takes the timeline's room too."""

    def __init__(
        self,
        actions: Actions,
        header: QWidget,
        filmstrip: QWidget,
        viewer: QWidget,
        panels: Panels,
        timeline: QWidget,
    ) -> None:
        super().__init__(childrenCollapsible=False, handleWidth=1)
        self.setMinimumHeight(260)  # less than the panels ask, so that no notice outgrows a laptop
        self.immersed = False
        self._actions, self._header, self._filmstrip = actions, header, filmstrip
        self._viewer, self._panels = viewer, panels
        pictures = QWidget()
        pictures.setLayout(row(filmstrip, viewer, gap=0, grow=viewer))
        self.addWidget(pictures)
        self.addWidget(panels)

        saved = settings()
        self._timeline, optional = timeline, (Act.PANEL, Act.TIMELINE)
        self._wanted = {
            act: bool(saved.value(f"layout/{act.name}", True, bool)) for act in optional
        }
        self._shares = {
            name: float(str(saved.value(f"layout/{name}", 0))) for name in ("lists", "gallery")
        }
        """Of the width, for the side panel, where the user has dragged the divider."""
        actions.bind({act: partial(self._toggle, act) for act in optional})
        panels.currentChanged.connect(self._divide)
        self.splitterMoved.connect(self._dragged)

    def set_immersed(self, immersed: bool) -> None:
        """Hide the header, panel and timeline for full screen, or bring them back."""
        self.immersed = immersed
        self._header.setHidden(immersed)
        for act, wanted in self._wanted.items():
            self._show(act, wanted and not immersed)

    def take_keys(self) -> None:
        if self._panels.isHidden():
            self._viewer.setFocus()
        else:
            self._panels.take_keys()

    def remember(self) -> None:
        saved = settings()
        for act, wanted in self._wanted.items():
            saved.setValue(f"layout/{act.name}", wanted)
        for name, share in self._shares.items():
            saved.setValue(f"layout/{name}", share)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._divide()

    @property
    def _front(self) -> str:
        return "gallery" if self._panels.shows_sheet and not self._panels.isHidden() else "lists"

    def _divide(self) -> None:
        width, sheet = self.width(), self._front == "gallery"
        usual = round(SHEET_SHARE * width) if sheet else LIST_WIDTHS[width > 1700]
        panel = round(self._shares[self._front] * width) or usual
        self._filmstrip.setHidden(sheet or self.immersed)
        self._timeline.setVisible(self._actions[Act.TIMELINE].isChecked() and not sheet)
        self.setSizes([width - panel, panel])

    def _dragged(self) -> None:
        self._shares[self._front] = self._panels.width() / self.width()

    def _toggle(self, act: Act) -> None:
        shown = self._actions[act].isChecked()
        self._show(act, shown)
        if not self.immersed:
            self._wanted[act] = shown

    def _show(self, act: Act, shown: bool) -> None:
        self._actions[act].setChecked(shown)
        self._panels.setVisible(self._actions[Act.PANEL].isChecked())
        self._divide()
        self.take_keys()
