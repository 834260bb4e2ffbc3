"""Training the default method, briefly, on a few real frames."""

import csv
import shutil
from collections import Counter

import numpy as np
import pytest

from app.cli import main
from core.analysis.method import MethodName
from core.labels import Label
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests
from core.methods import load_method
from core.methods.default.network.outputs import SIZE
from core.training.network.split import TEST_FOLD
from resources import MODELS

pytest.importorskip("torch", reason="needs the 'train' extra")


class Interrupted(Exception):
    pass


@pytest.fixture(scope="module")
def manifest(capsule, tmp_path_factory):
    with (capsule / "frames.csv").open() as file:
        rows = list(csv.DictReader(file))
    taken = Counter()
    path = tmp_path_factory.mktemp("manifest") / "frames.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["path", "source", "group", "fold", "labels"])
        for row in rows:
            kind = row["fold"], row["labels"]
            if not row["frame"] and row["labels"] in ("normal", "bleeding", "hookworm"):
                taken[kind] += 1
                if taken[kind] <= 4:
                    names = row["source"], row["group"], row["fold"], row["labels"]
                    writer.writerow([capsule / row["path"], *names])
        learnt = next(
            row
            for row in rows
            if not row["frame"] and row["fold"] == "0" and row["labels"] == "normal"
        )
        copy = shutil.copyfile(capsule / learnt["path"], path.parent / "another-name.jpg")
        writer.writerow([copy, learnt["source"], "a-test-group", TEST_FOLD, "normal"])
    return path


@pytest.fixture(scope="module")
def trained(manifest):
    """A run from the shipped model, stopped in the network's training and then run again."""
    from core.training.default.train import train

    def stop(task, done, total):
        if task == "Training the networks (held-out)" and done == total:
            raise Interrupted

    samples, folder, tasks = read_manifests([manifest]), manifest.parent / "model", set()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("core.training.network.feeding.BATCH", 4)
        with pytest.raises(Interrupted):
            train(samples, folder, stop, effort=0.08, start=MODELS)
        train(samples, folder, lambda task, *_: tasks.add(task), effort=0.08, start=MODELS)
    return folder, tasks


def test_an_interrupted_run_carries_on_and_leaves_no_frames_behind(trained):
    folder, tasks = trained
    assert "Training the networks (shipped)" in tasks
    assert tasks.isdisjoint(
        {"Reading", "Asking the earlier model", "Training the networks (held-out)"}
    )
    assert {path.name for path in folder.iterdir()} == {"default", "held-out"}


def test_carrying_on_from_the_shipped_model_forgets_no_class_and_no_hookworm(trained, capsule):
    samples = read_manifests([capsule / "frames.csv"])
    worms = list(read_frames([one for one in samples if one.group == "worm1-c"][::2]))
    before, after = (
        load_method(MethodName.DEFAULT, folder / "held-out") for folder in (MODELS, trained[0])
    )
    assert after.thresholds.keys() == before.thresholds.keys()
    logits = [
        np.array([one.network.read(frame.view(SIZE)).worms[0] for frame in worms])
        for one in (before, after)
    ]
    found_before, found_after = (
        np.mean(one >= before.thresholds[Label.HOOKWORM]) for one in logits
    )
    assert found_after >= found_before - 0.07
    assert "hookworm" in (trained[0] / "default" / "figures.md").read_text(encoding="utf-8")


def test_a_test_group_that_holds_a_copy_of_a_training_frame_gives_no_figure(trained):
    figures = (trained[0] / "default" / "figures.md").read_text(encoding="utf-8")
    assert "| 12 " in figures.split("### Frames set aside")[1].split("###")[0]


def test_the_model_names_no_group_and_no_file(trained, manifest):
    samples = read_manifests([manifest])
    names = {name.encode() for one in samples for name in (one.group, one.path.stem)}
    for path in trained[0].rglob("*.*"):
        content = path.read_bytes()
        assert not [name for name in names if name in content], path


def test_only_the_test_groups_are_evaluated(trained, manifest, tmp_path, capsys):
    curves = tmp_path / "roc.png"
    words = ["evaluate", str(manifest), "--model", str(trained[0]), "--curves", str(curves)]
    assert main(words) == 0
    said = capsys.readouterr().out
    assert "this is the held-out model" in said
    assert "on 12 frames" in said
    assert "41 frames were left out" in said
    assert curves.read_bytes().startswith(b"\x89PNG")


def test_too_few_groups_are_refused_before_any_training(manifest, tmp_path, capsys):
    few = tmp_path / "few.csv"
    few.write_text("\n".join(manifest.read_text().splitlines()[:16]))
    assert main(["train", str(few), "-o", str(tmp_path), "--method", "default"]) == 1
    assert "too few groups" in capsys.readouterr().err
