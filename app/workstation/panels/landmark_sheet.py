"""Finding a landmark in a few clicks: the first picture that is past it, on ever finer sheets."""

from PySide6.QtCore import QEvent, QModelIndex, QObject, Qt, Signal
from PySide6.QtWidgets import QWidget

from app.widgets.controls import ElidedLine, column, pressed_key, push_button, row
from app.workstation.panels.card import Card
from app.workstation.panels.sheet import Sheet
from app.workstation.state import marking
from app.workstation.state.frame_cache import Request
from app.workstation.state.halving import PICTURES, LandmarkSearch
from app.workstation.state.session import Session
from app.workstation.state.steps import unmarked
from core.review import Landmark, Landmarks
from core.words import counted, joined

_ORGANS = {
    Landmark.GASTRIC: (
        "in the stomach",
        "Broad folds and smooth mucosa, after the pale oesophagus",
    ),
    Landmark.DUODENAL: ("past the pylorus", "Velvety villi, and often bile"),
    Landmark.CAECAL: ("in the colon", "No villi, a pattern of vessels, a wide lumen and stool"),
}


class LandmarkSheet(QWidget):
    finished = Signal()
    """No later landmark is left to find."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._searches: list[LandmarkSearch] = []
        """One for each sheet so far, so that the reader can go back."""
        self.cards: Sheet[int] = Sheet(
            "Pictures in the order in which they were taken",
            session.thumbnails,
            describe=self._card,
            key=int,
            fewest=PICTURES,
        )
        self.cards.setSelectionMode(Sheet.SelectionMode.SingleSelection)
        self.cards.empty_text = "The other landmarks leave no frame for this one."
        self.question, self.hint = ElidedLine("heading"), ElidedLine("small")
        self.back = push_button("Back", "The sheet before this one  (Backspace)")
        self.not_reached = push_button("Caecum not reached")
        self.skip = push_button("Skip", "Leave this landmark as it is")
        words = column(self.question, self.hint, gap=0)
        buttons = self.back, self.not_reached, self.skip
        head = row(words, *buttons, margins=(10, 4, 8, 2), grow=words)
        sheet = row(6, self.cards, gap=0)
        self.setLayout(column(head, sheet, gap=0, grow=sheet))

        self.cards.installEventFilter(self)
        self.cards.chosen.connect(session.go_to)
        self.cards.entered.connect(self._enlarge)
        self.cards.clicked.connect(lambda at: self._choose(self.cards.items[at.row()]))
        self.back.clicked.connect(self._go_back)
        self.not_reached.clicked.connect(self._say_not_reached)
        self.skip.clicked.connect(lambda: self._go_on(session.review.landmarks))

    @property
    def search(self) -> LandmarkSearch:
        return self._searches[-1]

    @property
    def _proposed(self) -> int | None:
        summary = self._session.suggestions.summary
        return summary.landmarks.get(self.search.landmark) if summary else None

    def begin(self, landmark: Landmark) -> None:
        self._searches.clear()
        self._search_for(landmark, self._session.review.landmarks)

    def choose_current(self) -> None:
        if self.cards.current is None:
            self._session.said.emit("Click a picture, or choose one with the arrow keys.")
        else:
            self._choose(self.cards.current)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if pressed_key(event) == Qt.Key.Key_Backspace:
            self._go_back()
            return True
        return False

    def _search_for(self, landmark: Landmark, known: Landmarks) -> None:
        self._searches.append(
            LandmarkSearch.between(known, landmark, self._session.study.frame_count)
        )
        self._show()

    def _enlarge(self, at: QModelIndex) -> None:
        self._session.playback.scrub(self.cards.items[at.row()])

    def _choose(self, index: int) -> None:
        session = self._session
        if not self.cards.is_shown(index):
            session.said.emit("That picture is not on screen, so nothing was changed.")
            return
        search = self.search.chosen(self.cards.items, index)
        if search.found is None:
            self._searches.append(search)
            self._show()
        elif marking.set_landmark(session, search.landmark, index):
            session.go_to(index)
            session.said.emit(f"{search.landmark.caption}: {session.describe(index)}")
            self._go_on(session.review.landmarks.moved(search.landmark, index))

    def _go_back(self) -> None:
        if len(self._searches) > 1:
            self._searches.pop()
            self._show()

    def _say_not_reached(self) -> None:
        if marking.set_caecum_not_reached(self._session, True):
            self.finished.emit()

    def _go_on(self, landmarks: Landmarks) -> None:
        order = list(Landmark).index
        later = [each for each in unmarked(landmarks) if order(each) > order(self.search.landmark)]
        if later:
            self._search_for(later[0], landmarks)
        else:
            self.finished.emit()

    def _show(self) -> None:
        search, summary = self.search, self._session.suggestions.summary
        where, looks = _ORGANS[search.landmark]
        self.question.setText(f"Click the first picture that is {where}")
        left = f"{counted(len(search.left), 'frame')} left"
        number = sum(each.landmark is search.landmark for each in self._searches)
        self.hint.setText(joined(f"{search.landmark.caption}, sheet {number}", left, looks))
        self.back.setVisible(len(self._searches) > 1)
        self.not_reached.setVisible(search.landmark is Landmark.CAECAL)
        self.cards.clearSelection()
        analysis = summary.analysis if summary else None
        self.cards.set_items(search.sheet(analysis, self._proposed) if search.left else [])

    def _card(self, index: int) -> Card:
        session = self._session
        timed = session.clock.at(index) is not None
        return Card(
            Request(index, session.viewing.camera),
            joined("Proposed" * (index == self._proposed), session.clock.describe(index)),
            aside=f"{index + 1:,}" if timed else "",
        )
