"""How often the burnt-in clock is read rightly, wrongly or not at all, and what it costs.

    python -m tests.benchmarks.clock [--fonts FOLDER...] [--stills 600] [--studies 12]

The lettering is drawn, as PillCam lays it out, round real frames. Training saw neither those frames
nor the faces, which are the ``LEFT_OUT_FACES`` that the folders hold.
"""

import argparse
import csv
import os
import tempfile
import time
from collections import Counter, defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from random import Random

import numpy as np

from core.analysis import analyse
from core.methods import load_method
from core.study import Frame, open_study, read_clock, read_clocks, trusted_times
from core.study.time import format_time
from core.training.lettering.drawing import LEFT_OUT_FACES, faces_in
from tests.exports import GREEN, UNSEEN, WHITE, YELLOW, compressed, pillcam, scaled
from tests.studies import make_video

MANIFEST = Path(__file__).parents[3] / "shared" / "capsule" / "frames.csv"
SIDES = (256, 320, 400, 512, 576)
INKS = (GREEN, YELLOW, WHITE, (0, 160, 0), (190, 190, 190), (0, 220, 220), (255, 140, 0))
NO_CLOCKS = ("{}.{}.{}", "{}/{}/{}", "{}-{}-{}", "{} {} {}", "{}{}{}", "{} Oct {}", "A{}:{}:{}")
STUDY_FRAMES = 120
TIMED_FRAMES = 400
BATCH = 16


def real_views(count=100):
    with MANIFEST.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["fold"] == "0"]
    views = []
    for path, chosen in groupby(rows[:: len(rows) // count][:count], itemgetter("path")):
        with open_study(MANIFEST.parent / path).reader() as reader:
            views += [reader.read(int(row["frame"] or 1) - 1).view(224) for row in chosen]
    return views


def any_look(random, faces):
    """Sizes are of the face at 576 pixels, where PillCam's own is 31."""
    return {
        "corner": random.randrange(4),
        "date": random.choice(NO_CLOCKS[:-1]).format(*random.choices(range(10, 24), k=3)),
        "face": random.choice(faces),
        "size": random.randint(22, 32),
        "ink": random.choice(INKS),
    }


def verdict(read, true):
    return "none" if np.isnan(read) else "right" if read == true else "wrong"


def any_still(random, views, faces, text):
    look, side = any_look(random, faces), random.choice(SIDES)
    pixels = scaled(compressed(pillcam(random.choice(views), text, **look), 85), side)
    return compressed(pixels, random.randint(40, 90)), look


def stills(random, views, faces, count):
    tally = defaultdict(Counter)
    for _ in range(count):
        true = random.randrange(14 * 3600)
        pixels, _ = any_still(random, views, faces, format_time(true))
        tally[f"stills, {len(pixels)} px"][verdict(read_clock(Frame.of(pixels)), true)] += 1
    for _ in range(count // 2):
        text = random.choice(NO_CLOCKS).format(*random.choices(range(10, 24), k=3))
        pixels, _ = any_still(random, views, faces, text)
        tally["stills with no clock"][verdict(read_clock(Frame.of(pixels)), None)] += 1
    return tally


def any_study(random, views, faces, path, codec, side, count=STUDY_FRAMES):
    """A video whose capsule takes 2 to 6 frames a second, and the time on each frame."""
    steps = random.choices((1 / 2, 1 / 6), k=count)
    true = (random.randrange(12 * 3600) + np.cumsum(steps)).astype(int)
    look = any_look(random, faces)
    frames = (
        scaled(pillcam(np.rot90(views[at // 4], at), format_time(seconds), **look), side)
        for at, seconds in enumerate(true)
    )
    options = {"b": str(4 * side**2), "g": "30"}
    if codec == "libx264":
        options = {"crf": "28", "preset": "veryfast"}
    return make_video(path, frames, codec=codec, options=options), true, look


def read_study(path):
    """Its trusted times, and the seconds that finding and reading them took."""
    study = open_study(path)
    with study.reader() as reader:
        frames = list(reader.frames())
    decoded = time.process_time()
    batches = (frames[at : at + BATCH] for at in range(0, len(frames), BATCH))
    read = np.concatenate([read_clocks(study, batch) for batch in batches])
    return trusted_times(read), time.process_time() - decoded


def studies(random, views, faces, count):
    tally = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            codec, suffix = (("wmv2", "wmv"), ("libx264", "mp4"))[number % 2]
            path, side = Path(folder, f"{number}.{suffix}"), SIDES[number % len(SIDES)]
            _, true, _ = any_study(random, views, faces, path, codec, side)
            read, _ = read_study(path)
            tally[f"frames of studies, {suffix}"].update(map(verdict, read, true, strict=True))
    return tally


def share_of_analysis(random, views, faces):
    """In processor time, on a study of 576 pixels."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VILLUS_HOME"] = str(Path(folder, "home"))
        method, short, path = load_method(), Path(folder, "a.mp4"), Path(folder, "b.mp4")
        any_study(random, views, faces, short, "libx264", 576, BATCH)
        any_study(random, views, faces, path, "libx264", 576, TIMED_FRAMES)
        list(analyse(open_study(short), method, workers=1))  # Loads the networks.
        start = time.process_time()
        list(analyse(open_study(path), method, workers=1))
        whole = time.process_time() - start
        _, clock = read_study(path)
    print(f"Of {whole:.2f} s of analysis the clock takes {clock:.2f} s, or {clock / whole:.1%}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", nargs="+", type=Path, default=[Path("/usr/share/fonts")])
    parser.add_argument("--stills", type=int, default=600)
    parser.add_argument("--studies", type=int, default=12)
    options = parser.parse_args()
    faces = [UNSEEN, *faces_in(options.fonts, LEFT_OUT_FACES)]
    print(f"{len(faces)} faces")
    random, views = Random(0), real_views()
    tally = stills(random, views, faces, options.stills)
    tally |= studies(random, views, faces, options.studies)
    for name, counts in sorted(tally.items()):
        print(f"{name:24}", *(f"{counts[one]:6} {one}" for one in ("right", "none", "wrong")))
    share_of_analysis(random, views, faces)


if __name__ == "__main__":
    main()
