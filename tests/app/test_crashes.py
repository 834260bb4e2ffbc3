import subprocess
import sys
from pathlib import Path

import pytest

from app.crashes import log_earlier_crashes, watch_for_crash
from app.log import start_logging

ROOT = Path(__file__).parents[2]
# The program as users start it, with something else in place of its event loop.
WINDOW = """
import ctypes, sys
from PySide6.QtWidgets import QApplication, QMainWindow
def crash_here():
    ctypes.string_at(0) if sys.platform != "win32" else __import__("os").abort()
def loop(*_):
    [window] = [each for each in QApplication.topLevelWidgets() if isinstance(each, QMainWindow)]
    print(window.announcement.isVisible(), window.announcement.words.text(), flush=True)
    return crash_here() if sys.argv[1] == "crash" else 0
QApplication.exec = loop
from app.cli import main
sys.exit(main([]))
"""
WATCHED = """
from app.crashes import watch_for_crash
with watch_for_crash():
    print(flush=True)
    input()
"""


def start(ending):
    command = [sys.executable, "-X", "utf8", "-c", WINDOW, ending]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", timeout=300)


def test_the_start_after_a_crash_says_so_and_names_the_log(home):
    crashed, after = start("crash"), start("close")
    assert crashed.returncode and crashed.stdout.split() == ["False"]
    assert after.returncode == 0
    assert after.stdout.startswith("True Villus did not close properly")
    assert str(home / "villus.log") in after.stdout
    assert "in crash_here" in (home / "villus.log").read_text(encoding="utf-8")
    assert not log_earlier_crashes()
    assert not any((home / "running").iterdir())


def test_a_window_counts_as_crashed_once_it_is_killed_and_not_while_it_is_open():
    log, pipe = start_logging(), subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", WATCHED], cwd=ROOT, stdin=pipe, stdout=pipe) as it:
        it.stdout.readline()
        assert not log_earlier_crashes()
        it.kill()
        it.wait()
    assert log_earlier_crashes()
    assert "ended from outside" in log.read_text(encoding="utf-8")


def test_a_folder_that_cannot_be_written_does_not_stop_the_window(home):
    (home / "running").touch()
    with pytest.raises(KeyError), watch_for_crash():
        raise KeyError("the block ran")
    assert not log_earlier_crashes()
