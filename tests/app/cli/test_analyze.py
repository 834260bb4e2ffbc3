import csv
from dataclasses import replace

import numpy as np
import pytest

from core.methods import load_method
from core.records import open_record
from core.study import ClockReading, Timing, open_study
from tests.methods import ThresholdMethod
from tests.studies import damage_packet, make_dicom, make_stills, make_video, numbered_picture

SCORES = "hookworm large_worm bleeding polyp lesion bile bubbles extraneous normal"
KINDS = "angioectasia erosion erythema ulcer lymphangiectasia foreign_body"


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def by_brightness(monkeypatch):
    monkeypatch.setattr("core.methods.choice.load_method", lambda *_: ThresholdMethod())


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_csv_has_one_row_a_frame_in_the_documented_columns(villus, tmp_path, method):
    folder = make_stills(tmp_path / "estudio ñ", [numbered_picture(0), np.zeros((64, 64, 3), "u1")])
    (folder / "3.png").write_bytes(b"not a picture")
    ran = villus("analyze", folder, "--method", method, "--fps", 4, "--csv", tmp_path / "a.csv")
    assert (ran.status, ran.err) == (3, "villus: estudio ñ: 1 of 3 frames could not be read.\n")
    good, black, bad = rows = table(tmp_path / "a.csv")
    assert (
        " ".join(good) == f"frame file time_s status {SCORES} {KINDS} labels flagged camera clock_s"
    )
    assert [[row[name] for name in ("frame", "file", "time_s", "status")] for row in rows] == [
        ["1", "1.png", "0.0", "ok"],
        ["2", "2.png", "0.25", "ok"],
        ["3", "3.png", "0.5", "unreadable"],
    ]
    assert all(0 <= float(row[name]) <= 1 for row in (good, black) for name in ("hookworm", "bile"))
    assert (black["labels"], black["flagged"]) == ("not_assessable", "0")
    assert {bad[name] for name in f"{SCORES} {KINDS} labels".split()} == {""}
    assert load_method(method).version in ran.out


