"""The peak memory of ``villus analyze`` on long studies, with both its tables.

    python -m tests.benchmarks.memory [--frames 50000 500000] [--make pillcam] [--folder DIR]

A study is one clip of real frames many times over. The clip's analysis is stored for all but the
last repeat, so the command resumes and meets the peak at the end of a whole pass within a minute.
"""

import argparse
import os
import tempfile
from contextlib import closing
from pathlib import Path

import cv2

from core.analysis import analyse
from core.analysis.results import Batch
from core.analysis.store import Store
from core.methods import load_method
from core.study import open_study
from tests.benchmarks.analysis import MAKES, MANIFEST, repeat, typical_pictures, villus
from tests.studies import make_video


def store_all_but_the_last_repeat(study, clip, method):
    *_, last = analyse(clip, method)
    rows, packed = last.analysis.rows, last.analysis.packed_candidates
    with closing(Store(study, method, False)) as store:
        store.discard()
        store.add(
            [
                Batch(start, rows, {start + index: each for index, each in packed.items()})
                for start in range(0, study.frame_count - len(rows), len(rows))
            ]
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--make", choices=list(MAKES), default="pillcam")
    parser.add_argument("--folder", type=Path, help="keeps the studies for the next run")
    options = parser.parse_args()
    source, side = MAKES[options.make]
    with tempfile.TemporaryDirectory() as name:
        folder = (options.folder or Path(name)) / options.make
        home = os.environ["VILLUS_HOME"] = str(folder / "home")
        if not (path := folder / "clip.mp4").exists():
            pictures = (cv2.resize(one, (side, side)) for one in typical_pictures(MANIFEST, source))
            make_video(path, pictures, options={"g": "60", "preset": "veryfast", "crf": "28"})
        clip = open_study(path)
        for frames in options.frames:
            if not (study := folder / f"{frames}.mp4").exists():
                repeat(path, study, frames // clip.frame_count)
            store_all_but_the_last_repeat(open_study(study), clip, load_method())
            tables = f"--csv={name}/frames.csv", f"--events={name}/events.csv"
            _, memory = villus("analyze", study, *tables, home=home)
            print(f"{options.make}, {frames:,} frames: {memory:.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
