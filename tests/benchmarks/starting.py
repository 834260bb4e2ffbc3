"""From starting the program until the user can act, with few studies and with many.

    xvfb-run -a python -m tests.benchmarks.starting [--frames 50000] [--studies 2000] [--short-only]

The window's times are also given as a ratio to a Python that only shows an empty window of Qt's.
"""

import argparse
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from core.home import studies_folder, study_folder
from core.study import open_study
from tests.benchmarks.analysis import ROOT
from tests.benchmarks.window import build
from tests.studies import make_video

EMPTY_WINDOW = """
import time
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.show()
application.processEvents()
print(time.time())
"""
# The program as users start it, but for an event loop that tells when each condition first holds.
WINDOW = """
import sys, time
from PySide6.QtWidgets import QApplication, QMainWindow
def watch(*_):
    from tests.workstation import until
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    for condition in sys.argv[1].split(";"):
        until(lambda: eval(condition, {"window": window}))
        QApplication.processEvents()
        print(time.time())
    window.leave()
    window.close()
QApplication.exec = watch
from app.cli import main
main(sys.argv[2:])
"""
LIBRARIES = "import numpy, cv2, av, onnxruntime, typer; from pydantic import TypeAdapter"
COMMAND = "import sys, time; from app.cli import main; main(sys.argv[1:]); print(time.time())"


def seconds(script, *words, marks=1):
    """The quickest of three runs, for each time that the script prints last."""
    runs = []
    for _ in range(3):
        began = time.time()
        printed = subprocess.check_output([sys.executable, "-c", script, *words], cwd=ROOT)
        runs.append([float(mark) - began for mark in printed.split()[-marks:]])
    return [min(times) for times in zip(*runs, strict=True)]


def short_analysis(folder: Path, runs: int = 9) -> None:
    """Time ``villus analyze`` on ten frames from start to exit, each time with no records yet."""
    ten = make_video(folder / "ten.mp4", 10, size=336)
    commands = {"villus analyze": ["-m", "app", "analyze", ten], "libraries": ["-c", LIBRARIES]}
    times: dict[str, list[float]] = {name: [] for name in commands}
    for run in range(runs):
        for name, words in commands.items():
            settings = os.environ | {"VILLUS_HOME": str(folder / f"empty {run}")}
            began = time.perf_counter()
            subprocess.check_output([sys.executable, *words], cwd=ROOT, env=settings)
            times[name].append(time.perf_counter() - began)
    took, floor = map(statistics.median, times.values())
    title = "villus analyze, ten frames"
    print(f"{title:<52}{took:6.2f} s {took / floor:5.1f}× importing its libraries", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=50_000)
    parser.add_argument("--studies", type=int, default=2_000)
    parser.add_argument("--short-only", action="store_true", help="only the ten frames")
    options = parser.parse_args()
    for package in ("app", "core", "resources"):  # as every way of installing does
        compileall.compile_dir(ROOT / package, quiet=1)
    with tempfile.TemporaryDirectory() as name:
        short_analysis(Path(name))
    if options.short_only:
        return
    [empty] = seconds(EMPTY_WINDOW)

    def say(times, *names):
        for name, took in zip(names, times, strict=True):
            print(f"{name:<52}{took:6.2f} s {took / empty:5.1f}× an empty window", flush=True)

    with tempfile.TemporaryDirectory() as name:
        os.environ["VILLUS_HOME"] = str(Path(name, "home"))
        say(seconds(COMMAND, "--help"), "villus --help")
        say(seconds(WINDOW, "window.isVisible()"), "The window")

        build(Path(name), options.frames, analysed=1, crowded=False)
        study = Path(name, "study.mp4")
        say(seconds(COMMAND, "analyze", study), f"villus analyze, {options.frames:,} frames again")
        shown = "window.session and window.session.playback.settled"
        say(
            seconds(WINDOW, f"1;{shown};window.session.suggestions.events", study, marks=3),
            *("villus STUDY: the window", "  its first picture", "  its events"),
        )

        cards_only = shutil.ignore_patterns("review.*", "*.sqlite*")
        original = study_folder(open_study(study).fingerprint)
        for number in range(options.studies - 1):
            shutil.copytree(original, studies_folder() / str(number), ignore=cards_only)
        searched = "window.worklist.search.setText('study') or 1"
        say(
            seconds(WINDOW, f"window.worklist.model.shown;{searched}", marks=2),
            *(f"The window with {options.studies:,} studies listed", "  and searched"),
        )


if __name__ == "__main__":
    main()
