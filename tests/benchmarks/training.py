"""``villus train`` and ``villus evaluate``, on a part of the real frames and on all of them.

    python -m tests.benchmarks.training [--every 20 1] [--effort 0.01]

Each time is also given as a ratio to merely reading the frames. The default method is trained only
on the smallest part, at a small effort: at full effort it takes hours, nearly all in like steps.
"""

import argparse
import csv
import tempfile
import time
from pathlib import Path

from core.manifests.frames import over_frames
from core.manifests.manifest import read_manifests
from core.progress import quietly
from tests.benchmarks.analysis import MANIFEST, villus


def thinned(every, path):
    with MANIFEST.open(encoding="utf-8") as whole, path.open("w", encoding="utf-8") as part:
        rows = csv.DictReader(whole)
        writer = csv.DictWriter(part, rows.fieldnames)
        writer.writeheader()
        writer.writerows(r | {"path": MANIFEST.parent / r["path"]} for r in list(rows)[::every])
    return path


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--every", type=int, nargs="+", default=[20, 1], help="take every Nth frame"
    )
    parser.add_argument("--effort", type=float, default=0.01)
    options = parser.parse_args()
    for every in options.every:
        with tempfile.TemporaryDirectory() as name:
            manifest = thinned(every, Path(name, "frames.csv"))
            samples, began = read_manifests([manifest]), time.perf_counter()
            over_frames(lambda *_: None, samples, "Reading", quietly)
            reading = time.perf_counter() - began
            print(f"{len(samples):,} frames, read in {reading:.1f} s")
            commands = [("evaluate", "default"), ("evaluate", "paper"), ("train", "paper")]
            for command, method in commands + [("train", "default")] * (
                every == max(options.every)
            ):
                rest = ("-o", name, "--effort", options.effort) if command == "train" else ()
                took, memory = villus(command, manifest, "--method", method, *rest, home=name)
                figures = f"{took:6.0f} s {took / reading:6.1f}× reading {memory:7.0f} MiB"
                print(f"  {command:9}{method:8}{figures}", flush=True)


if __name__ == "__main__":
    main()
