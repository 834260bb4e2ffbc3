"""Everything that a user can ask for: one table behind the keys, menus, buttons and help."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMainWindow, QMenu, QToolTip

from app.widgets import theme
from app.widgets.controls import ActionButton, button, label


class Menu(StrEnum):
    STUDY = "&Study"
    EDIT = "&Edit"
    READ = "&Read"
    PLAY = "&Play"
    VIEW = "&View"
    DECIDE = "&Decide"
    MARK = "&Mark"
    UNIT = "&Unit"
    HELP = "&Help"


@dataclass(frozen=True)
class ActionSpec:
    menu: Menu
    title: str
    keys: str = ""
    """Shortcuts, separated by spaces; the first is the one shown."""
    icon: str = ""
    checkable: bool = False
    repeats: bool = False
    """Whether a held key repeats. A decision never does: each needs a look."""
    divides: bool = False
    """Whether a line is drawn above it in its menu."""


class Act(Enum):
    OPEN = ActionSpec(Menu.STUDY, "Open a video or DICOM file…", "Ctrl+O", "file")
    OPEN_FOLDER = ActionSpec(Menu.STUDY, "Open a folder…", "Ctrl+Shift+O", "folder")
    QUEUE = ActionSpec(Menu.STUDY, "Queue studies for analysis…", "Ctrl+Shift+A", "queue")
    DEMO = ActionSpec(Menu.STUDY, "Open the demo", icon="capsule")
    WORKLIST = ActionSpec(Menu.STUDY, "Back to the worklist", "Ctrl+W", "back")
    DETAILS = ActionSpec(Menu.STUDY, "Patient and capsule…", "Ctrl+I", "edit", divides=True)
    CLOCK_READING = ActionSpec(Menu.STUDY, "Type this frame’s clock…", "Ctrl+T", "clock")
    FIELD = ActionSpec(Menu.STUDY, "Check the field of view…")
    PAUSE_ANALYSIS = ActionSpec(Menu.STUDY, "Pause or resume analysis", "Ctrl+P")
    HAND_OVER = ActionSpec(Menu.STUDY, "Hand-over…", "Ctrl+H", divides=True)
    COMPARE = ActionSpec(Menu.STUDY, "Compare blind reads…")
    FOLLOW_UP = ActionSpec(Menu.STUDY, "Beside an earlier study…", "Ctrl+E")
    CONFLICTS = ActionSpec(Menu.STUDY, "Settle conflicts…")
    REPORT = ActionSpec(Menu.STUDY, "Report and exports…", "Ctrl+R", "report")
    AMEND = ActionSpec(Menu.STUDY, "Amend the signed report…", icon="edit")
    BACK_UP = ActionSpec(Menu.STUDY, "Save the review as a file…", divides=True)
    IMPORT = ActionSpec(Menu.STUDY, "Import a review…")
    DELETE_RECORDS = ActionSpec(Menu.STUDY, "Delete the study’s records…", icon="delete")
    READER = ActionSpec(Menu.STUDY, "Change reader…", "Ctrl+L", "refer", divides=True)
    QUIT = ActionSpec(Menu.STUDY, "Quit", "Ctrl+Q")

    UNDO = ActionSpec(Menu.EDIT, "Undo", "Ctrl+Z", "undo")
    REDO = ActionSpec(Menu.EDIT, "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo")

    NEXT_STEP = ActionSpec(Menu.READ, "Next thing to do", "Return Enter")
    LANDMARKS = ActionSpec(Menu.READ, "Landmarks", "F5", divides=True)
    EVENTS = ActionSpec(Menu.READ, "Events", "F2")
    SHEET = ActionSpec(Menu.READ, "Sheet, or one at a time", "E")
    WORMS = ActionSpec(Menu.READ, "Worm gallery", "F3", "worm")
    HIDDEN = ActionSpec(Menu.READ, "What the machine could not see", "F6")
    FINDINGS = ActionSpec(Menu.READ, "Findings", "F4")
    CLEANLINESS = ActionSpec(Menu.READ, "Cleanliness", "F7")
    SIMILAR = ActionSpec(Menu.READ, "Find similar", "Q Ctrl+F", "search", divides=True)
    SIMILAR_TO_BOX = ActionSpec(Menu.READ, "Find similar to a box", "Shift+Q", checkable=True)
    OFFER = ActionSpec(Menu.READ, "Show the look-alikes on offer", "Y")

    PLAY = ActionSpec(Menu.PLAY, "Play or pause", "Space", "play")
    PLAY_BACK = ActionSpec(Menu.PLAY, "Play backwards", "B Shift+Space", "play-back")
    FASTER = ActionSpec(Menu.PLAY, "Faster", "+ =", repeats=True)
    SLOWER = ActionSpec(Menu.PLAY, "Slower", "-", repeats=True)
    STEP = ActionSpec(Menu.PLAY, "Next frame", "Right .", "step", repeats=True, divides=True)
    STEP_BACK = ActionSpec(Menu.PLAY, "Previous frame", "Left ,", "step-back", repeats=True)
    FIRST = ActionSpec(Menu.PLAY, "First frame", "Home")
    LAST = ActionSpec(Menu.PLAY, "Last frame", "End")
    GO_TO = ActionSpec(Menu.PLAY, "Go to a frame or time…", "G")
    UNSEEN = ActionSpec(Menu.PLAY, "Next frames not yet seen", "U", "unseen")
    SHOW_ALL = ActionSpec(Menu.PLAY, "All frames", "Ctrl+1", checkable=True, divides=True)
    SKIP_SIMILAR = ActionSpec(Menu.PLAY, "Skip similar", "Ctrl+2", checkable=True)
    FLAGGED_ONLY = ActionSpec(Menu.PLAY, "Flagged only", "Ctrl+3", checkable=True)
    TOP_100 = ActionSpec(Menu.PLAY, "Top 100", "Ctrl+4", checkable=True)

    ONE = ActionSpec(Menu.VIEW, "One frame", "1", "one", checkable=True)
    TWO = ActionSpec(Menu.VIEW, "Two frames", "2", "two", checkable=True)
    FOUR = ActionSpec(Menu.VIEW, "Four frames", "4", "four", checkable=True)
    MOSAIC = ActionSpec(Menu.VIEW, "Mosaic", "M", "mosaic", checkable=True)
    CAMERA = ActionSpec(Menu.VIEW, "Choose the other camera", "K")
    OVERLAYS = ActionSpec(Menu.VIEW, "Outlines and marks", "H", "overlays", True, divides=True)
    ZOOM_IN = ActionSpec(Menu.VIEW, "Zoom in", "Z", repeats=True)
    ZOOM_OUT = ActionSpec(Menu.VIEW, "Zoom out", "Shift+Z", repeats=True)
    DISPLAY = ActionSpec(Menu.VIEW, "Brightness, contrast, sharpness", "D", "display")
    COLOURS = ActionSpec(Menu.VIEW, "Red, blue or white light", "V", "colours", True)
    MAGNIFIER = ActionSpec(Menu.VIEW, "Magnifier", "L", "magnifier", True)
    ATLAS = ActionSpec(Menu.VIEW, "Atlas of signed findings…", "Shift+A", "atlas")
    REASONS = ActionSpec(Menu.VIEW, "Why was this flagged?…", "W")
    RESET_DISPLAY = ActionSpec(Menu.VIEW, "Reset picture and zoom", "0")
    TIMELINE_IN = ActionSpec(Menu.VIEW, "Zoom the timeline in", "T", repeats=True, divides=True)
    TIMELINE_OUT = ActionSpec(Menu.VIEW, "Zoom the timeline out", "Shift+T", repeats=True)
    PANEL = ActionSpec(Menu.VIEW, "Side panel", "F9", "panel", checkable=True, divides=True)
    TIMELINE = ActionSpec(Menu.VIEW, "Timeline", "F8", checkable=True)
    FULL_SCREEN = ActionSpec(Menu.VIEW, "Full screen", "F11", "full-screen", checkable=True)
    ESCAPE = ActionSpec(Menu.VIEW, "Leave a text box, tool or search", "Esc")

    NEXT_UNDECIDED = ActionSpec(Menu.DECIDE, "Next undecided", "N", "next", repeats=True)
    CONFIRM = ActionSpec(Menu.DECIDE, "Confirm", "C", "confirm", divides=True)
    REJECT = ActionSpec(Menu.DECIDE, "Reject", "X", "reject")
    RELABEL = ActionSpec(Menu.DECIDE, "Relabel…", "R", "relabel")
    REFER = ActionSpec(Menu.DECIDE, "Leave for the physician", "P", "refer")
    REJECT_REST = ActionSpec(Menu.DECIDE, "Reject the rest of the page", "Shift+X", divides=True)
    NEXT_PAGE = ActionSpec(Menu.DECIDE, "Next page", "PgDown", "step")
    PREVIOUS_PAGE = ActionSpec(Menu.DECIDE, "Previous page", "PgUp", "step-back")
    MERGE = ActionSpec(Menu.DECIDE, "Merge those selected", "J", "merge", divides=True)
    SPLIT = ActionSpec(Menu.DECIDE, "Split off what is on screen", "S", "split")
    FEWER = ActionSpec(Menu.DECIDE, "Fewer events", "Ctrl+-", divides=True)
    MORE = ActionSpec(Menu.DECIDE, "More events", "Ctrl++ Ctrl+=")

    CAPTURE = ActionSpec(Menu.MARK, "Capture a finding", "F", "capture")
    RANGE = ActionSpec(Menu.MARK, "Start a range to capture", "[ Shift+F", "range", checkable=True)
    ARROW = ActionSpec(Menu.MARK, "Draw an arrow", "A", "arrow", checkable=True)
    CIRCLE = ActionSpec(Menu.MARK, "Draw a circle", "O", "circle", checkable=True)
    ADD_PICTURE = ActionSpec(Menu.MARK, "Add this frame to the finding", "I")
    DELETE_FINDING = ActionSpec(Menu.MARK, "Delete the finding", "Del", "delete")
    GASTRIC = ActionSpec(Menu.MARK, "First gastric image", "Shift+G", "landmark", divides=True)
    DUODENAL = ActionSpec(Menu.MARK, "First duodenal image", "Shift+D", "landmark")
    CAECAL = ActionSpec(Menu.MARK, "First caecal image", "Shift+C", "landmark")
    NOT_REACHED = ActionSpec(Menu.MARK, "Caecum not reached", "Shift+N", "reject", checkable=True)

    AUDIT = ActionSpec(Menu.UNIT, "Audit…", icon="audit")
    TABLE = ActionSpec(Menu.UNIT, "Save a table of the studies…")
    BACK_UP_UNIT = ActionSpec(Menu.UNIT, "Back up everything…", divides=True)
    RESTORE_UNIT = ActionSpec(Menu.UNIT, "Restore a backup…")
    SETTINGS = ActionSpec(Menu.UNIT, "Settings…", "Ctrl+,", "settings", divides=True)

    MANUAL = ActionSpec(Menu.HELP, "Manual", "F1")
    SHORTCUTS = ActionSpec(Menu.HELP, "Keyboard shortcuts", "? Shift+F1", "keyboard")
    ABOUT = ActionSpec(Menu.HELP, "About Villus")

    @property
    def shortcuts(self) -> list[QKeySequence]:
        return [QKeySequence(key) for key in self.value.keys.split()]

    @property
    def key(self) -> str:
        """The first shortcut as this system writes it, or nothing."""
        keys = self.shortcuts
        text = keys[0].toString(QKeySequence.SequenceFormat.NativeText) if keys else ""
        return text.replace("Return", "Enter")

    @property
    def caption(self) -> str:
        return self.value.title.removesuffix("…")

    @property
    def tip(self) -> str:
        return f"{self.caption}  ({self.key})" if self.key else self.caption


class _ExplainingMenu(QMenu):
    """Resting on a disabled item shows why it is disabled."""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            action = self.actionAt(event.pos())
            reason = action.toolTip().partition("\n")[2] if action else ""
            unbound = action and not (action.isEnabled() or action.isSeparator())
            QToolTip.showText(
                event.globalPos(), reason or "Open a study first." * bool(unbound), self
            )
            return True
        return super().event(event)


class Actions:
    """A window's menus. An action is enabled only while something is bound to it."""

    def __init__(self, window: QMainWindow) -> None:
        self._actions: dict[Act, QAction] = {}
        self._bound: dict[Act, Callable[[], object]] = {}
        self._explainers: dict[Act, QAction] = {}
        """Each takes over the keys of an action that is disabled, to say why it is."""
        self._reasons: Mapping[Act, str] = {}
        self._say: Callable[[str], object] = lambda _: None
        self._window = window
        menus = {menu: _ExplainingMenu(menu, window) for menu in Menu}
        for menu in menus.values():
            window.menuBar().addMenu(menu)
        for act in Act:
            entry = act.value
            action = self._actions[act] = QAction(entry.title, window)
            action.setShortcuts(act.shortcuts)
            action.setToolTip(act.tip)
            action.setCheckable(entry.checkable)
            action.setAutoRepeat(entry.repeats)
            action.setEnabled(False)
            if entry.icon:
                action.setIcon(theme.icon(entry.icon))
                action.setIconVisibleInMenu(not entry.checkable)
            action.triggered.connect(partial(self._call, act))
            if entry.divides:
                menus[entry.menu].addSeparator()
            menus[entry.menu].addAction(action)
            window.addAction(action)  # so that its key works while the menus are hidden

    def __getitem__(self, act: Act) -> QAction:
        return self._actions[act]

    def button(
        self, act: Act, caption: str = "", *, keyed: bool = False, primary: bool = False
    ) -> ActionButton:
        """A button for an action. A ``keyed`` one teaches its key."""
        return button(self[act], caption, key=act.key if keyed else "", primary=primary)

    def bind(self, callbacks: Mapping[Act, Callable[[], object]]) -> None:
        self._bound.update(callbacks)
        for act in callbacks:
            self[act].setEnabled(act not in self._reasons)

    def disable_because(self, reasons: Mapping[Act, str], say: Callable[[str], object]) -> None:
        """Disable these actions, and no others. The tooltip and the key of each give its reason."""
        before, self._reasons, self._say = self._reasons, reasons, say
        for act in {*before, *reasons}:
            if (reason := reasons.get(act)) == before.get(act):
                continue
            self[act].setEnabled(act in self._bound and not reason)
            self[act].setToolTip(f"{act.tip}\n{reason}" if reason else act.tip)
            if act not in self._explainers:
                stand_in = self._explainers[act] = QAction(self._window, autoRepeat=False)
                stand_in.setShortcuts(act.shortcuts)
                stand_in.triggered.connect(partial(self._give_reason, act))
                self._window.addAction(stand_in)
            self._explainers[act].setEnabled(bool(reason))

    def clear(self) -> None:
        self.disable_because({}, lambda _: None)
        self._bound.clear()
        for act, action in self._actions.items():
            action.setText(act.value.title)
            action.setEnabled(False)
            action.setChecked(False)

    def _give_reason(self, act: Act, _checked: bool = False) -> None:
        self._say(self._reasons[act])

    def _call(self, act: Act, _checked: bool = False) -> None:
        self._bound[act]()


def key_table(rows: Iterable[tuple[str, str]]) -> QGridLayout:
    """Keys beside what they do."""
    table = QGridLayout()
    table.setHorizontalSpacing(12)
    table.setVerticalSpacing(4)
    for place, (key, meaning) in enumerate(rows):
        table.addWidget(label(key, "key"), place, 0, Qt.AlignmentFlag.AlignRight)
        table.addWidget(label(meaning, "muted"), place, 1)
    table.setColumnMinimumWidth(0, 76)
    table.setColumnStretch(1, 1)
    return table
