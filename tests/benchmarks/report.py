"""Times the report and each export on a study of 576×576 frames, with more and more findings.

python -m tests.benchmarks.report [--frames N] [--findings N ...] [--pdf-only]

Each time is CPU time, also given as a ratio to merely decoding the findings' kept pictures, with
the time by the clock and the process's peak memory so far. The last lines time the editor by the
clock, and give the longest that it holds up the window's thread.
"""

import argparse
import os
import resource
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from app.jobs import stop_all
from app.report.editor import ReportEditor
from app.report.printing import ensure_application, print_pdf
from core.export.exporting import Export, export
from core.labels import Label
from core.records import open_record
from core.report import Case
from core.report.anonymity import anonymised
from core.report.signing import report_of
from core.review import Landmarks, Mark, Shape
from core.study import Timing, open_study
from core.synthetic.journey import FRAMES, Journey
from tests.methods import ThresholdMethod, analysis_of
from tests.reports import READ, SIGNER, finding, saved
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
    # Each arrow differs, or the report would hold the repeated pictures only once.
    arrows = {i: Mark(Shape.ARROW, (50 + i % 397, 50 + i % 101), (280, 280)) for i in indices}
    review = replace(
        READ.with_viewed(range(frames)),
        timing=Timing(rate=2),
        landmarks=Landmarks(10, frames // 10, frames - 10),
        findings=tuple(
            finding(i, note="A shallow ulcer. " * 8, marks=(arrows[i],)) for i in indices
        ),
    )
    analysis = analysis_of(frames, {Label.LESION: dict.fromkeys(range(0, frames, 100), 0.9)})
    return saved(Case(record.study, record, review, analysis, ThresholdMethod()))


def seconds(work, *arguments):
    start = time.process_time()
    list(work(*arguments))
    return time.process_time() - start


def decode(case):
    yield from (case.record.picture(index).shape for index in case.review.pictures)


def write(case, kind, anonymous, path):
    report = report_of(replace(case))
    return export(anonymised(report) if anonymous else report, {kind: path}, print_pdf)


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


def measure(case, folder, pdf_only):
    list(case.record.keep_pictures())
    decoding = seconds(decode, case)
    print(f"  {'decoding alone':24}{decoding:7.2f} s")
    jobs = [*((kind.caption, kind, False) for kind in Export), ("Anonymous PDF", Export.PDF, True)]
    for caption, kind, anonymous in jobs[: 1 if pdf_only else None]:
        began = time.perf_counter()
        took = seconds(write, case, kind, anonymous, folder / f"{caption}{kind.suffix}")
        clock = f"{time.perf_counter() - began:6.2f} s by the clock"
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(
            f"  {caption:24}{took:7.2f} s {took / decoding:6.1f}× decoding {clock} {peak:6.0f} MiB"
        )
    if pdf_only:
        return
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
    parser.add_argument("--findings", type=int, nargs="+", default=[0, 10, 200])
    parser.add_argument("--pdf-only", action="store_true")
    arguments = parser.parse_args()
    ensure_application()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["VILLUS_HOME"] = str(folder / "home")
        with open_record(long_study(folder, arguments.frames), SIGNER) as record:
            for findings in arguments.findings:
                print(f"{findings} findings in {arguments.frames:,} frames")
                measure(read_case(record, findings), folder / str(findings), arguments.pdf_only)
            stop_all()


if __name__ == "__main__":
    main()
