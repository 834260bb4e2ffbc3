"""The window on a long study, while analysis runs, beside decoding alone.

    xvfb-run -a -s "-screen 0 1920x1080x24" python -m tests.benchmarks.window
        [--frames 50000] [--analysed 0.8] [--seconds 5] [--folder DIR] [--crowded]

The study is a short clip of real frames, 576 pixels wide with a key frame every 60, remuxed end to
end. The clip's own analysis is repeated over the first part, so that the lists and the timeline are
as full as late in a real analysis. It needs Linux and the real frames.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from multiprocessing import active_children, current_process
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication

from app.jobs import stop_all
from app.workstation.actions import Act
from app.workstation.analysis.queue import StudyAddress
from app.workstation.application import prepare
from app.workstation.readers.current import set_current_reader
from app.workstation.window import Window
from core.home import study_folder
from core.study import open_study
from tests.reviews import PHYSICIAN
from tests.workstation import until, wait


def build(folder, frames, analysed, crowded):
    from core.analysis import analyse
    from core.analysis.results import Batch
    from core.analysis.store import Store
    from core.methods.choice import chosen
    from core.records import open_record
    from tests.benchmarks.analysis import MANIFEST, make_study, real_pictures

    if not (folder / "study.mp4").exists():
        make_study(folder, real_pictures(MANIFEST), "h264", 576, frames)
    study, method = open_study(folder / "study.mp4"), chosen().load()
    shutil.rmtree(study_folder(study.fingerprint), ignore_errors=True)  # what an earlier run did
    *_, last = analyse(open_study(folder / "clip.mp4"), method)
    rows, packed = last.analysis.rows, last.analysis.packed_candidates
    with closing(Store(study, method, False)) as store:
        store.discard()
        for start in range(0, int(analysed * study.frame_count) - len(rows) + 1, len(rows)):
            own = rows.copy()
            if crowded:  # each repeat then looks unlike the others, so its events stay apart
                order = np.random.default_rng(start).permutation(rows["likeness"].shape[-1])
                own["likeness"] = rows["likeness"][..., order]
            store.add([Batch(start, own, {start + index: each for index, each in packed.items()})])
    set_current_reader(PHYSICIAN)
    # Read before, so that no question covers the picture.
    with open_record(study, PHYSICIAN) as record:
        record.edit(lambda review: review.with_viewed([0]))


class Pulse(QObject):
    """Measures how long the event loop is kept from turning, and how long by its own work."""

    def __init__(self):
        super().__init__()
        self.gaps = []
        self._last = _clocks()
        self.startTimer(4, Qt.TimerType.PreciseTimer)

    def timerEvent(self, _event):
        now = _clocks()
        self.gaps.append(1000 * (now - self._last))
        self._last = now

    def longest(self):
        gaps, self.gaps = self.gaps or [(0, 0)], []
        return "{:.0f} ms ({:.0f})".format(*np.max(gaps, axis=0))


def _clocks():
    return np.array([time.perf_counter(), time.thread_time()])


def to_screen(playback, move):
    """Milliseconds from a move until the viewer has painted its picture."""
    began = time.perf_counter()
    move()
    while not playback.settled:
        wait(1, playback.viewed)
    return 1000 * (time.perf_counter() - began)


class FirstPaint(QObject):
    """Times each jump until the viewer begins to paint its frame, or a stand-in for it."""

    def __init__(self, viewer, playback):
        super().__init__()
        self.times, self._playback, self._began = [], playback, None
        viewer.installEventFilter(self)

    def jump(self, index):
        self._began = time.perf_counter()
        self._playback.go_to(index)

    def eventFilter(self, _viewer, event):
        new = self._playback.stand_in or self._playback.arrived
        if event.type() == QEvent.Type.Paint and new and self._began:
            self.times.append(1000 * (time.perf_counter() - self._began))
            self._began = None
        return False


def memory():
    """In MiB, of the window and the analysis, with the libraries that they share counted once."""
    texts = (
        Path(f"/proc/{p.pid}/smaps_rollup").read_text()
        for p in (current_process(), *active_children())
    )
    return sum(int(re.search(r"Pss:\s*(\d+)", text)[1]) for text in texts) / 1024


def decoding_alone(path, indices):
    with open_study(path).reader() as reader:
        for index in indices:
            began = time.perf_counter()
            reader.read(index)
            yield 1000 * (time.perf_counter() - began)


def jump_targets(count, seconds):
    return np.random.default_rng(0).integers(0, count, 12 * seconds).tolist()


def measure(path, count, seconds, plain):
    """``plain`` is the milliseconds that a jump takes the decoder alone."""
    application = QApplication([])
    prepare(application)
    window = Window()
    window.showNormal()
    window.setGeometry(application.primaryScreen().geometry())
    wait(0.3)
    pulse = Pulse()

    def say(what, figure, target=""):
        print(
            f"{what:<34}{figure:>34}{target:>10}{pulse.longest():>18}{memory():>9.0f} MiB",
            flush=True,
        )
        wait(0.01)
        pulse.longest()

    print(f"{count:,} frames in a window of {window.width()}×{window.height()}")
    print(f"{'':<68}{'target':>10}{'loop held (work)':>18}{'memory':>13}")
    print(f"{'Target':<78}{'50 ms':>18}{'700 MiB':>13}")
    began = time.perf_counter()
    window.open(StudyAddress(Path(path)))
    until(lambda: window.session and window.session.playback.settled)
    say("First picture", f"{time.perf_counter() - began:.2f} s", "1 s")
    session, playback, act = window.session, window.session.playback, window.commands
    until(lambda: session.suggestions.events)
    wait(0.01)
    say(
        f"{len(session.suggestions.events):,} events listed", f"{time.perf_counter() - began:.2f} s"
    )
    until(lambda: window.queue.seconds_left or not window.queue.waiting)
    before, running_since = window.queue.progress, time.perf_counter()
    pulse.longest()

    def paced(moves, pause):
        times = []
        for move in moves:
            times.append(to_screen(playback, move))
            wait(pause)
        return np.percentile(times, 95)

    first = FirstPaint(window.reading.viewer, playback)
    slow = paced((partial(first.jump, at) for at in jump_targets(count, seconds)), 0.1)
    window.reading.viewer.removeEventFilter(first)
    say("Jump, 95th percentile", f"{slow:.0f} ms ({slow / plain:.1f}× decoding alone)", "100 ms")
    say("  until a thumbnail", f"{np.percentile(first.times, 95):.0f} ms")
    for name, step in (("forwards", Act.STEP), ("backwards", Act.STEP_BACK)):
        paced([lambda: playback.go_to(count // 2)], 0.3)
        work = time.thread_time()
        slow = paced([act[step].trigger] * 25 * seconds, 0.03)
        cost = 1000 * (time.thread_time() - work) / (25 * seconds)
        say(f"Step {name}, 95th percentile", f"{slow:.1f} ms, {cost:.1f} ms of work each", "16 ms")
    playback.set_rate(60)
    for name, direction in (("forwards", 1), ("backwards", -1)):
        paced([lambda: playback.go_to(count // 4 + count // 8 * (1 - direction))], 0.3)  # noqa: B023
        start, began, work = playback.index, time.perf_counter(), time.thread_time()
        playback.play(direction)
        wait(seconds)
        playback.pause()
        played = abs(playback.index - start)
        rate, cost = played / (time.perf_counter() - began), (time.thread_time() - work) / played
        say(f"Playing {name}", f"{rate:.1f}/s, {1000 * cost:.1f} ms of work each", "60/s")
    for name, keys in (
        ("Timeline zoom", ([Act.TIMELINE_IN] * 9 + [Act.TIMELINE_OUT] * 9)),
        ("Deciding events", [Act.NEXT_UNDECIDED, *[Act.CONFIRM, Act.REJECT] * 2 * seconds]),
        ("Finding similar", [Act.SIMILAR, *[Act.CONFIRM] * seconds, Act.ESCAPE]),
        (
            "Deciding on the sheet",
            [Act.SHEET, Act.NEXT_UNDECIDED, *[Act.CONFIRM, Act.REJECT] * seconds],
        ),
    ):
        for key in keys:
            act[key].trigger()
            wait(0.15)
        say(name, f"{len(keys)} keys")

    if not window.queue.waiting:
        print("Analysis was not running throughout.")
    else:
        rate = (window.queue.progress.done - before.done) / (time.perf_counter() - running_since)
        print(f"Analysis meanwhile: {rate:.0f} frames a second")
    began = time.perf_counter()
    window.close()
    until(window.isHidden)
    stop_all()
    print(f"Closing during analysis: {time.perf_counter() - began:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=50_000)
    parser.add_argument("--analysed", type=float, default=0.8, help="1 for no analysis running")
    parser.add_argument("--seconds", type=int, default=5, help="for each kind of measurement")
    parser.add_argument("--folder", type=Path, help="keep the study here, for the next run")
    parser.add_argument("--crowded", action="store_true", help="with thousands of events")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        os.environ["VILLUS_HOME"] = str(folder / "home")
        build(folder, options.frames, options.analysed, options.crowded)
        path = str(folder / "study.mp4")
        count = open_study(path).frame_count
        plain = np.percentile(list(decoding_alone(path, jump_targets(count, options.seconds))), 95)
        # In a process of its own, which has loaded nothing and remembers nothing.
        call = f"measure{path, count, options.seconds, float(plain)!r}"
        script = f"from {__spec__.name} import measure; {call}"
        subprocess.run([sys.executable, "-c", script], check=True)


if __name__ == "__main__":
    main()
