"""From opening a study to its report, with the shipped method."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from io import BytesIO
from pathlib import Path

import pytest
from pypdf import PdfReader
from PySide6.QtWidgets import QApplication

from app.report.sign_dialog import SignDialog
from app.workstation.actions import Act
from app.workstation.readers.current import set_current_reader
from core.labels import Label
from core.records import PDF, State, open_record, worklist
from core.study import open_study
from core.synthetic.demo import write_demo
from core.synthetic.journey import WORMS
from tests.reviews import PHYSICIAN
from tests.workstation import until


@pytest.fixture(scope="module")
def worms(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "worms.mp4"
    write_demo(path, WORMS[0])
    return path


def test_a_worm_is_found_confirmed_printed_and_signed(readers, worms):
    reader = readers().open(worms).analysed()
    assert reader.header.chips["Synthetic: not a patient"].isVisible()
    event = next(j.event for j in reader.suggestions.events if j.event.label is Label.HOOKWORM)
    reader.click(reader.timeline.viewport(), reader.on_timeline(event.best, Label.HOOKWORM))
    assert reader.suggestions.candidates(reader.index)

    reader.press(Act.CONFIRM, Act.REPORT)
    editor = QApplication.activeModalWidget()
    until(editor.sign.isEnabled)
    editor.sign.click()
    signing = until(lambda: editor.findChild(SignDialog))
    for tick in signing.ticks:
        tick.setChecked(True)
    signing.sign.click()
    until(reader.header.chips["Signed"].isVisible)
    pdf = reader.record.signed_file(reader.review.signature, PDF)
    assert "hookworm" in PdfReader(BytesIO(pdf)).pages[0].extract_text().lower()
    editor.close()
    reader.press(Act.STEP, Act.WORKLIST)
    assert [entry.state for entry in worklist()] == [State.SIGNED]


def test_an_analysis_that_is_killed_says_so_and_can_be_tried_again(readers, worms):
    reader = readers().open(worms)
    until(multiprocessing.active_children)[0].kill()
    notice = reader.warnings.unanalysed
    until(notice.isVisible)
    assert "ended unexpectedly" in notice.words.text()
    notice.button.click()
    until(multiprocessing.active_children)
    reader.window.close()
    until(lambda: not reader.window.queue.running)
    assert not multiprocessing.active_children()


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    server = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as xvfb:
        yield {**os.environ, "DISPLAY": f":{int(xvfb.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        xvfb.terminate()


def test_a_real_window_takes_real_keys_and_quits_cleanly(display, worms):
    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=display, check=True, timeout=120)

    def findings():
        with open_record(open_study(worms), read_only=True) as record:
            return record.review.findings

    set_current_reader(PHYSICIAN)
    command = [sys.executable, "-m", "app", worms]
    root = Path(__file__).parents[3]
    with subprocess.Popen(command, env=display, cwd=root, stderr=subprocess.PIPE) as villus:
        try:
            xdotool("search", "--sync", "--onlyvisible", "--name", "^Villus$", "windowfocus")
            deadline = time.monotonic() + 600
            while not findings():
                assert villus.poll() is None and time.monotonic() < deadline
                xdotool("key", "--delay", "300", "n", "c")
            xdotool("key", "ctrl+q")
            assert villus.wait(60) == 0
        finally:
            villus.kill()
        assert b"Traceback" not in villus.stderr.read()
