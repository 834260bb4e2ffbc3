"""Mutated and truncated inputs give frames or one clear line, and never a crash or a hang.

VILLUS_MUTATIONS sets how many are tried.
"""

import os
import random

import pytest

from core.errors import VillusError
from core.study import StudyUnavailable, Timing, open_study, study_clock
from tests.studies import make_dicom, make_pages, make_stills, make_streams, make_video

MAKERS = {
    "a.mp4": lambda path: make_video(path, 24, container_options={"movflags": "faststart"}),
    "a.mov": lambda path: make_video(path, 24),
    "a.mkv": lambda path: make_video(path, 24),
    "a.avi": lambda path: make_video(path, 24, codec="mpeg4", options={"g": "6", "bf": "2"}),
    "b.avi": lambda path: make_video(path, 24, codec="mjpeg", pixel_format="yuvj420p"),
    "a.mpg": lambda path: make_video(path, 24, codec="mpeg2video", options={"g": "6", "bf": "2"}),
    "a.ts": lambda path: make_video(path, 24),
    "two.mkv": lambda path: make_streams(path, {"frames": 6}, {"frames": 9}),
    "a.wmv": lambda path: make_video(path, 24, codec="wmv2"),
    **{
        f"{encoding}.dcm": lambda path, encoding=encoding: make_dicom(
            path, 4, size=32, encoding=encoding, FrameTime=500, SOPInstanceUID="1.2"
        )
        for encoding in ("raw", "deflate", "rle", "jpeg", "jpeg2000", "h264")
    },
    **{
        f"1{suffix}": lambda path: make_stills(path.parent, 1, size=32, suffix=path.suffix)
        for suffix in (".jpg", ".png", ".bmp", ".tif", ".webp")
    },
    "pages.tif": make_pages,
    "pages.png": make_pages,
}
EACH = -(-int(os.environ.get("VILLUS_MUTATIONS", "90")) // len(MAKERS))


def mutated(whole, rng):
    data = bytearray(whole)
    way = rng.choice(["cut", "flip", "header", "blank", "drop"])
    start = rng.randrange(len(data))
    if way == "cut":
        del data[start:]
    elif way == "drop":
        del data[start : start + rng.randrange(1, 600)]
    elif way == "blank":
        length = min(rng.randrange(4, 600), len(data) - start)
        data[start : start + length] = rng.choice([b"\0", b"\xff"]) * length
    else:
        for _ in range(rng.randrange(1, 12)):
            data[rng.randrange(min(len(data), 900) if way == "header" else len(data))] = (
                rng.randrange(256)
            )
    return data


@pytest.mark.parametrize("name", MAKERS)
def test_a_mutated_file_is_read_or_refused(name, tmp_path, capfd):
    path = tmp_path / name
    MAKERS[name](path)
    whole = path.read_bytes()
    for seed in range(EACH):
        path.write_bytes(mutated(whole, random.Random(f"{name}{seed}")))
        try:
            study = open_study(path)
        except VillusError as error:
            assert "\n" not in str(error)
            assert not isinstance(error, StudyUnavailable), "damage was blamed on the drive"
            continue
        with study.reader() as reader:
            frames = list(reader.frames())
            assert [frame.index for frame in frames] == list(range(study.frame_count)), seed
            assert all(frame.view(16).shape == (16, 16, 3) for frame in frames), seed
        for timing in (Timing(), Timing(file_timestamps=True)):
            assert len(study_clock(study, timing).seconds) == study.frame_count, seed
    assert capfd.readouterr().err == ""
