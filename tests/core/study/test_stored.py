"""Reviews are found by these digests, so a change to how they are made would orphan every one."""

from PIL import Image

from core.study import open_study
from core.study.stored import digest_of_pieces, file_digest
from tests.studies import make_dicom, make_video


def test_a_files_digest_is_what_it_has_always_been(tmp_path):
    (tmp_path / "small").write_bytes(bytes(range(251)))
    (tmp_path / "large").write_bytes(bytes(range(251)) * 40_000)
    assert file_digest(tmp_path / "small") == "356d6e3a338a20f00e4c0b192937d05c"
    assert file_digest(tmp_path / "large") == "bdc64e20bf074cd49eed6fd7b359f5e8"


def test_a_folders_fingerprint_is_what_it_has_always_been(tmp_path):
    for index in range(300):
        Image.new("RGB", (4, 4), (index % 256, index // 256, 0)).save(tmp_path / f"{index}.bmp")
    assert open_study(tmp_path).fingerprint == "725c54ecb77c084e7dd3b57c169ef697"


def test_a_clips_fingerprint_comes_from_its_files_digest_alone(tmp_path):
    for path in (make_video(tmp_path / "a.mp4", 3), make_dicom(tmp_path / "a.dcm", 3)):
        assert open_study(path).fingerprint == digest_of_pieces([file_digest(path).encode()])
