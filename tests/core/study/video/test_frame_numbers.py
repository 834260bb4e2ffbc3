"""Frame N is the same picture however it is reached."""

import random
import struct

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.study import open_study
from tests.studies import index_in, indices_in, make_video

COUNT = 50
B_FRAMES = {"x264-params": "keyint=12:bframes=3:b-adapt=0:scenecut=0:ref=3"}
OPEN = {"x264-params": B_FRAMES["x264-params"].replace("=12", "=11") + ":open-gop=1"}
MPEG_OPEN = {"g": "12", "bf": "2"}
UNEVEN = np.cumsum(np.random.default_rng(0).choice([1, 1, 2, 7, 40], COUNT)).tolist()
LATE = [3000 + index for index in range(COUNT)]

VIDEOS = {
    **{
        f"{name}.{suffix}": {"options": options}
        for suffix in ("mp4", "mov", "mkv", "avi")
        for name, options in (("b-frames", B_FRAMES), ("open", OPEN))
    },
    **{f"uneven.{suffix}": {"times": UNEVEN} for suffix in ("mp4", "mkv")},
    **{f"late.{suffix}": {"times": LATE} for suffix in ("mp4", "mkv")},
    "one group.mp4": {"options": {"g": "1000", "sc_threshold": "0"}},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe"}},
    "refreshing.mp4": {"options": {"x264-params": "keyint=10:intra-refresh=1"}},
    "hevc.mp4": {
        "codec": "libx265",
        "options": {"x265-params": "keyint=12:log-level=none:pools=none"},
    },
    "vp9.mkv": {"codec": "libvpx-vp9", "options": {"g": "12", "deadline": "realtime"}},
    "open mpeg4.avi": {"codec": "mpeg4", "options": MPEG_OPEN},
    "uneven.avi": {"codec": "mpeg4", "times": UNEVEN},
    "mjpeg.avi": {"codec": "mjpeg", "pixel_format": "yuvj420p"},
    "raw.avi": {"codec": "rawvideo", "pixel_format": "bgr24"},
    "mpeg1.mpg": {"codec": "mpeg1video", "options": MPEG_OPEN},
    "open.mpg": {"codec": "mpeg2video", "options": MPEG_OPEN},
    "large.mpg": {"codec": "mpeg2video", "options": {**MPEG_OPEN, "b": "20M"}, "size": 336},
    "late.mpg": {"codec": "mpeg2video", "times": LATE},
    "h264.mpg": {"options": OPEN},
    "plain.wmv": {"codec": "wmv2"},
    "uneven.wmv": {"codec": "wmv2", "times": UNEVEN},
}


def assert_exact(study, expected):
    count = len(expected)
    assert (study.frame_count, study.cut_short) == (count, False)
    assert indices_in(study) == expected
    with study.reader() as reader:
        forwards = [frame.pixels for frame in reader.frames()]
    for order in (range(count)[::-1], random.Random(0).sample(range(count), count)):
        with study.reader() as reader:
            for index in order:
                assert np.array_equal(next(reader.frames(index)).pixels, forwards[index]), index


@pytest.mark.parametrize("name", VIDEOS)
def test_forwards_backwards_and_jumps_give_the_same_pictures(name, tmp_path):
    study = open_study(make_video(tmp_path / name, COUNT, **VIDEOS[name]))
    assert_exact(study, list(range(COUNT)))


@pytest.fixture(scope="module")
def open_groups(tmp_path_factory):
    return open_study(make_video(tmp_path_factory.mktemp("video") / "a.mp4", COUNT, options=OPEN))


@given(st.lists(st.tuples(st.integers(0, COUNT - 1), st.booleans()), max_size=12))
def test_no_history_of_reads_changes_a_picture(open_groups, reads):
    with open_groups.reader() as reader:
        for index, remembering in reads:
            frame = reader.read(index) if remembering else next(reader.frames(index))
            assert frame.index == index_in(frame.pixels) == index


@pytest.mark.parametrize("hidden", [1, 5, 14])
@pytest.mark.parametrize("options", [B_FRAMES, OPEN])
def test_frames_that_an_edit_list_hides_have_no_number(hidden, options, tmp_path):
    times = list(range(-hidden, COUNT - hidden))
    path = make_video(tmp_path / "trimmed.mp4", COUNT, times=times, options=options)
    assert_exact(open_study(path), list(range(hidden, COUNT)))


@pytest.mark.parametrize("claimed", [0, 20, COUNT - 1, COUNT + 1])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_wrong_count_in_the_header_changes_nothing(claimed, indexed, tmp_path):
    path = make_video(tmp_path / "a.avi", COUNT, codec="mpeg4")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, claimed)
    struct.pack_into("<I", data, data.index(b"strh") + 40, claimed)
    path.write_bytes(data if indexed else data[: data.rindex(b"idx1")])
    assert_exact(open_study(path), list(range(COUNT)))


def test_an_index_that_calls_every_frame_a_key_frame_is_not_believed(tmp_path):
    path = make_video(tmp_path / "a.avi", COUNT, codec="mpeg4")
    data = bytearray(path.read_bytes())
    for entry in range(data.rindex(b"idx1") + 8, len(data), 16):
        data[entry + 4] = 0x10
    path.write_bytes(data)
    assert_exact(open_study(path), list(range(COUNT)))


def test_timestamps_that_start_again_do_not_confuse_a_jump(tmp_path):
    halves = [make_video(tmp_path / f"{n}.mpg", 25, first=n, codec="mpeg2video") for n in (0, 25)]
    joined = tmp_path / "joined.mpg"
    joined.write_bytes(b"".join(half.read_bytes() for half in halves))
    assert_exact(open_study(joined), list(range(COUNT)))


@pytest.mark.parametrize(("tag", "red", "blue"), [(1, 0.2126, 0.0722), (6, 0.299, 0.114)])
@pytest.mark.parametrize("full", [False, True])
def test_colour_matrix_and_range_are_honoured(tag, red, blue, full, tmp_path):
    colour = np.array([200, 70, 40])
    luma = colour @ (red, 1 - red - blue, blue)
    chroma = np.array([(colour[2] - luma) / (2 - 2 * blue), (colour[0] - luma) / (2 - 2 * red)])
    if not full:
        luma, chroma = 16 + luma * 219 / 255, chroma * 224 / 255
    planes = np.repeat(np.rint([luma] * 4 + list(128 + chroma)), 1024).astype(np.uint8)
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=30, width=64, height=64, options={"qp": "1"})
        stream.codec_context.colorspace, stream.codec_context.color_range = tag, 1 + full
        frame = av.VideoFrame.from_ndarray(planes.reshape(96, 64), format="yuv420p")
        container.mux(stream.encode(frame) + stream.encode())
    with open_study(tmp_path / "a.mp4").reader() as reader:
        assert np.abs(reader.read(0).pixels[32, 32] - colour).max() <= 3
