import os

import numpy as np
import pytest

from core.errors import VillusError
from core.home import private_folder, study_folder
from core.pictures import exported_png
from core.study import open_study
from core.study.output_guard import Output, check_output_folder, check_outputs
from tests.studies import make_dicom, make_pages, make_stills, make_video

PICTURE = exported_png(np.zeros((8, 8, 3), np.uint8))


@pytest.mark.parametrize("kind", Output)
@pytest.mark.parametrize("name", ["other.mp4", "other", "other.csv"])
def test_no_output_replaces_a_video_whatever_it_is_called(tmp_path, name, kind):
    video = make_video(tmp_path / "made.mp4", 2).rename(tmp_path / name)
    with pytest.raises(VillusError, match="already exists"):
        check_outputs(video, kind=kind)


def test_an_input_is_known_by_any_of_its_names(tmp_path):
    manifest = tmp_path / "labels.csv"
    manifest.write_text("path,group,labels")
    os.link(manifest, tmp_path / "linked.csv")
    with pytest.raises(VillusError, match="one of the inputs"):
        check_outputs(tmp_path / "linked.csv", inputs=[manifest])


def test_two_outputs_cannot_share_a_name(tmp_path):
    with pytest.raises(VillusError, match="Two outputs"):
        check_outputs(tmp_path / "a.csv", None, tmp_path / "below" / ".." / "a.csv")


@pytest.mark.parametrize(
    ("name", "earlier", "kind"),
    [
        ("a.csv", b"frame\n1\n", Output.TEXT),
        ("a.pdf", b"%PDF-1.4\0", Output.PDF),
        ("a.villus", b"PK\3\4\0", Output.BACKUP),
        ("a.png", PICTURE, Output.PNG),
    ],
)
def test_an_output_replaces_only_an_earlier_one_of_its_kind(tmp_path, name, earlier, kind):
    (tmp_path / name).write_bytes(earlier)
    check_outputs(tmp_path / name, kind=kind)
    if kind is not Output.TEXT:
        with pytest.raises(VillusError, match="already exists"):
            check_outputs(tmp_path / name)


def test_no_picture_joins_or_replaces_the_stills_of_any_study(tmp_path):
    own, unopened, read = (make_stills(tmp_path / str(n), n) for n in (1, 4, 2))
    private_folder(study_folder(open_study(read).fingerprint))
    for folder in (own, unopened, read):
        for path in (folder / "new.png", next(folder.iterdir())):
            with pytest.raises(VillusError):
                check_outputs(path, kind=Output.PNG, inputs=[own])
        check_outputs(folder / "frames.csv", inputs=[own])


def test_no_export_folder_lies_below_a_study(tmp_path):
    stills = make_stills(tmp_path / "stills", 1)
    with pytest.raises(VillusError, match="would change the study"):
        check_output_folder(stills / "exports" / "pictures", inputs=[stills])


@pytest.mark.parametrize(
    ("make", "name"), [(make_video, "a.mp4"), (make_dicom, "a.dcm"), (make_pages, "a.tif")]
)
def test_pictures_may_be_written_beside_a_study_of_one_file(make, name, tmp_path):
    study = make(tmp_path / name, 2)
    private_folder(study_folder(open_study(study).fingerprint))
    for number in range(5):
        check_outputs(tmp_path / f"{number}.png", kind=Output.PNG, inputs=[study])
        (tmp_path / f"{number}.png").write_bytes(PICTURE)


def test_a_picture_may_join_other_programs_snapshots_of_a_video(tmp_path):
    video = make_video(make_stills(tmp_path, 3) / "study.mp4")
    check_outputs(tmp_path / "new.png", kind=Output.PNG, inputs=[video])


def test_the_folders_below_an_output_are_not_searched(tmp_path):
    make_stills(tmp_path, 1)
    for number in range(2):
        make_dicom(tmp_path / "below" / f"{number}.dcm", first=number)
    private_folder(study_folder(open_study(tmp_path).fingerprint))
    check_outputs(tmp_path / "new.png", kind=Output.PNG)


def test_nothing_is_written_among_the_records():
    with pytest.raises(VillusError, match="own records"):
        check_outputs(study_folder("abc") / "card.json")
    with pytest.raises(VillusError, match="own records"):
        check_output_folder(study_folder("abc"))
