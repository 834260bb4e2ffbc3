"""The one window: the worklist or an open study, and the way between them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from app.jobs import Job
from app.settings import settings
from app.widgets.controls import column, label
from app.widgets.dialogs import Question, ask_files, ask_folder
from app.workstation import filing
from app.workstation.actions import Act, Actions
from app.workstation.analysis.queue import AnalysisQueue, StudyAddress
from app.workstation.help.about import About
from app.workstation.help.manual import show_manual
from app.workstation.help.shortcuts import show_shortcuts
from app.workstation.notices import Notice
from app.workstation.readers.choosing import ReaderQuestion
from app.workstation.readers.current import current_reader
from app.workstation.reading.reading_page import ReadingPage
from app.workstation.state.session import Session
from app.workstation.status import StatusBar
from app.workstation.study_commands import bind_study_commands, welcome
from app.workstation.unit.commands import UnitCommands
from app.workstation.worklist import study_opening
from app.workstation.worklist.folder_question import JoinQuestion
from app.workstation.worklist.worklist_page import WorklistPage
from app.workstation.worklist.worklist_table import source_of
from core.analysis import Progress
from core.errors import VillusError
from core.records import Record, delete_records
from core.review import Reader
from core.study import SeveralClips


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Villus")
        self.setAcceptDrops(True)
        self.commands = Actions(self)
        self.queue = AnalysisQueue(self)
        self.worklist = WorklistPage(self.commands, self.queue)
        self.unit = UnitCommands(self, self.worklist, self.queue, lambda: self.reading is not None)
        self.reading: ReadingPage | None = None
        self.status = StatusBar(self.commands, self.queue)
        self.reader = current_reader()
        self.status.show_reader(self.reader)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.worklist)
        self.announcement = Notice("Dismiss")
        self.announcement.words.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse
        )
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(column(self.announcement, self._pages, gap=0, grow=self._pages))
        self.setStatusBar(self.status)
        self._opening: Job | None = None
        self._assembling: ReadingPage | None = None
        """The page of a study that is open but not yet on screen."""

        self.worklist.chosen.connect(self.open)
        self.worklist.menu.reader_wanted.connect(self._as_reader)
        self.unit.worklist_wanted.connect(self.leave)
        self.queue.progressed.connect(self._progressed)
        self.queue.failed.connect(self._analysis_failed)
        self._bind()
        self.resize(1366, 768)
        geometry = settings().value("geometry")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.worklist.setFocus()

    @property
    def session(self) -> Session | None:
        return self.reading.session if self.reading else None

    @property
    def _covered(self) -> bool:
        return QApplication.activeModalWidget() is not None

    def open(self, source: StudyAddress) -> None:
        if not (self.reader or source.fingerprint) and source.path.is_file():
            self.enlist([source.path])  # the analysis need not wait for the reader's name
        work, words = (
            partial(study_opening.open_for_reading, source),
            f"Opening {source.path.name}…",
        )
        self._as_reader(lambda reader: self._open(partial(work, reader), words))

    def open_demo(self) -> None:
        """Open the demo. It shows no patient, so the reader need not give a name."""
        reader = self.reader or Reader.logged_in()
        self._open(partial(study_opening.open_demo, reader), "Preparing the demo…")

    def enlist(self, paths: Sequence[Path]) -> None:
        """Put studies on the worklist, and analyse them in turn."""

        def listed(found: StudyAddress | VillusError) -> None:
            if isinstance(found, VillusError):
                self.complain(str(found))
            else:
                self.queue.add(found)
                self.worklist.refresh()

        work = partial(study_opening.enlist, paths)
        Job(work, owner=self, on_progress=listed, on_failure=self.complain)

    def leave(self, then: Callable[[], object] = lambda: None) -> None:
        """Close the study and go on, unless the reader would rather keep work that is not saved."""

        def go() -> None:
            self._close_study()
            then()

        if self.session and (reason := self.session.flush()):
            Question(self, "Your latest work is not saved").ask(
                label(f"{reason}\n\nIf you leave now, the edits since then are lost.", wrap=True),
                answers={"Leave without them": go, "Stay": None},
            )
        else:
            go()

    def announce(self, words: str) -> None:
        """Say something that stays on every page until it is dismissed."""
        self.announcement.say(words)

    def complain(self, words: str) -> None:
        self.worklist.show_busy("")
        (self.session.said.emit if self.session else self.worklist.notice.say)(words)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session:
            event.ignore()
            self.leave(then=partial(QTimer.singleShot, 0, self, self.close))
            return
        if self._opening:
            self._opening.cancel()
        self._close_study()
        self.queue.set_paused(True)
        settings().setValue("geometry", self.saveGeometry())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange:
            self._show_state()
        elif event.type() == QEvent.Type.ActivationChange and self.session and self._covered:
            self.session.playback.pause()  # frames that played under a dialog would count as seen

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self._take(
            [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        )

    def _bind(self) -> None:
        self.commands.clear()
        self.commands.bind(self.unit.callbacks)
        self.commands.bind(
            {
                Act.OPEN: lambda: self._take(ask_files(self, "Open a study")),
                Act.OPEN_FOLDER: lambda: self._take(ask_folder(self, "Open a folder")),
                Act.QUEUE: lambda: self.enlist(ask_files(self, Act.QUEUE.caption, several=True)),
                Act.DEMO: self.open_demo,
                Act.PAUSE_ANALYSIS: lambda: self.queue.set_paused(not self.queue.paused),
                Act.DELETE_RECORDS: self._ask_to_delete,
                Act.READER: partial(ReaderQuestion, self, self._change_reader),
                Act.QUIT: self.close,
                Act.FULL_SCREEN: self._toggle_full_screen,
                Act.SHORTCUTS: partial(show_shortcuts, self),
                Act.MANUAL: self._show_manual,
                Act.ABOUT: partial(About, self),
            }
        )

    def _take(self, paths: Sequence[Path]) -> None:
        paths = self.unit.take_reviews(paths)
        if len(paths) == 1:
            self.open(StudyAddress(paths[0]))
        elif paths:
            self.enlist(paths)

    def _open(self, work: Callable[[], Record | SeveralClips], words: str) -> None:
        def begin() -> None:
            self.worklist.notice.hide()
            self.worklist.show_busy(words)
            self._opening = Job(work, owner=self, on_done=self._opened, on_failure=self.complain)

        if not (self._assembling or (self._opening and self._opening.running)):
            self.leave(then=begin)

    def _opened(self, result: Record | SeveralClips) -> None:
        if isinstance(result, SeveralClips):
            self.worklist.show_busy("")
            join = partial(self.open, StudyAddress(result.clips[0].parent, join=True))
            JoinQuestion(self, result.clips, join=join, queue=partial(self.enlist, result.clips))
            return
        page = self._assembling = ReadingPage(Session(result), self.commands, self.queue)
        self._pages.addWidget(page)
        self._assemble(page, page.assemble())

    def _assemble(self, page: ReadingPage, parts: Iterator[None]) -> None:
        """Make one part of the page in each turn of the event loop, unless it has been closed."""
        if page is not self._assembling:
            return
        for _ in parts:
            QTimer.singleShot(1, self, partial(self._assemble, page, parts))
            return
        self._show_study(page)

    def _show_study(self, page: ReadingPage) -> None:
        self.worklist.show_busy("")
        self.reading, self._assembling, session = page, None, page.session
        self._pages.setCurrentWidget(page)
        self.commands.bind({Act.WORKLIST: self.leave})
        bind_study_commands(page, session, self.commands)
        session.outdated.connect(self._reopen, Qt.ConnectionType.QueuedConnection)
        self.status.follow(session)
        self._show_state()
        self.queue.put_first(StudyAddress.of(session.study), session.study)
        welcome(page, session)

    def _close_study(self) -> Job | None:
        """Go back to the worklist. Gives the job that closes the record, if a study was open."""
        closing = None
        if self.reading:
            self.reading.arrangement.remember()
        if page := self.reading or self._assembling:
            self.reading = self._assembling = None
            self.worklist.show_busy("")
            self.status.follow(None)
            self._pages.removeWidget(page)
            page.deleteLater()
            closing = page.session.close()
            self._bind()
            self._show_state()
            self.worklist.setFocus()
        return closing

    def _show_manual(self) -> None:
        if self.session:
            self.session.playback.pause()  # frames that played under it would count as seen
        show_manual(self)

    def _toggle_full_screen(self) -> None:
        if self.commands[Act.FULL_SCREEN].isChecked():
            self.setWindowState(self.windowState() | Qt.WindowState.WindowFullScreen)
        else:
            self.setWindowState(self.windowState() & ~Qt.WindowState.WindowFullScreen)
            self._show_state()  # on a screen that is too small, Qt has left it without a word

    def _show_state(self) -> None:
        immersed = self.isFullScreen() and self.reading is not None
        self.commands[Act.FULL_SCREEN].setChecked(self.isFullScreen())
        self.menuBar().setHidden(immersed)
        self.status.setHidden(immersed)
        if self.reading:
            self.reading.arrangement.set_immersed(immersed)

    def _progressed(self, source: StudyAddress, progress: Progress) -> None:
        if self.session and source == StudyAddress.of(self.session.study):
            self.session.suggestions.follow(progress)

    def _analysis_failed(self, source: StudyAddress) -> None:
        if self.session and source == StudyAddress.of(self.session.study):
            self.session.suggestions.show_stored()

    def _reopen(self) -> None:
        """Open the study again with its new field of view, and stop analysing the old one."""
        if self.session:
            source = StudyAddress.of(self.session.study)
            self.queue.remove(source)
            self.open(source)

    def _as_reader(self, then: Callable[[Reader], object]) -> None:
        """Go on under the reader's name, asking for it if nobody has given one yet."""

        def named(reader: Reader) -> None:
            self.reader = reader
            self.status.show_reader(reader)
            then(reader)

        if self.reader:
            then(self.reader)
        else:
            ReaderQuestion(self, named)

    def _change_reader(self, reader: Reader) -> None:
        """Change reader, and open the study again, since a record is open for one reader."""

        def change(source: StudyAddress | None) -> None:
            self.reader = reader
            self.status.show_reader(reader)
            if source:
                self.open(source)

        self.leave(
            then=partial(change, StudyAddress.of(self.session.study) if self.session else None)
        )

    def _ask_to_delete(self) -> None:
        if session := self.session:
            name, source = session.review.patient.name, StudyAddress.of(session.study)
        elif row := self.worklist.row:
            name, source = row.card.patient.name, source_of(row)
        else:
            return
        filing.confirm_deletion(self, name or source.path.name, partial(self._delete, source))

    def _delete(self, source: StudyAddress) -> None:
        def delete() -> None:
            if working := next((job for job in holding if job and job.running), None):
                working.ended.connect(delete)
                return
            work = partial(delete_records, source.fingerprint)
            Job(
                work,
                owner=self,
                on_done=lambda _: self.worklist.refresh(),
                on_failure=self.complain,
            )

        holding = self._close_study(), self.queue.remove(source)
        delete()
