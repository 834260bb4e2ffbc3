"""The bar under the viewer: playing, how many frames at once, which frames, and the tools."""

from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QBoxLayout, QComboBox, QFrame

from app.widgets import theme
from app.widgets.controls import SPACER, choice, column, label, restyle, row, slider, styled_box
from app.workstation.actions import Act, Actions
from app.workstation.reading.adjustments import Adjustments
from app.workstation.state.playback import RATES
from app.workstation.state.session import Session
from core.analysis import ReadingMode, caveat
from core.review import SKIM_RATE
from core.words import counted, duration, joined

PER_SCREEN = {Act.ONE: 1, Act.TWO: 2, Act.FOUR: 4, Act.MOSAIC: 12}
MODES = {
    Act.SHOW_ALL: ReadingMode.ALL,
    Act.SKIP_SIMILAR: ReadingMode.SKIP_SIMILAR,
    Act.FLAGGED_ONLY: ReadingMode.FLAGGED,
    Act.TOP_100: ReadingMode.TOP,
}


class Transport(QFrame):
    def __init__(self, session: Session, actions: Actions) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._session, self._actions = session, actions
        playback = session.playback
        self.speed = slider("Frames a second", RATES[0], RATES[-1])
        self.speed.setFixedWidth(104)
        self.rate = label()
        self.rate.setFixedWidth(36)
        self.mode = choice("Which frames to show", (mode.caption for mode in ReadingMode))
        self.mode.setMinimumWidth(120)
        self.mode.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.mode.view().setMinimumWidth(300)
        self.caveat = label(role="warning", wrap=True)
        self.adjustments = Adjustments(session, actions, self)

        def group(*acts: Act) -> QBoxLayout:
            return row(*map(actions.button, acts), gap=1)

        self._display_button = actions.button(Act.DISPLAY)
        controls = row(
            *(group(Act.STEP_BACK, Act.PLAY_BACK, Act.PLAY, Act.STEP), self.speed, self.rate),
            *(styled_box("divider"), group(*PER_SCREEN), styled_box("divider")),
            *(self.mode, group(Act.UNSEEN), SPACER),
            *(group(Act.CAPTURE, Act.RANGE, Act.ARROW, Act.CIRCLE), styled_box("divider")),
            *(
                row(group(Act.OVERLAYS, Act.MAGNIFIER, Act.COLOURS), self._display_button, gap=1),
                styled_box("divider"),
            ),
            group(Act.PANEL, Act.FULL_SCREEN),
            gap=8,
        )
        self.setLayout(column(controls, self.caveat, gap=2, margins=(8, 3, 8, 2)))

        actions.bind({act: partial(playback.set_per_screen, n) for act, n in PER_SCREEN.items()})
        actions.bind({act: partial(session.set_mode, mode) for act, mode in MODES.items()})
        actions.bind(
            {
                Act.PLAY: lambda: playback.pause() if playback.direction else playback.play(1),
                Act.PLAY_BACK: lambda: (
                    playback.pause() if playback.direction < 0 else playback.play(-1)
                ),
                Act.FASTER: partial(playback.nudge_rate, 1),
                Act.SLOWER: partial(playback.nudge_rate, -1),
                Act.STEP: partial(playback.step, 1),
                Act.STEP_BACK: partial(playback.step, -1),
                Act.FIRST: partial(playback.go_to, 0),
                Act.LAST: partial(playback.go_to, playback.frame_count - 1),
                Act.DISPLAY: self._adjust,
            }
        )
        self.speed.valueChanged.connect(playback.set_rate)
        self.mode.activated.connect(lambda place: session.set_mode(list(ReadingMode)[place]))
        playback.changed.connect(self._refresh)
        session.mode_changed.connect(self._refresh)
        session.suggestions.summarised.connect(self._refresh)
        self._refresh()

    def _adjust(self) -> None:
        size = self.adjustments.sizeHint()
        self.adjustments.move(
            self._display_button.mapToGlobal(QPoint(60 - size.width(), -size.height() - 8))
        )
        self.adjustments.show()

    def _refresh(self) -> None:
        session, actions, playback = self._session, self._actions, self._session.playback
        self.speed.setValue(playback.rate)
        self.rate.setText(f"{playback.rate}/s")
        skimming = playback.rate > SKIM_RATE
        restyle(self.rate, "warning" if skimming else "")
        self.rate.setToolTip(f"Frames a second. Above {SKIM_RATE} they count as skimmed, not seen.")
        actions[Act.PLAY].setIcon(theme.icon("pause" if playback.direction > 0 else "play"))
        actions[Act.PLAY_BACK].setIcon(
            theme.icon("pause" if playback.direction < 0 else "play-back")
        )
        for act, count in PER_SCREEN.items():
            actions[act].setChecked(count == playback.per_screen)
        for place, (act, mode) in enumerate(MODES.items()):
            actions[act].setChecked(mode is session.mode)
            self.mode.setItemText(place, self._describe(mode))
            if mode is session.mode:
                self.mode.setCurrentIndex(place)
        summary = session.suggestions.summary
        self.caveat.setVisible(session.mode.trusts_the_model)
        if summary:
            partly = "" if summary.complete else " Frames not analysed yet are left out too."
            fewer = " With fewer events it misses more." * (session.suggestions.sensitivity < 0)
            self.caveat.setText(caveat(summary.method) + fewer + partly)

    def _describe(self, mode: ReadingMode) -> str:
        frames = self._session.frames_in(mode)
        if frames is None:
            return joined(mode.caption, "needs analysis")
        takes = duration(len(frames) / self._session.playback.rate) if len(frames) else ""
        return joined(mode.caption, counted(len(frames), "frame"), takes)