@pytest.mark.usefixtures("by_brightness")
class TestWithAKnownMethod:
    def test_a_videos_own_rate_is_never_taken_for_study_time(self, villus, tmp_path):
        video, output = make_video(tmp_path / "a.mp4", 3), tmp_path / "a.csv"
        assert villus("analyze", video, "--csv", output).status == 0
        assert [row["time_s"] for row in table(output)] == ["", "", ""]
        villus("analyze", video, "--fps", 2)
        villus("analyze", video, "--csv", output)
        assert [row["time_s"] for row in table(output)] == ["0.0", "0.5", "1.0"]

    def test_a_rate_does_not_replace_the_readers_clock_readings(self, villus, tmp_path):
        study = open_study(make_video(tmp_path / "a.mp4", 3))
        timing = Timing((ClockReading(0, 60), ClockReading(2, 64)))
        with open_record(study) as record:
            record.edit(lambda review, timing=timing: replace(review, timing=timing))
        assert "this run only" in villus("analyze", study.path, "--fps", 2).err
        villus("analyze", study.path, "--csv", tmp_path / "a.csv")
        assert [row["time_s"] for row in table(tmp_path / "a.csv")] == ["0.0", "2.0", "4.0"]

    def test_a_folder_of_videos_is_one_study_only_when_joined(self, villus, tmp_path):
        for number in (1, 2):
            make_video(tmp_path / "clips" / f"{number}.mp4", 2, first=number)
        words = "analyze", tmp_path / "clips", "--csv", tmp_path / "a.csv"
        assert villus(*words).status == 2
        assert villus(*words, "--join").status == 0
        assert [row["file"] for row in table(tmp_path / "a.csv")] == ["1.mp4"] * 2 + ["2.mp4"] * 2

    def test_an_archive_goes_on_past_a_bad_study_and_is_ranked(self, villus, tmp_path):
        archive = tmp_path / "archive"
        damage_packet(make_video(archive / "a.mp4", 20), 10)
        (archive / "b.mp4").write_bytes(b"not a video")
        bright = np.full((64, 64, 3), (240, 170, 130), "u1")
        make_video(archive / "c.mp4", [bright, numbered_picture(0), bright])
        ran = villus("analyze", archive, tmp_path / "gone", "--summary", tmp_path / "s.csv")
        assert (ran.status, len(ran.err.splitlines())) == (1, 3)
        rows = table(tmp_path / "s.csv")
        assert [(row["rank"], row["status"], row["lesion"], row["model"]) for row in rows] == [
            ("1", "ok", "2", "test"),
            ("2", "damaged", "0", "test"),
            ("", "failed", "", "test"),
            ("", "failed", "", "test"),
        ]
        assert ran.out.rindex("c.mp4") < ran.out.rindex("a.mp4")

    def test_a_stray_file_hides_no_study_in_an_archives_sub_folders(self, villus, tmp_path):
        archive = tmp_path / "archive"
        studies = [
            make_video(archive / "loose.mp4", 3),
            make_video(archive / "one" / "first" / "a.mp4", 3, first=3),
            make_stills(archive / "one" / "first" / "later", 101),
            make_dicom(archive / "two" / "b.dcm", 3).parent,
        ]
        make_stills(archive / "one", 1)  # a logo
        make_stills(archive / "snapshots", 3)
        ran = villus("analyze", archive, studies[0], "--summary", tmp_path / "summary.csv")
        listed = sorted(row["study"] for row in table(tmp_path / "summary.csv"))
        assert (ran.status, listed) == (0, sorted(map(str, studies)))

    def test_the_summary_gives_every_studys_whole_path(self, villus, tmp_path, monkeypatch):
        good, bad = make_video(tmp_path / "archive" / "a.mp4", 3), tmp_path / "archive" / "b.mp4"
        bad.write_bytes(b"not a video")
        monkeypatch.chdir(tmp_path)
        villus("analyze", "archive", "--summary", "s.csv")
        assert [row["study"] for row in table(tmp_path / "s.csv")] == [str(good), str(bad)]

    def test_the_events_are_written_by_rank_and_a_study_with_none_gets_the_header(
        self, villus, tmp_path
    ):
        dim, bright, brighter = (
            np.full((64, 64, 3), (230, level, 60), "u1") for level in (40, 120, 200)
        )
        stills = make_stills(tmp_path / "a", [dim, bright, dim, brighter, brighter - 9, dim])
        assert villus("analyze", stills, "--fps", 2, "--events", tmp_path / "a.csv").status == 0
        first, second = table(tmp_path / "a.csv")
        assert float(first.pop("confidence")) == pytest.approx(490 / 765)
        assert list(first.values()) == ["1", "lesion", "", "4", "4-5", "1", "1.5"]
        assert (second["rank"], second["frames"]) == ("2", "2")
        villus("analyze", make_stills(tmp_path / "b", [dim]), "--events", tmp_path / "b.csv")
        header = "rank,label,kind,best_frame,frames,camera,time_s,confidence"
        assert (tmp_path / "b.csv").read_text().split() == [header]

    def test_one_long_grave_event_outranks_many_faint_ones(self, villus, tmp_path):
        dim, faint, plain = (
            np.full((64, 64, 3), (230, level, 90), "u1") for level in (30, 90, 220)
        )
        make_video(tmp_path / "archive" / "many.mp4", [dim, faint] * 10)
        make_video(tmp_path / "archive" / "one.mp4", [plain - 8, plain] * 10)
        villus("analyze", tmp_path / "archive", "--summary", tmp_path / "s.csv")
        assert [row["events"] for row in table(tmp_path / "s.csv")] == ["1", "10"]

    def test_the_csv_is_never_written_over_the_study(self, villus, tmp_path):
        video = make_video(tmp_path / "a.mp4", 3)
        before = video.read_bytes()
        assert villus("analyze", video, "--csv", video).status == 1
        assert video.read_bytes() == before
