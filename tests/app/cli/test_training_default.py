"""Training the default method, briefly, on a few real frames."""

import csv
from collections import Counter

import numpy as np
import pytest

from app.cli import main
from core.analysis.method import MethodName
from core.labels import Label
from core.methods import load_method
from core.training.frames import read_frames
from core.training.manifest import read_manifests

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
    return path


@pytest.fixture(scope="module")
def trained(manifest):
    """A run that is stopped in the network's training, and then run again."""
    from core.training.default.train import train

    def stop(task, done, total):
        if task == "Training the second look (held-out)" and done == total:
            raise Interrupted

    samples, folder, tasks = read_manifests([manifest]), manifest.parent / "model", set()
    with pytest.raises(Interrupted):
        train(samples, folder, stop, effort=0.08)
    train(samples, folder, lambda task, *_: tasks.add(task), effort=0.08)
    return folder, tasks


def test_an_interrupted_run_carries_on_and_leaves_no_frames_behind(trained):
    folder, tasks = trained
    assert "Training the second look (shipped)" in tasks
    assert tasks.isdisjoint({"Reading", "Running DINOv2", "Training the first look (held-out)"})
    assert {path.name for path in folder.iterdir()} == {"default", "held-out"}


def test_the_model_scores_only_what_it_was_taught(trained, manifest):
    method = load_method(MethodName.DEFAULT, trained[0])
    scores = method.examine(list(read_frames(read_manifests([manifest])[:2]))).rows["scores"]
    scored = {label for label in Label if not np.isnan(scores[:, label.column]).any()}
    assert scored == {Label.HOOKWORM, Label.LARGE_WORM, Label.BLEEDING, Label.NORMAL}
    assert "hookworm" in (trained[0] / "default" / "figures.md").read_text(encoding="utf-8")


def test_only_the_test_groups_are_evaluated(trained, manifest, tmp_path, capsys):
    curves = tmp_path / "roc.png"
    words = ["evaluate", str(manifest), "--model", str(trained[0]), "--curves", str(curves)]
    assert main(words) == 0
    said = capsys.readouterr().out
    assert "this is the held-out model" in said
    assert "on 12 frames" in said
    assert "40 frames were left out" in said
    assert curves.read_bytes().startswith(b"\x89PNG")


def test_too_few_groups_are_refused_before_any_training(manifest, tmp_path, capsys):
    few = tmp_path / "few.csv"
    few.write_text("\n".join(manifest.read_text().splitlines()[:16]))
    assert main(["train", str(few), "-o", str(tmp_path), "--method", "default"]) == 1
    assert "too few groups" in capsys.readouterr().err
