"""Sample files that follow other programs' bug reports. Frame n shows n as eight bars."""

import csv
import random

import numpy as np
import pytest

from core.study import open_study, study_clock

COLOUR = (180, 110, 70)


def number_in(pixels):
    """None unless the picture is square and of the right colour."""
    side = len(pixels)
    if pixels.shape[1] != side or np.abs(pixels[side // 5, side // 2] - np.array(COLOUR)).max() > 9:
        return None
    bars = pixels[side // 2, (72 + 16 * np.arange(8)) * side // 256].mean(axis=1)
    return int(((bars > 128) << np.arange(8)).sum())


def test_every_case_gives_its_frames_in_order_and_by_any_jump(cases, subtests):
    with (cases / "cases.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        with subtests.test(row["case"]):
            study, count = (
                open_study(cases / row["case"], join="--join" in row["options"]),
                int(row["frames"]),
            )
            assert (study.frame_count, study.cut_short) == (count, False)
            some = range(min(count, 300))
            with study.reader() as reader:
                for index in [*some, *random.Random(0).sample(range(count), min(count, 12))]:
                    cameras = next(reader.frames(index)).cameras()
                    expected = [
                        (index + 1 + count * camera) % 256 for camera in range(len(cameras))
                    ]
                    assert [number_in(camera.picture()) for camera in cameras] == expected
            assert study.cameras == (2 if "Two cameras" in row["expect"] else 1)


def test_a_frame_time_vector_of_over_64_kb_is_read(cases):
    seconds = study_clock(open_study(cases / "dicom-long-frame-time-vector.dcm")).seconds
    assert [*seconds[:3], seconds[-1]] == pytest.approx([0, 0.25, 1, 1949.25])
