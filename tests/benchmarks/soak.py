"""Opens and closes many studies in one window, to bring out crashes, hangs and leaks.

    xvfb-run -a python -m tests.benchmarks.soak [--studies 300]

It is the program as users start it, with the shipped model. Studies are left at every stage: at
their first picture, in play, once analysed, and after a look at the report.
"""

import argparse
import faulthandler
import os
import tempfile
import traceback
from pathlib import Path

import psutil
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from app.cli import main as villus
from app.workstation.actions import Act
from app.workstation.analysis.queue import StudyAddress
from app.workstation.readers.current import set_current_reader
from tests.reviews import PHYSICIAN
from tests.studies import make_video
from tests.workstation import until, wait

THOROUGH_EVERY = 20


def visit(window, path, number):
    window.open(StudyAddress(path))
    session = until(lambda: window.session)
    if number % THOROUGH_EVERY == 0:
        until(lambda: session.suggestions.summary and session.suggestions.summary.complete, 600)
        until(lambda: not session.busy)
        window.commands[Act.REPORT].trigger()
        report = until(QApplication.activeModalWidget)
        until(lambda: report.preview.html)
        report.close()
    elif number % 3:
        until(lambda: session.playback.settled)
        if number % 3 == 2:
            window.commands[Act.PLAY].trigger()
            wait(0.05)
    window.leave()
    until(lambda: window.session is None)
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not window.queue.failures


def held():
    process = psutil.Process()
    files = process.num_handles() if psutil.WINDOWS else process.num_fds()
    megabytes = process.memory_info().rss >> 20
    return f"{megabytes} MB, {process.num_threads()} threads, {files} open files"


def soak(paths):
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    for number, path in enumerate(paths):
        try:
            visit(window, path, number)
        except AssertionError as error:  # Villus would log it, and the log goes with its folder.
            traceback.print_exception(error)
            faulthandler.dump_traceback()
            raise AssertionError(f"at study {number + 1}") from error
        if number % 50 == 0 or path is paths[-1]:
            print(f"After {number + 1} studies: {held()}", flush=True)
    window.close()
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=300)
    count = parser.parse_args().studies
    with tempfile.TemporaryDirectory() as name:
        home = Path(name, "home")
        os.environ["VILLUS_HOME"] = str(home)
        set_current_reader(PHYSICIAN)
        paths = [make_video(Path(name, f"{each}.mp4"), 8, first=each) for each in range(count)]
        QApplication.exec = lambda *_: soak(paths)
        assert villus([]) == 0 and not (home / "villus.log").exists(), _log(home)


def _log(home):
    return "".join(file.read_text(encoding="utf-8") for file in home.glob("villus.log"))


if __name__ == "__main__":
    main()
