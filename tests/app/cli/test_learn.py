import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from core.analysis import analyse
from core.labels import Label
from core.learning.models import current_model, write_learnt
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests
from core.methods.choice import Choice, choose, chosen
from core.methods.default.learnt import INPUTS, Head, Learnt, margins_of, unlearnt
from core.study import Frame, open_study
from core.synthetic.journey import Journey
from resources import MODELS
from tests.records import enter
from tests.reviews import capturing, setting
from tests.studies import make_video

WITHOUT_THE_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "scipy", "sklearn", "skimage", "core.training"]))
from app.cli import main
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture(scope="module")
def stills(capsule):
    """Some real stills of ten patients, clear and with erosions."""
    samples = read_manifests([capsule / "frames.csv"])
    own = [one for one in samples if one.source == "see-ai" and one.fold == 2]
    clear, eroded = (
        [one for one in own if one.labels == {label}] for label in (Label.NORMAL, Label.EROSION)
    )
    return clear[:: len(clear) // 20][:20], eroded[:: len(eroded) // 12][:12]


def manifest_of(path, rows):
    path.write_text("\n".join(["path,group,labels", *(",".join(map(str, row)) for row in rows)]))
    return path


def test_a_manifest_gives_a_whole_model_that_names_nobody_and_is_not_adopted(
    villus, stills, tmp_path
):
    clear, eroded = stills
    rows = [(one.path, f"Zelda{at % 4}", "Normal") for at, one in enumerate(clear)]
    rows += [(one.path, f"Zelda{at % 4}", "erosion") for at, one in enumerate(eroded[1:])]
    manifest = manifest_of(tmp_path / "ward.csv", [*rows, (eroded[0].path, "Zelda0", "Tumor")])
    model = tmp_path / "model"
    command = [sys.executable, "-c", WITHOUT_THE_EXTRAS, "learn", manifest, "-o", model]
    command += ["--model", MODELS]
    said = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    for words in ("Lesions found", "False events a study", "too few", "Keep the current model"):
        assert words in said
    assert "Tumour is not learnt: 1 labelled" in said and chosen() == Choice()

    with np.load(model / "default" / "arrays.npz") as arrays:
        assert all(arrays[name].dtype.kind in "if" for name in arrays)
    written = b"".join(path.read_bytes() for path in model.rglob("*.*"))
    assert not any(word in written for word in (b"Zelda", b"see-ai", b"ward.csv", bytes(tmp_path)))

    def normal(*options):
        table = tmp_path / "frames.csv"
        assert villus("analyze", clear[0].path, "--csv", table, *options).status == 0
        return next(csv.DictReader(table.read_text().splitlines()))["normal"]

    assert normal() != normal("--model", model)
    assert villus("report", clear[0].path, "--model", model, "-o", tmp_path / "r.html").status == 0
    assert f"own model, version {Choice(model=model).version}" in (tmp_path / "r.html").read_text()


def test_a_trained_model_and_the_one_in_use_are_never_replaced(villus, tmp_path):
    shutil.copytree(MODELS / "default", tmp_path / "trained" / "default")
    assert "was not learnt" in villus("learn", "-o", tmp_path / "trained").err
    for start in ("first", "second"):
        write_learnt(replace(current_model(), learnt=Learnt(start)), tmp_path / "learnt")
    description = json.loads((tmp_path / "learnt" / "default" / "model.json").read_text())
    assert description["learnt"]["start"] == "second"
    choose(Choice(model=tmp_path / "learnt"))
    assert "in use" in villus("learn", "-o", tmp_path / "learnt").err
    ran = villus("learn", "-o", tmp_path / "new")
    assert (ran.status, "too few" in ran.err, (tmp_path / "new").exists()) == (1, True, False)


def test_a_frame_that_learning_lifts_over_the_gate_gets_its_second_look():
    trained, frame = current_model(), Frame.of(Journey().picture(500))
    plain, view = trained.examine([frame]).rows, frame.view(224)
    assert trained.network.above_gate(trained.network.read(view)) < 0

    def margin_with(shift):
        learnt = Learnt(shifts={"disease": Head(np.zeros(INPUTS), shift)})
        rows = replace(trained, learnt=learnt).examine([frame]).rows
        return margins_of(unlearnt(rows))[0, 0]

    closely = trained.network.read(view, doubtful=True).channels
    closely = closely[trained.network.layout.channels.index("disease")] - trained.disease_threshold
    assert margin_with(-1) == pytest.approx(margins_of(plain)[0, 0], abs=0.001)
    assert margin_with(-margins_of(plain)[0, 0]) == pytest.approx(closely, abs=0.001)
    assert closely != pytest.approx(margins_of(plain)[0, 0], abs=0.01)


def test_the_exported_labels_are_a_manifest_with_no_name_lettering_or_margin(
    villus, stills, tmp_path, monkeypatch
):
    monkeypatch.setattr("core.study.lettering.clean.LETTERED", 2)  # so that none is a close call
    pictures = [frame.pixels.copy() for frame in read_frames([*stills[1][:2], *stills[0][:5]])]
    cv2.putText(pictures[-1], "ZELDA M", (40, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2)
    pictures = [*pictures[:2], *[pictures[2]] * 25, *pictures[3:]]
    pictures = [np.pad(one, ((32, 0), (0, 0), (0, 0))) for one in pictures]
    for picture in pictures:
        cv2.putText(picture, "ZELDA M", (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255,) * 3)
    study = open_study(make_video(tmp_path / "Zelda.mp4", pictures))
    list(analyse(study, current_model()))
    who = setting(patient={"name": "Zelda M", "id": "H77"})
    found = capturing(0, "Tumour", note="Zelda’s"), capturing(1, "Erosion")
    enter(study, who, *found, lambda review: review.with_viewed(range(31)), signing=True)

    ran = villus("records", "labels", "-o", tmp_path / "labels")
    assert "5 pictures of 1 patient" in ran.out and "left out: 1." in ran.out
    samples = read_manifests([tmp_path / "labels" / "frames.csv"])
    assert [(*one.labels, *one.also) for one in samples] == [
        ("lesion", "tumour"),
        ("erosion",),
        *[("normal",)] * 3,
    ]
    assert all(frame.pixels.shape[0] < 232 for frame in read_frames(samples))
    files = [path for path in (tmp_path / "labels").rglob("*") if path.is_file()]
    everything = b"".join(path.name.encode() + path.read_bytes() for path in files)
    assert not any(word in everything for word in (b"Zelda", study.fingerprint[:12].encode()))
    assert "not empty" in villus("records", "labels", "-o", tmp_path / "labels").err
