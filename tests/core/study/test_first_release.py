"""What Villus 0.1.0 numbered or marked is still the same picture. That release's code is run."""

import json
import shutil
import subprocess
import sys
from fractions import Fraction

import cv2
import numpy as np
import pytest
from PIL import Image

from core.records import open_record
from core.study import open_study
from tests.studies import (
    index_in,
    make_dicom,
    make_directory,
    make_pages,
    make_stills,
    make_streams,
    make_video,
    numbered_picture,
)

READ_AND_MARK = """
import json, sys
from dataclasses import replace
from pathlib import Path
import av, numpy as np
from core.review import Finding, open_record
from core.study import open_study

# PyAV has since dropped this option.
av.open = lambda *args, opened=av.open, metadata_errors=None, **more: opened(*args, **more)

for name, path in json.loads(sys.argv[1]).items():
    study = open_study(Path(path), join=True)
    with study.reader() as reader:
        frames = {str(f.index): f.pixels for f in reader.frames() if f.pixels is not None}
    facts = {"fingerprint": study.fingerprint, "count": study.frame_count}
    np.savez(Path(sys.argv[2], name), **facts, **frames)
    last = int([*frames][-1])
    with open_record(study) as record:
        record.save(replace(record.review, findings=(Finding(last, last + 1, last, "Ulcer", "A"),)))
"""


def named(folder, *names):
    folder.mkdir(exist_ok=True)
    for index, name in enumerate(names):
        Image.fromarray(numbered_picture(index)).save(folder / name)
    return folder


def turned(folder, degrees, mirrored):
    def tag(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    return make_video(folder / "a.mp4", [numbered_picture(11)[:, 8:]] * 2, prepare=tag)


def squeezed(folder):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)

    return make_video(folder / "a.mp4", [numbered_picture(11)[:, 16:]] * 2, prepare=tag)


def series(folder, **attributes):
    for index in range(4):
        own = {"SeriesInstanceUID": f"1.{index // 2}", "InstanceNumber": index % 2}
        make_dicom(
            folder / f"IM{index}", first=index, ContentTime=f"090{index}", **own | attributes
        )
    return folder


def with_series_below(folder):
    make_dicom(folder / "more" / "1.dcm", first=9, ContentTime="0800", SeriesInstanceUID="1.9")
    return series(folder)


def with_copies(folder):
    shutil.copytree(series(folder / "B"), folder / "A")
    return make_directory(folder, [f"B/IM{index}" for index in range(4)])


def with_pages(folder):
    make_pages(make_stills(folder, 3, suffix=".tif") / "2.tif", map(numbered_picture, (1, 7, 8)))
    return folder


def clips(folder, *names):
    for place, name in enumerate(names):
        make_video(folder / name, 4, first=4 * place)
    return folder


UNCHANGED = {
    **{
        f"{s} video": lambda f, s=s: make_video(f / f"a.{s}", 12)
        for s in ("mp4", "mkv", "avi", "ts")
    },
    "mpg video": lambda f: make_video(f / "a.mpg", 12, codec="mpeg2video", options={"bf": "2"}),
    "wmv video": lambda f: make_video(f / "a.wmv", 12, codec="wmv2"),
    **{f"turned {d}": lambda f, d=d: turned(f, d, False) for d in (90, 180, 270)},
    "clips": lambda f: clips(f, "1.mp4", "2.avi"),
    "stills": lambda f: make_stills(f, 12, suffix=".jpg"),
    "one still": lambda f: make_stills(f, 1) / "1.png",
    "DICOM frames": lambda f: make_dicom(f / "a.dcm", 4, encoding="rle"),
    "DICOM video": lambda f: make_dicom(f / "IM1", 4, encoding="h264"),
    "DICOM series": lambda f: series(f, SeriesInstanceUID="1.1"),
}
SAME_FILES = {
    **{f"mirrored {d}": lambda f, d=d: turned(f, d, True) for d in (0, 90, 180, 270)},
    "squeezed": squeezed,
    "squeezed DICOM": lambda f: make_dicom(f / "a.dcm", first=11, PixelAspectRatio=[2, 1]),
    "two cameras": lambda f: make_streams(
        f / "a.mkv", {"frames": 4, "rate": 2}, {"frames": 8, "rate": 4}
    ),
    "decimals": lambda f: named(f, "0.25.png", "0.5.png", "0.75.png", "1.125.png", "1.5.png"),
    "pages": with_pages,
    "two series": series,
}
OTHER_FILES = {
    "WebP": lambda f: named(f, "1.png", "2.webp", "3.png"),
    "another clip": lambda f: clips(f, "1.mts", "2.mp4"),
    "series below": with_series_below,
    "copies": with_copies,
}


@pytest.fixture(scope="module")
def then(first_release, tmp_path_factory):
    """Has that release read each study and mark its last frame. Gives its folder and the paths."""
    top = tmp_path_factory.mktemp("release")
    shutil.copytree(first_release, top, dirs_exist_ok=True)
    paths = {}
    for name, make in (UNCHANGED | SAME_FILES | OTHER_FILES).items():
        (top / name).mkdir()
        paths[name] = str(make(top / name))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VILLUS_HOME", str(top / "home"))
        patch.delenv("PYTHONPATH", raising=False)
        command = [sys.executable, "-c", READ_AND_MARK, json.dumps(paths), top]
        subprocess.run(command, cwd=top, check=True)
    return top, paths


def assert_same_picture(old, new, point):
    """Every point of a grid on the old picture has its colour in the new one."""
    grid = [(x + 0.5, y + 0.5) for x in range(4, old.shape[1], 8) for y in range(4, len(old), 8)]
    old, new = (cv2.medianBlur(pixels, 3).astype(int) for pixels in (old, new))
    errors = [old[int(y), int(x)] - new[*map(int, point((x, y))[::-1])] for x, y in grid]
    assert np.mean(np.abs(errors).max(axis=1) > 40) < 0.03


@pytest.mark.parametrize("name", UNCHANGED)
def test_an_ordinary_study_has_the_same_fingerprint_and_pixels(name, then):
    top, paths = then
    old, study = np.load(top / f"{name}.npz"), open_study(paths[name], join=True)
    assert (study.fingerprint, study.frame_count) == (old["fingerprint"], old["count"])
    assert study.released is None
    with study.reader() as reader:
        assert all(np.array_equal(f.pixels, old[str(f.index)]) for f in reader.frames())


@pytest.mark.parametrize("name", SAME_FILES | OTHER_FILES)
def test_a_study_that_is_read_differently_says_where_each_picture_went(name, then):
    top, paths = then
    old, study = np.load(top / f"{name}.npz"), open_study(paths[name], join=True)
    was = study.released
    assert (was.fingerprint, len(was.indices)) == (old["fingerprint"], old["count"])
    assert (study.fingerprint == was.fingerprint) == (name in SAME_FILES)
    with study.reader() as reader:
        for index, today in enumerate(was.indices):
            new = reader.read(today).pixels
            assert_same_picture(old[str(index)], new, lambda p, i=index: was.point(i, p))


@pytest.mark.parametrize("name", ["stills", "decimals", "pages", "two cameras", *OTHER_FILES])
def test_a_finding_stays_on_its_picture(name, then, home):
    top, paths = then
    shutil.copytree(top / "home", home, dirs_exist_ok=True)
    old, study = np.load(top / f"{name}.npz"), open_study(paths[name], join=True)
    for _ in range(2):
        with open_record(study) as record, study.reader() as reader:
            (finding,) = record.review.findings
            picture = reader.read(finding.picture).cameras()[0].picture()
            assert index_in(picture) == index_in(old[str(old["count"] - 1)])
