"""Files are told apart by their content, and folders by what lies in and below them."""

import shutil
import wave

import pytest
from PIL import Image

from core.errors import VillusError
from core.study import SeveralClips, find_studies, open_study
from tests.studies import indices_in, make_dicom, make_stills, make_video, numbered_picture


def save_numbered(folder, names):
    for index, name in enumerate(names):
        Image.fromarray(numbered_picture(index)).save(folder / name, "png")


@pytest.mark.parametrize("name", ["a", "a.dat", "a.jpg", "a.avi", "a.dcm"])
@pytest.mark.parametrize(
    ("make", "count"),
    [
        (lambda folder: make_video(folder / "a.ts", 3), 3),
        (lambda folder: make_dicom(folder / "a", 3), 3),
        (lambda folder: make_stills(folder, 1, suffix=".jpg") / "1.jpg", 1),
    ],
    ids=["video", "DICOM", "still"],
)
def test_a_file_is_read_by_its_content_whatever_its_name(make, count, name, tmp_path):
    path = make(tmp_path).rename(tmp_path / name)
    assert indices_in(open_study(path)) == indices_in(open_study(tmp_path)) == list(range(count))


@pytest.mark.parametrize("suffix", ["", ".img", ".dcm"])
def test_many_pictures_under_a_false_suffix_are_stills(suffix, tmp_path):
    save_numbered(tmp_path, [f"{index}{suffix}" for index in range(70)])
    assert indices_in(open_study(tmp_path)) == list(range(70))


def test_sound_copies_and_icons_are_no_part_of_a_study(tmp_path):
    make_stills(tmp_path, 3)
    shutil.copy(tmp_path / "1.png", tmp_path / "1.png.bak")
    Image.new("RGB", (8, 8)).save(tmp_path / "icon.gif")
    with wave.open(str(tmp_path / "dictation"), "w") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(100_000))
    assert indices_in(open_study(tmp_path)) == [0, 1, 2]


@pytest.mark.parametrize(
    "names",
    [
        ["0.05", "0.25", "0.5", "1", "1.125", "1.5", "10.0"],
        ["t=0,25s", "t=0,5s", "t=1s"],
        ["1.8", "1.9", "1.10", "1.11", "2.1"],
        ["1.2.840.9", "1.2.840.11", "1.2.840.101"],
    ],
    ids=["decimals", "commas", "part and frame", "UIDs"],
)
def test_numbers_in_names_go_by_their_value(names, tmp_path):
    save_numbered(tmp_path, [f"{name}.png" for name in names])
    assert indices_in(open_study(tmp_path)) == list(range(len(names)))


def test_sub_folders_are_a_study_each_unless_joined(tmp_path):
    parts = [
        make_stills(tmp_path / "part 2", 3),
        make_video(tmp_path / "part 3" / "STREAM" / "0.mts", 3, first=3),
        make_stills(tmp_path / "part 10", 3, first=6),
    ]
    with pytest.raises(SeveralClips, match="--join") as refusal:
        open_study(tmp_path)
    assert list(refusal.value.clips) == find_studies(tmp_path) == parts
    study = open_study(tmp_path, join=True)
    assert (indices_in(study), study.clip_starts) == (list(range(9)), (0, 3, 6))


def test_a_single_sub_folder_is_the_study_and_a_folders_own_files_come_first(tmp_path):
    make_stills(tmp_path / "export" / "frames", 3)
    assert indices_in(open_study(tmp_path)) == [0, 1, 2]
    make_stills(tmp_path, 2, first=7)
    assert indices_in(open_study(tmp_path, join=True)) == [7, 8]


def test_dicom_is_never_joined_with_other_pictures(tmp_path):
    make_dicom(tmp_path / "one" / "a.dcm", 3)
    video = make_video(tmp_path / "two" / "a.mp4", 3)
    assert find_studies(tmp_path) == [tmp_path / "one", video]
    with pytest.raises(VillusError, match="never joined"):
        open_study(tmp_path, join=True)
