"""What units really have, from the file to the table: two cameras, screens and a burnt-in clock."""

import csv

import numpy as np
import pytest
from PIL import Image

from app.cli import main
from core.study import open_study
from core.study.time import format_time
from tests.exports import GREEN, paired, picture, pillcam, scaled, window
from tests.studies import make_stills, make_streams, make_video

COUNT = 24
SIDE = 224
QUICK = {"crf": "18", "preset": "ultrafast", "g": "6"}
START = 4000


def table_of(path, *options):
    table = path.parent / "frames.csv"
    assert main(["analyze", str(path), "--csv", str(table), *options]) == 0
    with table.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def flagged(rows, camera="1"):
    return sum(row["flagged"] == "1" for row in rows if row["camera"] == camera)


def real_run(capsule, label):
    """Frames that follow one another in a recording, and all have one label."""
    with (capsule / "frames.csv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["labels"] == label and row["frame"]]
    first = next(
        row
        for row, last in zip(rows, rows[COUNT:], strict=False)
        if row["sequence"] == last["sequence"]
    )
    start = int(first["frame"]) - 1
    with open_study(capsule / first["path"]).reader() as reader:
        return [frame.pixels for frame in reader.frames(start, start + COUNT)]


@pytest.fixture(scope="module")
def bleeding(capsule):
    return real_run(capsule, "bleeding")


@pytest.fixture(scope="module")
def normal(capsule):
    return real_run(capsule, "normal")


@pytest.fixture(scope="module")
def flagged_alone(bleeding, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VILLUS_HOME", str(folder / "home"))
        count = flagged(table_of(make_video(folder / "a.mp4", bleeding, options=QUICK)))
    assert count > COUNT / 2
    return pytest.approx(count, rel=0.1)


@pytest.mark.parametrize("export", ["side by side", "two streams"])
def test_a_bleed_is_flagged_on_its_own_camera(export, bleeding, normal, flagged_alone, tmp_path):
    path, png = tmp_path / "a.mkv", tmp_path / "a.png"
    if export == "two streams":
        make_streams(path, *({"frames": own, "size": SIDE} for own in (normal, bleeding)))
    else:
        make_video(path, map(paired, normal, bleeding, strict=True), options=QUICK)
    rows = table_of(path)
    assert [(int(row["frame"]), int(row["camera"])) for row in rows] == [
        (number, camera) for number in range(1, COUNT + 1) for camera in (1, 2)
    ]
    assert flagged(rows, "2") == flagged_alone
    assert flagged(rows, "1") < COUNT / 4
    assert main(["frame", str(path), "5", "--camera", "2", "-o", str(png)]) == 0
    assert np.abs(np.array(Image.open(png), int) - bleeding[4]).mean() < 5


def test_a_bleed_is_flagged_in_a_screen_recording(bleeding, flagged_alone, tmp_path):
    thrice = (view for view in bleeding for _ in range(3))
    screens = (
        window([view], [(301, 50, 525, 274)], step, shape=(360, 640))
        for step, view in enumerate(thrice)
    )
    assert flagged(table_of(make_video(tmp_path / "a.mp4", screens, options=QUICK))) / 3 == (
        flagged_alone
    )


@pytest.mark.parametrize("options", [(), ("--stills",)])
def test_only_a_study_drops_a_clock_that_goes_back(options, tmp_path):
    times = [START + at for at in range(12)]
    times[6] = 17
    stills = (scaled(pillcam(picture(), format_time(time), ink=GREEN), 256) for time in times)
    rows = table_of(make_stills(tmp_path / "stills", stills, suffix=".jpg"), *options)
    expected = [str(time) for time in times]
    if not options:
        expected[5:7] = ["", ""]
    assert [row["clock_s"] for row in rows] == expected
