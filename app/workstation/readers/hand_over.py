"""The end of a read that is not signed: a pre-reader hands over, and a blind reader finishes."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from app.report.scrolling import scrolling
from app.widgets import theme
from app.widgets.controls import LayoutPart, column, label
from app.widgets.dialogs import Question, tell
from app.widgets.fields import paragraphs
from app.workstation.readers.comparison_dialog import show_comparison
from app.workstation.readers.coverage_bar import ReadProgress
from app.workstation.reading.reading_page import ReadingPage
from app.workstation.state.frame_cache import Request
from app.workstation.state.session import Session
from core.errors import VillusError
from core.report.dates import instant
from core.review import Decision, Finding, Review, Role, Verdict, decide_findings
from core.words import counted, joined

_SIDE, _MOST_ROWS = 48, 4
_WIDTH = 580


def ask_hand_over(parent: ReadingPage, session: Session) -> None:
    """Open the dialog that suits the reader's role, and how far their read has come."""
    session.flush()
    review, role = session.review, session.reader.role
    if role.blind and review.finished:
        show_comparison(parent, session)
    elif role.blind:
        _ask_to_finish(parent, session)
    elif role is Role.PRE_READER and not review.locked:
        HandOverQuestion(parent, session)
    elif review.pre_read:
        HandOverNote(parent, session)
    else:
        tell(parent, "No hand-over", "No pre-reader has handed this study over.")


def greet_physician(parent: ReadingPage, session: Session) -> None:
    """Show the hand-over to a physician who opens a pre-read study for the first time."""
    review, reader = session.review, session.reader
    begun = any(each.reader == reader for each in review.coverage)
    if reader.role is Role.PHYSICIAN and review.pre_read and not (begun or review.signatures):
        HandOverNote(parent, session)


class HandOverQuestion(Question):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, "Hand over to the physician")
        self._session, review = session, session.review
        self._findings = review.unchecked
        self.findings = _Places(session, [*self._findings], "Findings")
        for place, finding in enumerate(self._findings):
            ticked = Qt.CheckState.Checked if finding.referred else Qt.CheckState.Unchecked
            self.findings.item(place).setCheckState(ticked)
        self.note = paragraphs("Note for the physician")
        self.note.setPlaceholderText("A note for the physician. It is not printed in the report.")
        self.note.setFixedHeight(72)
        earlier = [each for each in review.hand_overs if each.reader == session.reader]
        self.note.setPlainText(earlier[0].note if earlier else "")
        self.progress = ReadProgress(session, session.reader)
        self.progress.setMinimumWidth(_WIDTH)
        body: list[LayoutPart] = [self.progress]
        if self._findings:
            body += [label("Tick the findings that you are unsure of.", "muted"), self.findings]
        if events := _referred_events(review):
            body += [label(f"You have left {counted(len(events), 'event')} for the physician.")]
        take_back = partial(session.editor.edit, "Take back the hand-over", Review.taken_back)
        self.ask(
            *body,
            self.note,
            answers={
                "Cancel": None,
                **({"Take it back": take_back} if earlier else {}),
                "Hand over": self._hand_over,
            },
        )
        self.note.setFocus()

    def _hand_over(self) -> None:
        changed: dict[Verdict, list[Finding]] = {Verdict.DEFERRED: [], Verdict.CONFIRMED: []}
        for place, finding in enumerate(self._findings):
            referred = self.findings.item(place).checkState() is Qt.CheckState.Checked
            if referred != finding.referred:
                changed[Verdict.DEFERRED if referred else Verdict.CONFIRMED].append(finding)
        note = self.note.toPlainText()

        def hand_over(review: Review) -> Review:
            for verdict, findings in changed.items():
                review = decide_findings(review, findings, verdict)
            return review.handed_over(note)

        if self._session.editor.edit("Hand over", hand_over):
            self._session.said.emit("Handed over. The worklist now shows the study as pre-read.")


