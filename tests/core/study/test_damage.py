"""A damaged frame keeps its number, and no wrong picture is passed off as sound."""

import random
import shutil

import av
import numpy as np
import pytest

from core.study import StudyUnavailable, open_study
from tests.studies import (
    damage_packet,
    indices_in,
    make_dicom,
    make_stills,
    make_video,
    numbered_picture,
    packet_spans,
)

COUNT = 60
PLAIN = {"x264-params": "keyint=20:bframes=0:scenecut=0"}
REORDERED = "keyint=19:bframes=3:b-adapt=0:scenecut=0"


def unreadable_in(path):
    """Also checks that every other frame is itself, and that jumps agree with reading through."""
    study = open_study(path)
    found = indices_in(study)
    assert all(carried in (index, None) for index, carried in enumerate(found))
    order = random.Random(1).sample(range(len(found)), len(found))
    assert indices_in(study, order) == [found[index] for index in order]
    return [index for index, carried in enumerate(found) if carried is None]


def grainy(count):
    rng = np.random.default_rng(0)
    for index in range(count):
        yield (numbered_picture(index, 96) * rng.uniform(0.8, 1, (96, 96, 1))).astype(np.uint8)


@pytest.mark.parametrize("name", ["a.mp4", "a.avi"])
@pytest.mark.parametrize(("bad", "next_key"), [(1, 20), (20, 40), (27, 40), (39, 40), (55, 60)])
def test_one_bad_packet_spoils_everything_up_to_the_next_key_frame(name, bad, next_key, tmp_path):
    path = damage_packet(make_video(tmp_path / name, COUNT, options=PLAIN), bad)
    assert unreadable_in(path) == list(range(bad, next_key))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_bad_first_packet_is_not_taken_for_a_cut(name, tmp_path):
    path = make_video(tmp_path / name, COUNT, options=PLAIN)
    with av.open(path) as container:
        first = bytes(next(container.demux()))
    path.write_bytes(path.read_bytes().replace(first, b"\xff" * len(first)))
    assert unreadable_in(path) == list(range(20))


@pytest.mark.parametrize("bad", [5, 16, 17, 18, 19, 20, 21, 22])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("closed.mp4", {"options": {"x264-params": REORDERED}}),
        ("open.mp4", {"options": {"x264-params": REORDERED + ":open-gop=1"}}),
        ("open.avi", {"codec": "mpeg4", "options": {"g": "18", "bf": "2"}}),
    ],
)
def test_damage_among_reordered_frames_moves_no_number(name, settings, bad, tmp_path):
    path = damage_packet(make_video(tmp_path / name, COUNT, **settings), bad)
    unreadable = unreadable_in(path)
    assert unreadable
    assert bad - 7 <= unreadable[0] and unreadable[-1] < 40


@pytest.mark.parametrize(
    ("settings", "lost"),
    [
        ({"codec": "mjpeg", "pixel_format": "yuvj420p"}, [27]),
        ({"options": PLAIN}, list(range(27, 40))),
    ],
)
def test_damage_that_a_decoder_would_paint_over_is_reported(settings, lost, tmp_path):
    path = make_video(tmp_path / "a.avi", grainy(COUNT), **settings)
    start, size = packet_spans(path)[27]
    data = bytearray(path.read_bytes())
    data[start + size * 2 // 3 : start + size] = bytes([0xFF, 0xD9] + [0] * size)[
        : size - size * 2 // 3
    ]
    path.write_bytes(data)
    assert unreadable_in(path) == lost


@pytest.mark.parametrize("bad", [20, 27])
def test_a_chunk_that_the_demuxer_passes_over_keeps_its_number(bad, tmp_path):
    path = make_video(tmp_path / "a.avi", COUNT, options=PLAIN)
    start, size = packet_spans(path)[bad]
    data = bytearray(path.read_bytes())
    data[start - 8 : start + size] = bytes(size + 8)
    path.write_bytes(data)
    assert unreadable_in(path) == list(range(bad, 40))


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("a.mkv", {"options": PLAIN, "container_options": {"cluster_time_limit": "300"}}),
        ("b.mkv", {"container_options": {"cluster_time_limit": "300"}}),
        ("a.wmv", {"codec": "wmv2", "options": {"g": "10", "b": "2M"}}),
        ("a.mpg", {"codec": "mpeg2video", "options": {"g": "10", "b": "2M"}}),
    ],
)
def test_frames_lost_from_a_file_without_an_index_keep_their_numbers(name, settings, tmp_path):
    path = make_video(tmp_path / name, grainy(120), **settings)
    data = bytearray(path.read_bytes())
    middle, length = len(data) // 2, len(data) // 15
    data[middle : middle + length] = bytes(length)
    path.write_bytes(data)
    assert open_study(path).frame_count == 120
    assert 0 < len(unreadable_in(path)) < 45


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", "libx264"), ("a.wmv", "wmv2"), ("a.mpg", "mpeg2video")]
)
@pytest.mark.parametrize("count", [30, 100])
def test_a_pause_is_no_loss(name, codec, count, tmp_path):
    times = [index + 5 * (index > 20) for index in range(count)]
    path = make_video(tmp_path / name, grainy(count), codec=codec, times=times)
    assert indices_in(open_study(path)) == list(range(count))


