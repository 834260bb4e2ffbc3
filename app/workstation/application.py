"""Starts and ends the program around the window."""

import signal
import sys
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QSettings, QTimer
from PySide6.QtWidgets import QApplication

from app.crashes import log_earlier_crashes, watch_for_crash
from app.jobs import Job, plain_words, stop_all
from app.log import log_path
from app.widgets.theme import apply_theme
from app.workstation.analysis.queue import StudyAddress, chosen_method
from app.workstation.help.manual import give_dialogs_the_help_key
from app.workstation.responsiveness import keep_responsive
from app.workstation.window import Window
from core.home import home


def prepare(application: QApplication) -> None:
    application.setApplicationName("Villus")
    application.setDesktopFileName("villus")
    # Qt's file dialog lists the folders last used in a file of its own, and they may name patients.
    for kind in (QSettings.Format.NativeFormat, QSettings.Format.IniFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(home() / "cache"))
    apply_theme(application)
    application.focusChanged.connect(give_dialogs_the_help_key)
    keep_responsive(application)


def run_application(study: Path | None, join: bool, demo: bool) -> int:
    application = QApplication(sys.argv[:1])
    crashed = log_earlier_crashes()
    with watch_for_crash():
        prepare(application)
        window = Window()
        _catch_errors_and_signals(window)
        window.show()
        if crashed:
            window.announce(
                "Villus did not close properly last time. Your saved work is safe. "
                f"The log has the details: {log_path()}"
            )
        if demo:
            window.open_demo()
        elif study is not None:
            window.open(StudyAddress(study, join))
        else:
            Job(chosen_method, owner=window, on_failure=window.complain)
        status = application.exec()
        stop_all()
    return status


def _catch_errors_and_signals(window: Window) -> None:
    """Show an unforeseen error in the window, and close it in good order when asked to stop."""

    def report(_kind: type, error: BaseException, _traceback: TracebackType | None) -> None:
        window.complain(plain_words(error))

    sys.excepthook = report
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: window.close())
    # Python hears of a signal only when it next runs, which in an idle window may be never.
    wake = QTimer(window)
    wake.timeout.connect(lambda: None)
    wake.start(500)