class HandOverNote(Question):
    """What the physician is told before taking over."""

    def __init__(self, page: ReadingPage, session: Session) -> None:
        super().__init__(page, "The hand-over")
        self._page = page
        self._session, review = session, session.review
        body: list[LayoutPart] = []
        for each in review.hand_overs:
            progress = ReadProgress(session, each.reader)
            progress.setMinimumWidth(_WIDTH)
            body += [label(joined(each.reader.caption, instant(each.time)), "section")]
            body += [scrolling(column(label(each.note, wrap=True)), 100)] if each.note else []
            body += [progress]
        self._waiting: list[Finding | Decision] = [
            *(each for each in review.unchecked if each.referred),
            *_referred_events(review),
            *(each for each in review.unchecked if not each.referred),
        ]
        self.waiting = _Places(session, self._waiting, "Waiting for you")
        self.waiting.setCurrentRow(0)
        self.waiting.itemDoubleClicked.connect(lambda: self.buttons["Go to it"].click())
        if self._waiting:
            body += [label(f"To check: {len(self._waiting):,}", "muted"), self.waiting]
            self.ask(*body, answers={"Close": None, "Go to it": self._go})
        else:
            self.ask(
                *body, label("No finding waits to be checked.", "muted"), answers={"Close": None}
            )

    def _go(self) -> None:
        """Go to the chosen item and select it in its panel, so that the next key decides it."""
        item, panels = self._waiting[self.waiting.currentRow()], self._page.panels
        picture = _picture_of(item)
        if isinstance(item, Finding):
            panels.bring_up(panels.findings)
            panels.findings.turn_to(item)
        elif item.suggested:
            panels.point_to(item.suggested, picture.frame)
        self._session.go_to(picture.frame, picture.camera)


class _Places(QListWidget):
    """Findings and referred events, each with its picture."""

    def __init__(self, session: Session, items: list[Finding | Decision], name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setIconSize(QSize(_SIDE, _SIDE))
        self.setProperty("role", "pictures")
        self.setFixedHeight((_SIDE + 4) * min(len(items), _MOST_ROWS) + 4)
        self._thumbnails = session.thumbnails
        self._requests = [*map(_picture_of, items)]
        blank = QPixmap(_SIDE, _SIDE)
        blank.fill(theme.RAISED)
        for item, request in zip(items, self._requests, strict=True):
            if isinstance(item, Finding):
                what = joined(
                    item.type, "left for the physician" if item.referred else "", item.note
                )
            else:
                suggested = item.kind or item.suggested
                what = joined(suggested.caption if suggested else "Event", "left for the physician")
            where = joined(session.describe(request.frame), session.transit.position(request.frame))
            QListWidgetItem(QIcon(blank), f"{what}\n{where}", self).setSizeHint(QSize(0, _SIDE + 4))
        session.thumbnails.arrived.connect(self._arrived)
        self.verticalScrollBar().valueChanged.connect(self._ask)
        self._ask(0)

    def _ask(self, top: int) -> None:
        in_view = self._requests[top : top + 2 * _MOST_ROWS]
        self._thumbnails.want(_Places, in_view)
        for request in in_view:
            self._arrived(request)

    def _arrived(self, request: Request) -> None:
        picture = self._thumbnails.get(request)
        for place, wanted in enumerate(self._requests):
            if wanted == request and picture and (image := picture.views[0].image):
                icon = QIcon(QPixmap.fromImage(image))
                icon.addPixmap(QPixmap.fromImage(image), QIcon.Mode.Selected)  # or Qt tints it
                self.item(place).setIcon(icon)


def _picture_of(item: Finding | Decision) -> Request:
    if isinstance(item, Finding):
        return Request(item.picture, item.camera)
    return Request(item.stretches[0].best, item.stretches[0].camera)


def _referred_events(review: Review) -> list[Decision]:
    return [each for each in review.decisions if each.verdict is Verdict.DEFERRED]


def _ask_to_finish(parent: QWidget, session: Session) -> None:
    def finish() -> None:
        session.editor.note(Review.handed_over)
        if reason := session.flush():
            raise VillusError(reason)

    progress = ReadProgress(session, session.reader)
    progress.setMinimumWidth(_WIDTH)
    question = Question(parent, "Finish your blind read?")
    question.accepted.connect(partial(show_comparison, parent, session))
    question.ask(
        progress,
        label(
            f"You have {counted(len(session.review.findings), 'finding')}. Once you finish you see "
            "what the others found, so your read can no longer be changed.",
            wrap=True,
        ),
        answers={"Keep reading": None, "Finish and compare": finish},
        default="Keep reading",
    )
