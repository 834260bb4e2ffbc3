import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import typer

from app.cli.program import program
from core.pictures import decode_png
from core.records import open_record
from core.review import Patient
from core.study import open_study
from tests.studies import damage_packet, index_in, make_video


def test_help_imports_nothing_heavy():
    code = "import sys, app.cli; app.cli.main(['--help']); print(*sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[3], capture_output=True, text=True
    )
    assert {"analyze", "demo", "frame", "report", "export", "train"} <= set(ran.stdout.split())
    assert not {"numpy", "cv2", "PySide6", "pydantic", "rich"} & set(ran.stdout.split())


def test_an_analysed_study_reopens_without_loading_what_only_analysis_needs(villus, tmp_path):
    video = make_video(tmp_path / "a.mp4", 3)
    assert villus("analyze", video).status == 0
    code = "import sys, app.cli; app.cli.main(sys.argv[1:]); print(*sys.modules)"
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "analyze", video], cwd=Path(__file__).parents[3], text=True
    )
    assert "a.mp4" in printed
    assert not {"onnxruntime", "scipy", "sklearn", "PySide6"} & set(printed.split())


def test_a_name_that_the_outputs_encoding_lacks_is_still_printed(tmp_path):
    command = [sys.executable, "-m", "app", "analyze", make_video(tmp_path / "内镜.mp4", 3)]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output(command, cwd=Path(__file__).parents[3], env=environment)
    assert rb"\u5185\u955c.mp4" in printed


def test_every_command_takes_join():
    commands = dict(typer.main.get_command(program).commands)
    commands |= commands.pop("records").commands
    for name, command in commands.items():
        assert "join" in [parameter.name for parameter in command.params], name


def test_help_is_in_whole_sentences_and_offers_join_only_with_a_study(villus):
    commands = typer.main.get_command(program).commands
    for words in ([], ["records"]):
        assert "..." not in villus(*words, "--help").out.partition("Commands:")[2]
    records = [("records", name) for name in commands.pop("records").commands]
    for words in [(name,) for name in commands] + records:
        printed = villus(*words, "--help").out
        assert not re.search(r"[{}]|<(path|list|int|str)", printed), words
        assert ("--join" in printed) == ("STUDY" in printed.splitlines()[0]), words


@pytest.mark.parametrize("content", [None, b"", b"%PDF-1.7 not a study"])
@pytest.mark.parametrize("command", ["analyze {}", "frame {} 1 -o {}.png", "report {} -o {}.pdf"])
def test_a_missing_empty_or_foreign_file_gets_one_line(villus, tmp_path, command, content):
    study = tmp_path / "study.avi"
    if content is not None:
        study.write_bytes(content)
    ran = villus(*(word.format(study) for word in command.split()))
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 1)
    assert "study.avi" in ran.err and "Unexpected" not in ran.err


@pytest.mark.parametrize(
    "words",
    ["analyze", "analyze a --fps 0", "analyze a --method x", "frame a 1 -o a.txt", "--nonsense"],
)
def test_wrong_usage_exits_with_2(villus, words):
    assert villus(*words.split()).status == 2


def test_a_mistyped_command_opens_no_window(villus):
    ran = villus("reprot")
    assert (ran.status, "--help" in ran.err) == (1, True)


def test_frame_writes_the_picture_of_that_number_or_says_why_not(villus, tmp_path):
    video, output = damage_packet(make_video(tmp_path / "a.mp4", 30), 10), tmp_path / "f.png"
    for number in (0, 11, 31):
        assert villus("frame", video, number, "-o", output).status == 1
    assert not output.exists()
    assert villus("frame", video, 24, "-o", output).status == 0
    assert index_in(decode_png(output.read_bytes())) == 23
    assert villus("frame", video, 2, "-o", output, "--overlay").status == 0
    assert decode_png(output.read_bytes()).shape == (64, 64, 3)


def test_a_review_is_backed_up_deleted_and_imported_again(villus, tmp_path):
    video, saved = make_video(tmp_path / "a.mp4", 3), tmp_path / "a.villus"
    assert villus("records", "backup", video, "-o", saved).status == 1
    with open_record(open_study(video)) as record:
        record.edit(lambda review: replace(review, patient=Patient("Zoë Ng")))
    assert villus("records", "backup", video, "-o", saved).status == 0
    short_id, *listed = villus("records", "list").out.strip().split("\t")
    assert listed == ["waiting", "Zoë Ng", str(video)]
    assert villus("records", "delete", short_id, "--yes").status == 0
    assert villus("records", "list").out == ""
    assert villus("records", "import", video, saved).status == 0
    assert "Zoë Ng" in villus("records", "list").out
