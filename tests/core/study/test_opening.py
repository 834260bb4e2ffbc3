import shutil
import struct

import numpy as np
import pytest
from PIL import Image

from core.errors import VillusError
from core.study import SeveralClips, errors, find_studies, open_study
from tests.studies import indices_in, make_dicom, make_stills, make_video, numbered_picture


def test_stills_come_in_natural_order_whatever_their_case_and_strays_are_ignored(tmp_path):
    names = ["img999.JPG", "IMG1004.png", "img10003.Tiff", "img10004.bmp", "img10005.jpeg"]
    for index, name in enumerate(names):
        Image.fromarray(numbered_picture(index, 64 + 16 * index)).save(tmp_path / name)
    for stray in ("Thumbs.db", "notes.txt", "._img999.JPG", "preview.avi"):
        (tmp_path / stray).write_bytes(b"stray")
    (tmp_path / "folder.png").mkdir()

    study = open_study(tmp_path)

    assert indices_in(study) == [0, 1, 2, 3, 4]
    assert [study.file_name(index) for index in range(5)] == names
    assert study.is_stills


def test_a_folder_of_videos_is_one_study_only_when_the_user_says_so(tmp_path):
    clips = [
        make_video(tmp_path / name, 4, first=4 * place, size=64 + 16 * place)
        for place, name in enumerate(["clip.MP4", "clip 2.avi", "clip 10.mkv"])
    ]
    Image.new("RGB", (8, 8)).save(tmp_path / "cover.png")
    with pytest.raises(SeveralClips, match="--join") as refusal:
        open_study(tmp_path)
    assert list(refusal.value.clips) == find_studies(tmp_path) == clips

    study = open_study(tmp_path, join=True)

    assert find_studies(tmp_path, join=True) == [tmp_path]
    assert indices_in(study) == list(range(12))
    assert (study.clip_starts, study.file_name(4)) == ((0, 4, 8), "clip 2.avi")
    assert study.key_frame_before(7) == 4


def test_any_name_will_do_and_nothing_is_written_beside_a_study(tmp_path):
    folder = tmp_path / "Пациент 山田 é%d"
    paths = [make_video(folder / "a b%03d.mp4", 3), make_stills(folder / "مريض", 3)]
    before = sorted((path, path.stat().st_mtime_ns) for path in folder.rglob("*"))
    assert [indices_in(open_study(path)) for path in paths] == [[0, 1, 2]] * 2
    assert sorted((path, path.stat().st_mtime_ns) for path in folder.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("gone.mp4", None, "does not exist"),
        ("empty.mp4", b"", "is empty"),
        ("study.gvi", bytes(range(256)) * 20, "export video from the vendor's program"),
        ("notes.txt", b"not a study\n" * 500, "not a video"),
        ("text.png", b"not a picture", "not a video"),
        ("text.dcm", b"not DICOM", "not a video"),
    ],
)
def test_what_is_no_study_gets_one_clear_line(name, content, words, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(VillusError, match=words) as refusal:
        open_study(tmp_path / name)
    assert name in str(refusal.value) and "\n" not in str(refusal.value)


def test_a_vendors_folder_gets_the_advice_to_export(tmp_path):
    (tmp_path / "study.gvi").write_bytes(b"closed")
    with pytest.raises(VillusError, match="export video from the vendor's program"):
        open_study(tmp_path)


def test_a_playlist_under_a_videos_name_opens_no_other_file(tmp_path):
    make_video(tmp_path / "other.mp4", 3)
    (tmp_path / "a.avi").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(VillusError, match="not a video"):
        open_study(tmp_path / "a.avi")


def test_frames_that_are_too_large_are_refused(tmp_path):
    wide = [np.zeros((16, 4112, 3), np.uint8)]
    huge = make_stills(tmp_path / "huge", 1, suffix=".bmp") / "1.bmp"
    data = bytearray(huge.read_bytes())
    struct.pack_into("<2i", data, 18, 60_000, 60_000)
    huge.write_bytes(data)
    for path in (make_video(tmp_path / "a.mp4", wide), make_stills(tmp_path / "s", wide), huge):
        with pytest.raises(VillusError, match="4,096 pixels"):
            open_study(path)


def test_too_many_frames_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(errors, "MOST_FRAMES", 5)
    for name in ("1.mp4", "2.mp4"):
        make_video(tmp_path / "clips" / name, 3)
    videos = [make_video(tmp_path / name, 6) for name in ("a.mp4", "a.mkv")]
    for path in (*videos, tmp_path / "clips", make_stills(tmp_path / "stills", 6)):
        with pytest.raises(VillusError, match="more than 5 frames"):
            open_study(path, join=True)


@pytest.mark.parametrize(
    "make",
    [
        lambda path, frames: make_video(
            path / "a.avi", frames, codec="rawvideo", pixel_format="bgr24"
        ),
        lambda path, frames: make_stills(path / "a", frames, suffix=".bmp"),
        lambda path, frames: make_dicom(path / "a.dcm", frames, SOPInstanceUID="1.2"),
    ],
)
def test_a_study_is_known_by_its_content_not_its_name_or_opening(make, tmp_path):
    pictures = [numbered_picture(index) for index in range(20)]
    path = make(tmp_path / "one", pictures)
    pictures[12] = numbered_picture(99)
    fingerprint = open_study(path).fingerprint
    assert open_study(make(tmp_path / "two", pictures)).fingerprint != fingerprint
    assert open_study(shutil.move(path, tmp_path / "renamed")).fingerprint == fingerprint


def test_a_folder_keeps_its_parts_when_more_are_added(tmp_path):
    earlier = open_study(make_stills(tmp_path, 3))
    later = open_study(make_stills(tmp_path, 2, first=3))
    assert later.parts[:3] == earlier.parts
    assert later.fingerprint != earlier.fingerprint


@pytest.mark.parametrize("name", ["a.avi", "a.mp4", "a.mkv"])
def test_a_video_whose_tags_are_not_utf_8_opens(name, tmp_path):
    def tag(stream):
        stream.metadata["title"] = stream.container.metadata["comment"] = "M?ller"

    path = make_video(tmp_path / name, 3, prepare=tag)
    assert b"M?ller" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"M?ller", "Müller".encode("cp1252")))
    assert indices_in(open_study(path)) == [0, 1, 2]
