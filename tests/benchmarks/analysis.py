"""``villus analyze`` from start to finish on real frames, beside what it has to beat.

    python -m tests.benchmarks.analysis [--frames 500 5000] [--makes olympus pillcam]
        [--one-core] [--model DIR...] [--formats h264 mjpeg jpeg] [--methods default paper]

In the same run, and on the same cores: decoding alone, Wu's 36 filters as plain convolutions, and
ResNet-50 in ONNX Runtime. It needs Linux, the real frames and, for ResNet-50, the ``train`` extra.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, product
from pathlib import Path

import av
import cv2
import numpy as np

from core.analysis.examine import plan
from core.cores import limit_library_threads, usable_cores
from core.labels import Label
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests
from core.study import open_study
from core.training.network.split import SplitPart, assign_roles
from resources import MODELS
from tests.plain import plain_filters
from tests.studies import make_stills, make_video

ROOT = Path(__file__).parents[2]
MANIFEST = ROOT.parent / "shared" / "capsule" / "frames.csv"
DISTINCT = 500
"""Longer studies repeat this many frames, which gains nothing: only a neighbour is reused."""
SCENE = 25
MAKES = {"olympus": ("kvasir", 336), "pillcam": ("see-ai", 576)}
"""The source of each make's frames, and the side at which it exports them."""
CORES = usable_cores()

COMMAND = """
import os, re, sys
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: int(sys.argv[1])])
from app.cli import main
status = main(sys.argv[2:])
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
sys.exit(status)
"""


def real_pictures(manifest):
    """Short scenes, evenly spaced through the data, so that both makes of capsule are in it."""
    samples = read_manifests([manifest])
    starts = np.linspace(0, len(samples) - SCENE, DISTINCT // SCENE, dtype=int)
    chosen = [sample for start in starts for sample in samples[start : start + SCENE]]
    return [frame.pixels for frame in read_frames(chosen)]


def typical_pictures(manifest, source):
    """Scenes from groups that the shipped networks never learnt. One in ten shows disease."""
    samples = read_manifests([manifest])
    roles = assign_roles(samples)
    own = [one for one in samples if one.source == source and roles[one.group] is SplitPart.TUNING]
    chosen = []
    for normal, scenes in ((True, 18), (False, 2)):
        side = [one for one in own if one.truth(Label.NORMAL) == normal]
        starts = np.linspace(0, len(side) - SCENE, scenes, dtype=int)
        chosen += (sample for start in starts for sample in side[start : start + SCENE])
    return [frame.pixels for frame in read_frames(chosen)]


def make_study(folder, pictures, kind, size, frames):
    scaled = (cv2.resize(each, (size, size), interpolation=cv2.INTER_CUBIC) for each in pictures)
    if kind == "jpeg":
        stills = make_stills(folder / "stills", scaled, suffix=".jpg")
        (folder / "study").mkdir()
        for index in range(frames):
            (folder / "study" / f"{index}.jpg").hardlink_to(stills / f"{index % DISTINCT + 1}.jpg")
        return folder / "study"
    if kind == "h264":
        clip = make_video(folder / "clip.mp4", scaled, options={"g": "60", "preset": "veryfast"})
    else:
        settings = {"codec": "mjpeg", "pixel_format": "yuvj420p", "options": {"qmax": "4"}}
        clip = make_video(folder / "clip.avi", scaled, **settings)
    return repeat(clip, clip.with_stem("study"), max(round(frames / DISTINCT), 1))


def repeat(clip, path, times):
    return end_to_end([clip] * times, path)


def end_to_end(clips, path):
    """Copy clips that were encoded alike into one video, without decoding them."""
    with av.open(clips[0]) as first, av.open(path, "w") as output:
        stream, passed = output.add_stream_from_template(first.streams.video[0]), 0
        for clip in clips:
            with av.open(clip) as source:
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.pts += passed
                        packet.dts += passed
                        packet.stream = stream
                        output.mux(packet)
                passed += source.streams.video[0].duration
    return path


def rate_on_all_cores(work, items, seconds=3):
    """How many frames a second ``work(item)``, which says how many it did, gets through."""

    def worker(number):
        done = 0
        for item in cycle(items[number::CORES]):
            done += work(item)
            if time.perf_counter() - began > seconds:
                break
        return done

    began = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        return sum(pool.map(worker, range(CORES))) / (time.perf_counter() - began)


def plain_rate(pictures):
    greys = [cv2.resize(each[..., 1], (256, 256)).astype(np.float32) for each in pictures[:50]]
    return rate_on_all_cores(lambda grey: bool(plain_filters(grey)), greys)


def resnet_rate():
    """Its weights are random, which costs the same."""
    import onnxruntime
    import torch
    import torchvision

    picture, model = torch.rand(1, 3, 224, 224), io.BytesIO()
    network = torchvision.models.resnet50().eval()
    torch.onnx.export(network, (picture,), model, input_names=["picture"], dynamo=False)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.getvalue(), options, ["CPUExecutionProvider"])
    feeds = [{"picture": picture.numpy()}] * CORES
    return rate_on_all_cores(lambda feed: len(session.run(None, feed)), feeds)


