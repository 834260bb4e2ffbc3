import hashlib
import json
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from app.cli.studies import finish_analysis
from core.methods.choice import chosen
from core.pictures import decode_png
from core.records import open_record
from core.report import Case
from core.study import find_studies, open_study
from resources import MODELS
from tests.exports import paired, picture
from tests.reports import READ, SIGNER, blank_pdf, finding, pages_of, signed
from tests.studies import damage_packet, index_in, make_stills, make_video


@pytest.fixture
def video(tmp_path):
    return make_video(tmp_path / "study.mp4", 12)


@pytest.fixture
def reviewed(video):
    with open_record(open_study(video)) as record:
        record.edit(lambda review: replace(review, patient=READ.patient, findings=(finding(5),)))
    return video


def test_a_report_is_written_with_no_display_analysing_first(video, tmp_path):
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    command = [sys.executable, "-m", "app", "report", video, "-o", tmp_path / "report.pdf"]
    ran = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "") and "report.pdf" in ran.stdout
    text = " ".join(pages_of((tmp_path / "report.pdf").read_bytes()))
    assert "Machine pre-read" in text and "0 not analysed" in text


def test_every_export_is_written_while_a_window_has_the_study_open(
    villus, reviewed, tmp_path, qapp
):
    kinds = ("json", "csv", "pictures", "clips", "dicom")
    options = [word for kind in kinds for word in (f"--{kind}", tmp_path / kind)]
    with open_record(open_study(reviewed)):
        assert villus("export", reviewed, *options).status == 0
    assert json.loads((tmp_path / "json").read_bytes())["findings"][0]["type"] == "Ulcer"
    assert len((tmp_path / "csv").read_bytes().splitlines()) == 2
    assert [len(list((tmp_path / kind).iterdir())) for kind in kinds[2:]] == [1, 1, 2]
    assert find_studies(tmp_path) == [reviewed]


def test_both_commands_can_be_anonymous(villus, reviewed, tmp_path):
    page, data = tmp_path / "report.html", tmp_path / "review.json"
    for options, named in (((), True), (("--anonymous",), False)):
        assert villus("report", reviewed, "-o", page, *options).status == 0
        assert villus("export", reviewed, "--json", data, *options).status == 0
        assert [b"H-204817" in file.read_bytes() for file in (page, data)] == [named, named]


def test_a_damaged_study_gets_its_report_and_status_3(villus, video, tmp_path):
    ran = villus("report", damage_packet(video, 4), "-o", tmp_path / "report.html")
    assert ran.status == 3
    assert "could not be read" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_damaged_study_still_gets_status_3_once_it_is_signed(villus, video, tmp_path):
    study = open_study(damage_packet(video, 4))
    with open_record(study, SIGNER) as record:
        signed(Case(study, record, record.review, *finish_analysis(study, None, None)), blank_pdf)
    ran = villus("report", record.id, "-o", tmp_path / "report.html")
    assert ran.status == 3 and "could not be read" in ran.err


@pytest.mark.parametrize(
    "words",
    [
        ("report", "-o", "report.doc"),
        ("export",),
        ("export", "--pacs", "no-title"),
        ("export", "--json", "out", "--pictures", "out"),
    ],
)
def test_wrong_usage_is_status_2(villus, video, words):
    assert villus(words[0], video, *words[1:]).status == 2


def test_pictures_are_not_written_among_a_studys_stills(villus, tmp_path):
    folder = make_stills(tmp_path / "stills", 2)
    ran = villus("export", folder, "--json", tmp_path / "review.json", "--pictures", folder)
    assert ran.status == 1 and "would change the study" in ran.err
    assert not (tmp_path / "review.json").exists()


def test_a_pacs_that_does_not_answer_is_status_1(villus, reviewed, qapp):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        ran = villus("export", reviewed, "--pacs", "ARCHIVE@{}:{}".format(*ours.getsockname()))
    assert ran.status == 1 and ran.err.count("\n") == 1 and "Nothing answers" in ran.err


def test_a_frame_is_not_written_among_a_studys_stills(villus, tmp_path):
    folder = make_stills(tmp_path / "stills", 2)
    ran = villus("frame", folder, 1, "-o", folder / "new.png")
    assert ran.status == 1 and not (folder / "new.png").exists()


@pytest.mark.parametrize("option", ["--summary", "--csv"])
def test_a_table_replaces_neither_the_study_nor_another(villus, video, tmp_path, option):
    for study in (video, make_video(tmp_path / "other.mp4", 3)):
        before = study.read_bytes()
        assert villus("analyze", video, option, study).status == 1
        assert study.read_bytes() == before


def test_an_export_folder_holds_one_version_of_one_study(villus, reviewed, tmp_path, qapp):
    out = tmp_path / "out"
    options = ("--pictures", out, "--clips", out, "--dicom", out)
    assert villus("export", reviewed, *options).status == 0
    (out / "notes.txt").write_text("The user's own")
    first = sorted(out.iterdir())
    other = make_video(tmp_path / "other.mp4", 3)
    for refused in ((other, *options), (reviewed, *options, "--anonymous")):
        assert "Choose a new folder" in villus("export", *refused).err
    with open_record(open_study(reviewed)) as record:
        record.edit(lambda review: replace(review, findings=(finding(7),)))
    assert "another version" in villus("export", reviewed, "--pictures", out).err
    assert sorted(out.iterdir()) == first
    assert villus("export", reviewed, *options).status == 0
    assert set(out.iterdir()) & set(first) == {out / "notes.txt"}
    assert len(list(out.iterdir())) == len(first)


