"""Times the report and each export on a study of 576×576 frames, with 0, 50 and 200 findings.

python -m tests.benchmarks.report [--frames N] [--findings N ...]

Each time is also given as a ratio to merely decoding the findings' frames from the study. The last
lines time the editor, and the longest that it holds up the window's thread meanwhile.
"""

import argparse
import os
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
from app.report.exporting import Export, export
from PySide6.QtCore import QEventLoop, QTimer

from app.jobs import stop_all
from app.report.editor import ReportEditor
from app.report.printing import ensure_application
from core.labels import Label
from core.report import Case
from core.review import Landmarks, Mark, Shape, open_record
from core.study import Timing, open_study
from core.synthetic.journey import FRAMES, Journey
from tests.methods import ThresholdMethod, analysis_of
from tests.reports import READ, finding
from tests.studies import make_video

SIDE, GROUP = 576, 30


def long_study(folder, frames):
    """One group of drawn pictures, repeated without encoding it again."""
    journey = Journey()
    drawn = (cv2.resize(journey.picture(FRAMES // 2 + i), (SIDE, SIDE)) for i in range(GROUP))
    options = {"g": str(GROUP), "bf": "0", "preset": "veryfast"}
    group = make_video(folder / "group.mp4", drawn, options=options)
    with av.open(group) as source, av.open(folder / "study.mp4", "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [(bytes(each), each.is_keyframe) for each in source.demux() if each.size]
        for index in range(frames):
            data, key = packets[index % GROUP]
            packet = av.Packet(data)
            packet.stream, packet.is_keyframe = stream, key
            packet.time_base = 1 / source.streams.video[0].average_rate
            packet.pts = packet.dts = index
            target.mux(packet)
    return open_study(folder / "study.mp4")


def read_case(record, findings):
    frames = record.study.frame_count
    indices = np.linspace(frames // 10, frames - 100, findings).astype(int).tolist()
    marks = (Mark(Shape.ARROW, (100, 100), (250, 250)),)
    review = replace(
        READ.with_viewed("Nurse", range(frames)),
        timing=Timing(rate=2),
        landmarks=Landmarks(10, frames // 10, frames - 10),
        findings=tuple(finding(i, note="A shallow ulcer. " * 8, marks=marks) for i in indices),
    )
    analysis = analysis_of(frames, {Label.LESION: dict.fromkeys(range(0, frames, 100), 0.9)})
    return Case(record.study, record, review, analysis, ThresholdMethod())


def seconds(work, *arguments):
    start = time.perf_counter()
    list(work(*arguments))
    return time.perf_counter() - start


def decode(case):
    with case.study.reader() as reader:
        yield from (reader.read(index).index for index in sorted(case.review.pictures))


def until_previewed(editor, start):
    """How long a preview takes, and the longest gap between turns of the event loop."""
    loop, timer, turns = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: turns.append(time.perf_counter()))
    editor.preview.shown.connect(loop.quit)
    timer.start()
    start()
    loop.exec()
    turns.append(time.perf_counter())
    longest = max(later - earlier for earlier, later in pairwise(turns))
    return f"{turns[-1] - turns[0]:7.2f} s  window held {1000 * longest:.0f} ms at most"


def measure(case, folder):
    decoding = seconds(decode, case)
    print(f"  {'decoding alone':24}{decoding:7.2f} s")
    case.record.save(case.review)
    list(case.record.keep_pictures())
    jobs = [(kind.caption, kind, replace(case)) for kind in Export]
    for caption, kind, fresh in (*jobs, ("Anonymous PDF", Export.PDF, case.anonymised())):
        took = seconds(export, kind, fresh, folder / f"{caption}{kind.suffix}")
        print(f"  {caption:24}{took:7.2f} s {took / decoding:6.1f}× decoding")
    editor = ReportEditor(replace(case))
    print(f"  {'editor, first preview':24}{until_previewed(editor, editor.show)}")
    later = editor.case.with_review(replace(case.review, excerpts=True))
    print(
        f"  {'editor, after an edit':24}{until_previewed(editor, lambda: editor.set_case(later))}"
    )
    editor.reject()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=20_000)
    parser.add_argument("--findings", type=int, nargs="+", default=[50, 0, 200])
    arguments = parser.parse_args()
    ensure_application()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["VILLUS_HOME"] = str(folder / "home")
        with open_record(long_study(folder, arguments.frames)) as record:
            for findings in arguments.findings:
                print(f"{findings} findings in {arguments.frames:,} frames")
                measure(read_case(record, findings), folder)
            stop_all()


if __name__ == "__main__":
    main()