def decoding_rate(study):
    def decode(chunk):
        with study.reader() as reader:
            return sum(1 for _ in reader.frames(max(chunk[0] - 1, 0), chunk[1]))

    return rate_on_all_cores(decode, plan(study, np.ones(study.frame_count, bool)), seconds=1)


def villus(*words, home, cores=CORES):
    """The seconds and the mebibytes that a command takes in a process of its own."""
    command = [sys.executable, "-c", COMMAND, str(cores), *map(str, words)]
    environment = {**os.environ, "VILLUS_HOME": str(home)}
    began = time.perf_counter()
    printed = subprocess.check_output(command, cwd=ROOT, env=environment)
    return time.perf_counter() - began, int(printed.split()[-1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--makes", nargs="+", choices=list(MAKES), default=list(MAKES))
    parser.add_argument("--model", type=Path, nargs="+", default=[MODELS])
    parser.add_argument("--formats", nargs="+", choices=["h264", "mjpeg", "jpeg"], default=["h264"])
    parser.add_argument("--methods", nargs="+", choices=["default", "paper"], default=["default"])
    parser.add_argument("--one-core", action="store_true", help="also run each on one core")
    parser.add_argument("--manifest", type=Path, default=MANIFEST)
    options = parser.parse_args()

    limit_library_threads()
    pictures = {make: typical_pictures(options.manifest, MAKES[make][0]) for make in options.makes}
    resnet = resnet_rate()
    print(f"On {CORES} cores, ResNet-50 does {resnet:.1f} frames a second")
    columns = "model method format make frames seconds frames/s decoding plain ×plain ×ResNet MiB"
    print(*(f"{name:>9}" for name in columns.split() + ["×one-core"] * options.one_core))
    with tempfile.TemporaryDirectory() as name:
        folder, home = Path(name) / "study", Path(name) / "home"
        for kind, make, frames in product(options.formats, options.makes, options.frames):
            study = open_study(make_study(folder, pictures[make], kind, MAKES[make][1], frames))
            for (number, model), method in product(enumerate(options.model, 1), options.methods):
                words = "analyze", study.path, "--method", method, "--model", model
                # On both sides of the run, since a shared machine's speed drifts.
                before = plain_rate(pictures[make])
                seconds, memory = villus(*words, "--force", home=home)
                plain = (before + plain_rate(pictures[make])) / 2
                rate = study.frame_count / seconds
                figures = [seconds, rate, decoding_rate(study), plain]
                figures += [rate / plain, rate / resnet, memory]
                if options.one_core:
                    figures.append(villus(*words, "--force", home=home, cores=1)[0] / seconds)
                case = (f"{word:>9}" for word in (number, method, kind, make, study.frame_count))
                print(*case, *(f"{figure:9.2f}" for figure in figures), flush=True)
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
