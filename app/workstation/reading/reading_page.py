"""Lays out the reading page, and joins its parts to the session and to each other."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from app.widgets.controls import column
from app.widgets.dialogs import ask_text
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue
from app.workstation.drawing.previews import HoverPreview
from app.workstation.notices import Toast
from app.workstation.panels.stack import Panels
from app.workstation.reading.arrangement import Arrangement
from app.workstation.reading.atlas import Atlas
from app.workstation.reading.availability import unavailable
from app.workstation.reading.filmstrip import Filmstrip
from app.workstation.reading.guide import Guide
from app.workstation.reading.guide_strip import GuideStrip
from app.workstation.reading.reasons import Reasons
from app.workstation.reading.study_header import StudyHeader
from app.workstation.reading.timeline import Timeline
from app.workstation.reading.transport import Transport
from app.workstation.reading.viewer import Viewer
from app.workstation.reading.warnings import Warnings
from app.workstation.state import navigation
from app.workstation.state.display import Colours, Display
from app.workstation.state.look_alikes import LookAlikes
from app.workstation.state.session import Session, Tool
from app.workstation.state.steps import Steps
from core.review import Judged, Review, Shape

TOOLS: dict[Act, tuple[Tool, str]] = {
    Act.ARROW: (Shape.ARROW, "Drag towards what you want to show."),
    Act.CIRCLE: (Shape.CIRCLE, "Drag outwards from what you want to show."),
    Act.SIMILAR_TO_BOX: ("box", "Drag a box round what you want to find elsewhere."),
}


class ReadingPage(QWidget):
    """The page on which a study is read. It cannot be shown until ``assemble`` has run."""

    def __init__(self, session: Session, actions: Actions, queue: AnalysisQueue) -> None:
        super().__init__()
        self.session, self._actions = session, actions
        self.header = StudyHeader(session, actions)
        self.warnings = Warnings(session, queue, actions)
        self.viewer = Viewer(session)
        self.toast = Toast(self.viewer)
        session.said.connect(self.toast.say)

    def assemble(self) -> Iterator[None]:
        """Make the parts. It takes a quarter of a second, so it pauses for the event loop."""
        session, actions = self.session, self._actions
        self.filmstrip = Filmstrip(session)
        self.steps = Steps(session)
        self.look_alikes = LookAlikes(session)
        self.panels = Panels(session, self.look_alikes, actions)
        self.transport = Transport(session, actions)
        yield
        self.timeline = Timeline(session)
        yield
        self.preview = HoverPreview(session, self)
        head, head_rows = QWidget(), column(self.header, gap=0)
        head.setLayout(head_rows)
        self.arrangement = Arrangement(
            actions, head, self.filmstrip, self.viewer, self.panels, self.timeline
        )
        parts = head, self.warnings, self.arrangement, self.transport, self.timeline
        self.setLayout(column(*parts, gap=0, grow=self.arrangement))
        self.ensurePolished()
        yield
        yield from self.panels.assemble(self.steps)
        self.guide = Guide(session, self.steps, self.panels, actions)
        self.strip = GuideStrip(session, self.steps, self.guide, self.look_alikes, actions)
        head_rows.addWidget(self.strip)
        self._connect()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        extra = 30 * (self.session.study.cameras - 1)
        self.timeline.setFixedHeight(min(max(round(0.2 * self.height()), 178), 230) + extra)

    def _connect(self) -> None:
        session = self.session
        self.viewer.marked.connect(self.panels.add_mark)
        self.viewer.boxed.connect(self.panels.find_similar_to_box)
        self.viewer.candidate_clicked.connect(self.panels.explain)
        self.timeline.hovered.connect(self.preview.show_frame)
        self.timeline.left.connect(self.preview.hide)
        self.timeline.event_clicked.connect(self.panels.point_to)
        session.playback.ran_out.connect(self._ran_out)
        session.editor.saved.connect(self._keep_keys)
        session.viewing_changed.connect(self._show_viewing)
        session.editor.history_changed.connect(self._show_history)
        for signal in (session.editor.saved, session.sharing.changed, self.panels.currentChanged):
            signal.connect(self._disable_unusable)
        self._bind()
        self._disable_unusable()
        self._show_viewing()
        self._show_history()

    def _bind(self) -> None:
        session = self.session
        self.panels.bind()
        self._actions.bind({act: partial(self._pick_up, *tool) for act, tool in TOOLS.items()})
        self._actions.bind(
            {
                Act.UNDO: session.editor.undo,
                Act.REDO: session.editor.redo,
                Act.GO_TO: self._ask_where,
                Act.UNSEEN: partial(navigation.go_to_unseen, session),
                Act.OVERLAYS: lambda: session.set_viewing(overlays=not session.viewing.overlays),
                Act.MAGNIFIER: lambda: session.set_viewing(magnifier=not session.viewing.magnifier),
                Act.COLOURS: self._change_colours,
                Act.REASONS: self._show_reasons,
                Act.ATLAS: self._show_atlas,
                Act.ZOOM_IN: partial(self.viewer.zoom_by, 1),
                Act.ZOOM_OUT: partial(self.viewer.zoom_by, -1),
                Act.RESET_DISPLAY: self._reset_display,
                Act.TIMELINE_IN: partial(self.timeline.zoom_by, 2),
                Act.TIMELINE_OUT: partial(self.timeline.zoom_by, -2),
                Act.ESCAPE: self._escape,
                Act.RANGE: self._toggle_range,
                Act.CAMERA: lambda: session.set_viewing(camera=1 - session.viewing.camera),
            }
        )

    def _disable_unusable(self) -> None:
        reasons = self.panels.out_of_place() | unavailable(self.session)
        self._actions.disable_because(reasons, self.session.said.emit)

    def _keep_keys(self, before: Review) -> None:
        """Give the keyboard back to the panel, since signing may disable the focused control."""
        if self.session.review.locked != before.locked:
            self.arrangement.take_keys()

    def _ask_where(self) -> None:
        self.session.playback.pause()
        words = f"A frame’s number, from 1 to {self.session.study.frame_count:,}"
        words += ", or a study time, as 01:12:08." if self.session.clock.known else "."
        ask_text(self, Act.GO_TO.caption, words, partial(navigation.go_to_typed, self.session))

    def _ran_out(self) -> None:
        self.session.said.emit("No more frames this way.")

    def _change_colours(self) -> None:
        display = self.session.viewing.display
        self.session.set_viewing(display=replace(display, colours=display.colours.following))

    def _show_atlas(self) -> None:
        panel = self.panels.deciding
        if (item := panel.cards.current) is None:
            self.session.said.emit("Choose an event or a finding first.")
        elif picture := self.session.hold():
            own = picture.views[self.session.viewing.camera].image
            Atlas(self, self.session, panel.type_of(item), own)

    def _show_reasons(self) -> None:
        summary, item = self.session.suggestions.summary, self.panels.deciding.cards.current
        if summary and isinstance(item, Judged):
            Reasons(self, self.session, summary, item.event)
        else:
            self.session.said.emit("Choose an event first.")

    def _reset_display(self) -> None:
        self.session.set_viewing(display=Display(), magnifier=False)
        self.viewer.fit()

    def _pick_up(self, tool: Tool, advice: str) -> None:
        taken = self.session.viewing.tool != tool
        self.session.playback.pause()
        self.session.set_viewing(tool=tool if taken else None, overlays=True)
        if taken:
            self.session.said.emit(advice)

    def _toggle_range(self) -> None:
        begun = self.session.viewing.range_start is None
        self.session.set_viewing(range_start=self.session.index if begun else None)
        if begun:
            self.session.said.emit(
                f"Go to the other end of the range, and press {Act.CAPTURE.key}."
            )

    def _escape(self) -> None:
        viewing = self.session.viewing
        typing = self.panels.findings.form.isAncestorOf(self.focusWidget())
        self.arrangement.take_keys()
        if viewing.tool or viewing.magnifier or viewing.range_start is not None:
            self.session.set_viewing(tool=None, magnifier=False, range_start=None)
        elif self.guide.choosing:
            self.panels.landmark_sheet.finished.emit()
        elif self.panels.shows_look_alikes:
            self.panels.leave_look_alikes()
        elif self.arrangement.immersed and not typing:
            self._actions[Act.FULL_SCREEN].trigger()

    def _show_viewing(self) -> None:
        viewing = self.session.viewing
        self._actions[Act.OVERLAYS].setChecked(viewing.overlays)
        self._actions[Act.MAGNIFIER].setChecked(viewing.magnifier)
        self._actions[Act.COLOURS].setChecked(viewing.display.colours is not Colours.WHITE)
        self._actions[Act.RANGE].setChecked(viewing.range_start is not None)
        for act, (tool, _) in TOOLS.items():
            self._actions[act].setChecked(viewing.tool == tool)

    def _show_history(self) -> None:
        history = self.session.editor.history
        for act, text in ((Act.UNDO, history.next_undo), (Act.REDO, history.next_redo)):
            self._actions[act].setText(f"{act.caption} {text.lower()}".strip())
        self._disable_unusable()