@pytest.fixture
def signed_id(reviewed, qapp):
    with open_record(open_study(reviewed), SIGNER) as record:
        signed(Case(record.study, record, record.review))
    return record.id


def everything(villus, study, folder):
    options = [
        word
        for kind in ("json", "csv", "pictures", "dicom")
        for word in (f"--{kind}", folder / kind)
    ]
    assert villus("export", study, *options).status == 0
    for name in ("report.pdf", "report.html"):
        assert villus("report", study, "-o", folder / name).status == 0
    return {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_signed_version_is_the_same_without_the_study(villus, reviewed, signed_id, tmp_path):
    before = everything(villus, reviewed, tmp_path / "before")
    reviewed.unlink()
    assert len(before) == 7
    assert everything(villus, signed_id, tmp_path / "by id") == before
    assert everything(villus, reviewed, tmp_path / "by its old path") == before
    assert "not there" in villus("export", signed_id, "--clips", tmp_path / "clips").err


def test_a_draft_needs_no_study_either(villus, reviewed, tmp_path, qapp):
    with open_record(open_study(reviewed)) as record:
        list(record.keep_pictures())
    make_video(reviewed, 3)  # Another patient's study now has its path.
    files = everything(villus, record.id, tmp_path / "out")
    assert index_in(decode_png(files["finding-001-frame-000006.png"])) == 5


def test_without_the_study_a_draft_still_shows_each_camera_by_itself(villus, tmp_path):
    pairs = (paired(picture(seed=seed), picture(seed=9 + seed)) for seed in range(6))
    video = make_video(tmp_path / "two.mp4", pairs)
    with open_record(open_study(video)) as record:
        record.edit(lambda review: review.with_finding(finding(3, camera=1)))
        list(record.keep_pictures())
    name = "finding-001-frame-000004-camera-2.png"
    villus("export", video, "--pictures", tmp_path / "before")
    video.unlink()
    villus("export", record.id, "--pictures", tmp_path / "after")
    before, after = (decode_png((tmp_path / to / name).read_bytes()) for to in ("before", "after"))
    assert after.shape == (256, 256, 3) and (after == before).all()


def test_a_damaged_pdf_is_printed_again(villus, reviewed, signed_id, tmp_path, home):
    path = tmp_path / "report.pdf"
    villus("report", signed_id, "-o", path)
    whole = path.read_bytes()
    next(home.rglob(hashlib.sha256(whole).hexdigest())).write_bytes(whole[:2000])
    ran = villus("report", signed_id, "-o", path)
    assert ran.status == 0 and "damaged" in ran.out
    assert pages_of(path.read_bytes()) == pages_of(whole)


def test_an_earlier_version_is_asked_for_by_its_number(villus, reviewed, signed_id, tmp_path):
    with open_record(open_study(reviewed), SIGNER) as record:
        record.edit(lambda review: review.amended("A polyp was missed"))
        record.edit(lambda review: review.with_finding(finding(2, "Polyp")))
    for options, findings in (((), 2), (("--version", 1), 1)):
        assert villus("export", signed_id, "--json", tmp_path / "r.json", *options).status == 0
        assert len(json.loads((tmp_path / "r.json").read_bytes())["findings"]) == findings
    assert "Choose 1 (Dr Signer)" in villus("export", signed_id, "--csv", "x", "--version", 2).err


def test_a_version_signed_in_format_1_is_exported_as_it_was_kept(villus, tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[2] / "core/records/format-1.tar.xz") as archive:
        archive.extractall(tmp_path)
    monkeypatch.setenv("VILLUS_HOME", str(tmp_path / "home"))
    shutil.rmtree(tmp_path / "stills")
    (folder,) = (tmp_path / "home" / "studies").iterdir()
    with closing(sqlite3.connect(folder / "review.sqlite")) as database:
        kept = database.execute("SELECT pdf FROM reports ORDER BY signature").fetchall()
    for version, (pdf,) in enumerate(kept, 1):
        path = tmp_path / f"{version}.pdf"
        assert villus("report", folder.name[:12], "-o", path, "--version", version).status == 0
        assert path.read_bytes() == pdf
    ran = villus("export", folder.name[:12], "--csv", tmp_path / "first.csv", "--version", 1)
    assert ran.status == 1 and "at most the PDF and the web page" in ran.err


def test_the_report_names_the_model_that_was_asked_for(villus, video, tmp_path):
    model, page = tmp_path / "model", tmp_path / "report.html"
    shutil.copytree(MODELS / "default", model / "default")
    (model / "default" / "another.json").write_text("{}")
    for options, whose in (((), "the shipped"), (("--model", model), "the unit’s own")):
        assert villus("report", video, "-o", page, *options).status == 0
        version = chosen(None, model if options else None).version
        assert f"Default method, {whose} model, version {version}" in page.read_text("utf-8")