def test_a_video_that_starts_between_key_frames_has_unreadable_first_frames(tmp_path):
    whole = make_video(tmp_path / "whole.avi", COUNT, codec="mpeg4")
    with av.open(whole) as source, av.open(tmp_path / "a.avi", "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for packet in list(source.demux())[4:-1]:
            packet.stream = stream
            copy.mux(packet)
    assert indices_in(open_study(tmp_path / "a.avi")) == [None] * 6 + list(range(10, COUNT))


@pytest.mark.parametrize(
    "make",
    [
        lambda f, n: make_video(f / "a.mp4", n, container_options={"movflags": "faststart"}),
        lambda f, n: make_video(f / "a.avi", n, codec="mpeg4"),
        lambda f, n: make_video(f / "a.mkv", n),
        lambda f, n: make_video(f / "a.wmv", n, codec="wmv2"),
        lambda f, n: make_dicom(f / "raw.dcm", n),
        lambda f, n: make_dicom(f / "jpeg.dcm", n, encoding="jpeg"),
        lambda f, n: make_dicom(f / "mpeg.dcm", n, encoding="mpeg2"),
    ],
)
def test_a_file_cut_short_gives_what_it_has_and_says_so(make, tmp_path):
    path = make(tmp_path, grainy(COUNT))
    assert not open_study(path).cut_short
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    study = open_study(path)
    assert study.cut_short
    assert abs(study.frame_count + study.missing_frames - COUNT) <= 1
    found = [index for index in indices_in(study) if index is not None]
    assert found == list(range(len(found))) and 15 < len(found) < COUNT


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif"])
def test_a_damaged_still_keeps_its_number(suffix, tmp_path):
    folder = make_stills(tmp_path, 5, suffix=suffix)
    half = (folder / f"2{suffix}").read_bytes()
    (folder / f"2{suffix}").write_bytes(half[: len(half) * 2 // 3])
    (folder / f"4{suffix}").write_bytes(b"")
    assert unreadable_in(folder) == [1, 3]


STUDIES = {
    "video": lambda drive: make_video(drive / "a.mp4", 30),
    "stills": lambda drive: make_stills(drive, 30),
    "multi-frame": lambda drive: make_dicom(drive / "a.dcm", 30),
    "wrapped video": lambda drive: make_dicom(drive / "a.dcm", 30, encoding="h264"),
}


@pytest.mark.parametrize("kind", STUDIES)
def test_a_drive_that_vanishes_is_no_damage_and_reading_goes_on_once_it_is_back(kind, tmp_path):
    drive = tmp_path / "drive"
    with open_study(STUDIES[kind](drive)).reader() as reader:
        drive.rename(tmp_path / "away")
        with pytest.raises(StudyUnavailable, match="drive is connected"):
            reader.read(25)
        (tmp_path / "away").rename(drive)
        assert reader.read(25).pixels is not None


def test_a_file_that_stops_giving_bytes_in_mid_read_is_no_damage(tmp_path):
    path = make_video(tmp_path / "a.avi", 200, codec="rawvideo", pixel_format="bgr24")
    whole = path.read_bytes()
    with open_study(path).reader() as reader:
        reader.read(0)
        path.write_bytes(b"")
        with pytest.raises(StudyUnavailable):
            for frame in reader.frames(1):
                assert frame.pixels is not None
        path.write_bytes(whole)
        assert all(frame.pixels is not None for frame in reader.frames())


def test_another_file_put_in_its_place_is_never_shown_as_the_study(tmp_path):
    raw = {"codec": "rawvideo", "pixel_format": "bgr24"}
    study = open_study(make_video(tmp_path / "a.avi", 5, **raw))
    shutil.move(make_video(tmp_path / "other.avi", 5, first=100, **raw), tmp_path / "a.avi")
    with pytest.raises(StudyUnavailable, match="changed"):
        indices_in(study)
