"""Everything that a user can ask for: one table behind the keys, menus, buttons and help."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGridLayout, QMainWindow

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
class Entry:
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
    OPEN = Entry(Menu.STUDY, "Open a video or DICOM file…", "Ctrl+O", "file")
    OPEN_FOLDER = Entry(Menu.STUDY, "Open a folder…", "Ctrl+Shift+O", "folder")
    QUEUE = Entry(Menu.STUDY, "Queue studies for analysis…", "Ctrl+Shift+A", "queue")
    DEMO = Entry(Menu.STUDY, "Open the demo", icon="capsule")
    WORKLIST = Entry(Menu.STUDY, "Back to the worklist", "Ctrl+W", "back")
    DETAILS = Entry(Menu.STUDY, "Patient and capsule…", "Ctrl+I", "edit", divides=True)
    CLOCK_READING = Entry(Menu.STUDY, "Type this frame’s clock…", "Ctrl+T", "clock")
    FIELD = Entry(Menu.STUDY, "Check the field of view…")
    PAUSE_ANALYSIS = Entry(Menu.STUDY, "Pause or resume analysis", "Ctrl+P")
    HAND_OVER = Entry(Menu.STUDY, "Hand-over…", "Ctrl+H", divides=True)
    COMPARE = Entry(Menu.STUDY, "Compare blind reads…")
    FOLLOW_UP = Entry(Menu.STUDY, "Beside an earlier study…", "Ctrl+E")
    CONFLICTS = Entry(Menu.STUDY, "Settle conflicts…")
    REPORT = Entry(Menu.STUDY, "Report and exports…", "Ctrl+R", "report")
    AMEND = Entry(Menu.STUDY, "Amend the signed report…", icon="edit")
    BACK_UP = Entry(Menu.STUDY, "Save the review as a file…", divides=True)
    IMPORT = Entry(Menu.STUDY, "Import a review…")
    DELETE_RECORDS = Entry(Menu.STUDY, "Delete the study’s records…", icon="delete")
    READER = Entry(Menu.STUDY, "Change reader…", "Ctrl+L", "refer", divides=True)
    QUIT = Entry(Menu.STUDY, "Quit", "Ctrl+Q")

    UNDO = Entry(Menu.EDIT, "Undo", "Ctrl+Z", "undo")
    REDO = Entry(Menu.EDIT, "Redo", "Ctrl+Shift+Z Ctrl+Y", "redo")

    NEXT_STEP = Entry(Menu.READ, "Next thing to do", "Return Enter")
    LANDMARKS = Entry(Menu.READ, "Landmarks", "F5", divides=True)
    EVENTS = Entry(Menu.READ, "Events", "F2")
    SHEET = Entry(Menu.READ, "Sheet, or one at a time", "E")
    WORMS = Entry(Menu.READ, "Worm gallery", "F3", "worm")
    HIDDEN = Entry(Menu.READ, "What the machine could not see", "F6")
    FINDINGS = Entry(Menu.READ, "Findings", "F4")
    CLEANLINESS = Entry(Menu.READ, "Cleanliness", "F7")
    SIMILAR = Entry(Menu.READ, "Find similar", "Q Ctrl+F", "search", divides=True)
    SIMILAR_TO_BOX = Entry(Menu.READ, "Find similar to a box", "Shift+Q", checkable=True)
    OFFER = Entry(Menu.READ, "Show the look-alikes on offer", "Y")

    PLAY = Entry(Menu.PLAY, "Play or pause", "Space", "play")
    PLAY_BACK = Entry(Menu.PLAY, "Play backwards", "B Shift+Space", "play-back")
    FASTER = Entry(Menu.PLAY, "Faster", "+ =", repeats=True)
    SLOWER = Entry(Menu.PLAY, "Slower", "-", repeats=True)
    STEP = Entry(Menu.PLAY, "Next frame", "Right .", "step", repeats=True, divides=True)
    STEP_BACK = Entry(Menu.PLAY, "Previous frame", "Left ,", "step-back", repeats=True)
    FIRST = Entry(Menu.PLAY, "First frame", "Home")
    LAST = Entry(Menu.PLAY, "Last frame", "End")
    GO_TO = Entry(Menu.PLAY, "Go to a frame or time…", "G")
    UNSEEN = Entry(Menu.PLAY, "Next stretch not yet seen", "U", "unseen")
    SHOW_ALL = Entry(Menu.PLAY, "All frames", "Ctrl+1", checkable=True, divides=True)
    SKIP_SIMILAR = Entry(Menu.PLAY, "Skip similar", "Ctrl+2", checkable=True)
    FLAGGED_ONLY = Entry(Menu.PLAY, "Flagged only", "Ctrl+3", checkable=True)
    TOP_100 = Entry(Menu.PLAY, "Top 100", "Ctrl+4", checkable=True)

    ONE = Entry(Menu.VIEW, "One frame", "1", "one", checkable=True)
    TWO = Entry(Menu.VIEW, "Two frames", "2", "two", checkable=True)
    FOUR = Entry(Menu.VIEW, "Four frames", "4", "four", checkable=True)
    MOSAIC = Entry(Menu.VIEW, "Mosaic", "M", "mosaic", checkable=True)
    CAMERA = Entry(Menu.VIEW, "Choose the other camera", "K")
    OVERLAYS = Entry(Menu.VIEW, "Outlines and marks", "H", "overlays", True, divides=True)
    ZOOM_IN = Entry(Menu.VIEW, "Zoom in", "Z", repeats=True)
    ZOOM_OUT = Entry(Menu.VIEW, "Zoom out", "Shift+Z", repeats=True)
    DISPLAY = Entry(Menu.VIEW, "Brightness, contrast, sharpness", "D", "display")
    COLOURS = Entry(Menu.VIEW, "Red, blue or white light", "V", "colours", True)
    MAGNIFIER = Entry(Menu.VIEW, "Magnifier", "L", "magnifier", True)
    ATLAS = Entry(Menu.VIEW, "Atlas of signed findings…", "Shift+A", "atlas")
    REASONS = Entry(Menu.VIEW, "Why was this flagged?…", "W")
    RESET_DISPLAY = Entry(Menu.VIEW, "Reset picture and zoom", "0")
    TIMELINE_IN = Entry(Menu.VIEW, "Zoom the timeline in", "T", repeats=True, divides=True)
    TIMELINE_OUT = Entry(Menu.VIEW, "Zoom the timeline out", "Shift+T", repeats=True)
    PANEL = Entry(Menu.VIEW, "Side panel", "F9", "panel", checkable=True, divides=True)
    TIMELINE = Entry(Menu.VIEW, "Timeline", "F8", checkable=True)
    FULL_SCREEN = Entry(Menu.VIEW, "Full screen", "F11", "full-screen", checkable=True)
    ESCAPE = Entry(Menu.VIEW, "Leave a field, tool or search", "Esc")

    NEXT_UNDECIDED = Entry(Menu.DECIDE, "Next undecided", "N", "next", repeats=True)
    CONFIRM = Entry(Menu.DECIDE, "Confirm", "C", "confirm", divides=True)
    REJECT = Entry(Menu.DECIDE, "Reject", "X", "reject")
    RELABEL = Entry(Menu.DECIDE, "Relabel…", "R", "relabel")
    REFER = Entry(Menu.DECIDE, "Leave for the physician", "P", "refer")
    REJECT_REST = Entry(Menu.DECIDE, "Reject the rest of the page", "Shift+X", divides=True)
    NEXT_PAGE = Entry(Menu.DECIDE, "Next page", "PgDown", "step")
    PREVIOUS_PAGE = Entry(Menu.DECIDE, "Previous page", "PgUp", "step-back")
    MERGE = Entry(Menu.DECIDE, "Merge those selected", "J", "merge", divides=True)
    SPLIT = Entry(Menu.DECIDE, "Split off what is on screen", "S", "split")
    FEWER = Entry(Menu.DECIDE, "Fewer events", "Ctrl+-", divides=True)
    MORE = Entry(Menu.DECIDE, "More events", "Ctrl++ Ctrl+=")

    CAPTURE = Entry(Menu.MARK, "Capture a finding", "F", "capture")
    RANGE = Entry(Menu.MARK, "Start a range to capture", "[ Shift+F", "range", checkable=True)
    ARROW = Entry(Menu.MARK, "Draw an arrow", "A", "arrow", checkable=True)
    CIRCLE = Entry(Menu.MARK, "Draw a circle", "O", "circle", checkable=True)
    ADD_PICTURE = Entry(Menu.MARK, "Add this frame to the finding", "I")
    DELETE_FINDING = Entry(Menu.MARK, "Delete the finding", "Del", "delete")
    GASTRIC = Entry(Menu.MARK, "First gastric image", "Shift+G", "landmark", divides=True)
    DUODENAL = Entry(Menu.MARK, "First duodenal image", "Shift+D", "landmark")
    CAECAL = Entry(Menu.MARK, "First caecal image", "Shift+C", "landmark")
    NOT_REACHED = Entry(Menu.MARK, "Caecum not reached", "Shift+N", "reject", checkable=True)

    AUDIT = Entry(Menu.UNIT, "Audit…", icon="audit")
    TABLE = Entry(Menu.UNIT, "Save a table of the studies…")
    BACK_UP_UNIT = Entry(Menu.UNIT, "Back up everything…", divides=True)
    RESTORE_UNIT = Entry(Menu.UNIT, "Restore a backup…")
    SETTINGS = Entry(Menu.UNIT, "Settings…", "Ctrl+,", "settings", divides=True)

    MANUAL = Entry(Menu.HELP, "Manual", "F1")
    SHORTCUTS = Entry(Menu.HELP, "Keyboard shortcuts", "? Shift+F1", "keyboard")
    ABOUT = Entry(Menu.HELP, "About Villus")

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


class Actions:
    """A window's menus. An action is enabled only while something is bound to it."""

    def __init__(self, window: QMainWindow) -> None:
        self._actions: dict[Act, QAction] = {}
        self._bound: dict[Act, Callable[[], object]] = {}
        self._excuses: dict[Act, QAction] = {}
        """Each takes over the keys of an action that is disabled, to say why it is."""
        self._reasons: Mapping[Act, str] = {}
        self._say: Callable[[str], object] = lambda _: None
        self._window = window
        menus = {menu: window.menuBar().addMenu(menu) for menu in Menu}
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

    def excuse(self, reasons: Mapping[Act, str], say: Callable[[str], object]) -> None:
        """Disable these actions, and no others. The tooltip and the key of each give its reason."""
        before, self._reasons, self._say = self._reasons, reasons, say
        for act in {*before, *reasons}:
            if (reason := reasons.get(act)) == before.get(act):
                continue
            self[act].setEnabled(act in self._bound and not reason)
            self[act].setToolTip(f"{act.tip}\n{reason}" if reason else act.tip)
            if act not in self._excuses:
                stand_in = self._excuses[act] = QAction(self._window, autoRepeat=False)
                stand_in.setShortcuts(act.shortcuts)
                stand_in.triggered.connect(partial(self._give_reason, act))
                self._window.addAction(stand_in)
            self._excuses[act].setEnabled(bool(reason))

    def clear(self) -> None:
        self.excuse({}, lambda _: None)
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
