"""Which of a file's streams is the study, and how its pictures are shaped."""

from fractions import Fraction

import av
import numpy as np
import pytest

from core.study import open_study
from tests.studies import index_in, indices_in, make_streams, make_video, numbered_picture


def cameras_in(study):
    with study.reader() as reader:
        return [
            [index_in(camera.picture()) for camera in frame.cameras()] for frame in reader.frames()
        ]


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi", "ts"])
def test_two_streams_are_two_cameras(suffix, tmp_path):
    path = make_streams(tmp_path / f"a.{suffix}", {"frames": 12}, {"frames": 12, "first": 100})
    study = open_study(path)
    assert study.cameras == 2
    assert cameras_in(study) == [[index, 100 + index] for index in range(12)]


def test_cameras_at_different_rates_are_in_step_and_lose_no_picture(tmp_path):
    slow, quick = {"frames": 6, "rate": 2}, {"frames": 12, "first": 100, "rate": 4}
    study = open_study(make_streams(tmp_path / "a.mkv", slow, quick))
    assert cameras_in(study) == [[index // 2, 100 + index] for index in range(12)]


@pytest.mark.parametrize(
    "other",
    [{"frames": 1, "first": 99, "size": 128}, {"frames": 12, "first": 50, "size": 32}],
    ids=["thumbnail", "preview"],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_thumbnail_or_a_small_preview_is_no_camera(other, order, tmp_path):
    study = open_study(make_streams(tmp_path / "a.mkv", *[other, {"frames": 12}][::order]))
    assert (study.cameras, indices_in(study)) == (1, list(range(12)))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirroring_are_honoured(degrees, mirrored, tmp_path):
    """FFmpeg's rule: rotate anticlockwise, and then mirror."""
    shown = numbered_picture(11)[:, 2:-2]
    stored = np.rot90(shown[:, ::-1] if mirrored else shown, -degrees // 90).copy()
    path = make_video(
        tmp_path / "a.mp4",
        [stored] * 3,
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    with open_study(path).reader() as reader:
        pixels = reader.read(2).pixels
    assert (pixels.shape, index_in(pixels)) == ((64, 60, 3), 11)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts"])
@pytest.mark.parametrize(("width", "height"), [(48, 64), (64, 32)])
def test_pixels_that_are_not_square_are_stretched(name, width, height, tmp_path):
    def tag(stream):
        stream.cctx.sample_aspect_ratio = Fraction(height, width)

    squeezed = av.VideoFrame.from_ndarray(numbered_picture(11)).reformat(width, height)
    path = make_video(tmp_path / name, [squeezed.to_ndarray()] * 3, prepare=tag)
    with open_study(path).reader() as reader:
        pixels = reader.read(1).pixels
    assert (pixels.shape, index_in(pixels)) == ((64, 64, 3), 11)
