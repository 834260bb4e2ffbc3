"""Whatever FFmpeg decodes from start to end is shown frame for frame, and by any jump."""

import random
from contextlib import closing, suppress

import av
import numpy as np
import pytest

from core.study import open_study
from tests.studies import indices_in, make_video, numbered_picture

COUNT = 24
OPEN_GROUPS = {
    "libx264": {"x264-params": "keyint=7:bframes=3:b-adapt=0:scenecut=0:open-gop=1"},
    "libx265": {"x265-params": "keyint=8:log-level=none:pools=none", "preset": "ultrafast"},
    **{codec: {"g": "9", "bf": "2"} for codec in ("mpeg1video", "mpeg2video", "mpeg4")},
}
OPTIONS = {
    **OPEN_GROUPS,
    "libvpx": {"g": "9", "auto-alt-ref": "1", "cpu-used": "8"},
    "libvpx-vp9": {"g": "9", "auto-alt-ref": "1", "cpu-used": "8"},
}
MATRIX = [
    ("libx264", "yuv420p", "ts m2ts flv nut h264 asf mxf"),
    ("libx264", "yuv444p10le", "mp4"),
    ("libx265", "yuv420p", "mkv ts hevc"),
    ("mpeg1video", "yuv420p", "m1v avi"),
    ("mpeg2video", "yuv420p", "vob ts mkv mov m2v wtv"),
    ("mpeg4", "yuv420p", "mp4 mkv ts asf m4v 3gp"),
    ("libvpx", "yuv420p", "webm ogv"),
    ("libvpx-vp9", "yuv420p", "ivf"),
    ("wmv1", "yuv420p", "wmv"),
    ("msmpeg4", "yuv420p", "avi"),
    ("flv", "yuv420p", "flv swf"),
    ("rv20", "yuv420p", "rm"),
    ("ffv1", "yuv420p", "mkv"),
    ("rawvideo", "yuv420p", "y4m"),
    ("mjpeg", "yuvj422p", "mov mjpeg"),
    ("huffyuv", "yuv422p", "avi"),
    ("prores", "yuv422p10le", "mov"),
    ("png", "rgb24", "avi"),
]
PAINTING_OVER = [
    ("wmv2", "yuv420p", "wmv"),
    ("msvideo1", "rgb555le", "avi"),
    ("qtrle", "rgb24", "mov"),
    ("rpza", "rgb555le", "mov"),
    ("svq1", "yuv410p", "mov"),
    ("zmbv", "bgr0", "avi"),
    ("flashsv", "bgr24", "flv"),
]


def by_ffmpeg(path):
    pictures = []
    with av.open(path) as container:
        for packet in container.demux(video=0):
            with suppress(av.FFmpegError):
                pictures += [p.to_ndarray(format="rgb24", copy=True) for p in packet.decode()]
    return pictures


def assert_as_ffmpeg(path):
    expected, study = by_ffmpeg(path), open_study(path)
    count = len(expected)
    assert count and (study.frame_count, study.cut_short) == (count, False)
    with closing(study.sources[0].cursor()) as cursor:
        for index in [*range(count), *random.Random(0).sample(range(count), count)]:
            assert np.array_equal(cursor.read(index), expected[index]), index


def copied(source, path, packets=slice(None)):
    """Copies some of a video's packets into another file, as a cutting program does."""
    with av.open(source) as old, av.open(path, "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in [packet for packet in old.demux(video=0) if packet.size][packets]:
            packet.stream = stream
            new.mux(packet)
    return path


@pytest.mark.parametrize(
    ("codec", "pixel_format", "suffix"),
    [(codec, form, suffix) for codec, form, suffixes in MATRIX for suffix in suffixes.split()],
)
def test_codecs_in_containers(codec, pixel_format, suffix, tmp_path):
    settings = {"codec": codec, "pixel_format": pixel_format, "options": OPTIONS.get(codec)}
    assert_as_ffmpeg(make_video(tmp_path / f"a.{suffix}", COUNT, rate=25, **settings))


@pytest.mark.parametrize(("codec", "pixel_format", "suffix"), PAINTING_OVER)
def test_old_codecs_with_repeated_pictures(codec, pixel_format, suffix, tmp_path):
    pictures = [numbered_picture(index // 3) for index in range(COUNT)]
    path = make_video(tmp_path / f"a.{suffix}", pictures, codec=codec, pixel_format=pixel_format)
    assert_as_ffmpeg(path)


@pytest.mark.parametrize("suffix", ["ts", "mkv"])
@pytest.mark.parametrize("codec", ["libx264", "libx265", "mpeg2video"])
@pytest.mark.parametrize("early", [0, 2])
def test_a_video_cut_out_of_a_longer_one_has_only_the_frames_that_decode(
    codec, suffix, early, tmp_path
):
    whole = make_video(tmp_path / f"whole.{suffix}", 30, codec=codec, options=OPEN_GROUPS[codec])
    with av.open(whole) as container:
        keys = [at for at, packet in enumerate(container.demux()) if packet.is_keyframe]
    assert_as_ffmpeg(copied(whole, tmp_path / f"a.{suffix}", slice(keys[1] - early, None)))


@pytest.mark.parametrize(
    ("name", "suffix"),
    [
        *[("h264-field-pictures.mp4", suffix) for suffix in ("mp4", "mkv", "ts")],
        ("mpeg2-field-pictures.mpg", None),
        ("wmv2-repeated-frames.wmv", None),
        ("palette-8-bit.avi", None),
    ],
)
def test_what_no_encoder_here_writes(name, suffix, cases, tmp_path):
    assert_as_ffmpeg(copied(cases / name, tmp_path / f"a.{suffix}") if suffix else cases / name)


@pytest.mark.parametrize("suffix", ["avi", "nut"])
def test_a_palette_that_changes_is_right_after_any_jump(suffix, tmp_path):
    rng = np.random.default_rng(0)
    with av.open(tmp_path / f"a.{suffix}", "w") as container:
        stream = container.add_stream("rawvideo", rate=25, width=32, height=32, pix_fmt="pal8")
        for index in range(12):
            if index % 4 == 0:
                palette = rng.integers(0, 256, (256, 4), np.uint8)
            indices = rng.integers(0, 256, (32, 32), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray((indices, palette), "pal8")))
    assert_as_ffmpeg(tmp_path / f"a.{suffix}")


def test_pictures_that_change_size_keep_their_own(tmp_path):
    parts = [make_video(tmp_path / f"{size}.ts", 12, size=size) for size in (64, 96)]
    (tmp_path / "a.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    assert_as_ffmpeg(tmp_path / "a.ts")


@pytest.mark.parametrize("count", [7, 8, 9])
@pytest.mark.parametrize(("codec", "suffix"), [("mpeg4", "avi"), ("mpeg2video", "mpg")])
def test_a_last_group_of_leading_frames_alone(codec, suffix, count, tmp_path):
    path = make_video(tmp_path / f"a.{suffix}", count, codec=codec, options={"g": "6", "bf": "2"})
    assert indices_in(open_study(path), range(count)[::-1]) == list(range(count))[::-1]
