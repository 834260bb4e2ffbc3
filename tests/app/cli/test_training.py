"""Training and evaluating the papers' method on another hospital's small, bare manifest."""

import cv2
import numpy as np
import pytest

from app.cli import main
from core.labels import Label
from core.manifests.manifest import Sample, read_manifests
from core.methods.paper.method import PaperMethod
from core.study import Frame
from core.training.paper.measurements import LONGEST_SEQUENCE, measure, with_short_sequences
from core.training.paper.train import cross_validate
from core.training.rusboost import fit_rusboost
from tests.pictures import mucosa, straight_line, with_tube


def picture(label, seed):
    colour = np.add((150, 30, 25) if label == "bleeding" else (170, 110, 70), seed % 17)
    fold = with_tube(mucosa(seed, colour), straight_line(seed * 37, 40) + 50, contrast=-30)
    return with_tube(fold, straight_line(seed * 23)) if label == "hookworm" else fold


def manifest(folder, groups, labels=("normal", "bleeding", "hookworm"), sequences=False):
    folder.mkdir(exist_ok=True)
    rows = ["path,group,labels" + ",sequence" * sequences]
    for group in groups:
        for label in np.repeat(labels, 3):
            name = f"{len(rows)}.png"
            cv2.imwrite(str(folder / name), picture(label, ord(group) + len(rows))[..., ::-1])
            rows.append(f"{name},{group},{label}" + f",{label}" * sequences)
    (folder / "frames.csv").write_text("\n".join(rows))
    return str(folder / "frames.csv")


@pytest.fixture(scope="module")
def few_trees():
    """Ten trees are enough for these plain pictures, and a hundred take most of the time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(fit_rusboost.__kwdefaults__, "rounds", 10)
        yield


@pytest.fixture(scope="module")
def trained(few_trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    frames = manifest(folder, "abc")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VILLUS_HOME", str(folder / "home"))
        assert main(["train", frames, "-o", str(folder), "--method", "paper"]) == 0
    return folder


def evaluate(frames, model):
    return main(["evaluate", str(frames), "--model", str(model), "--method", "paper"])


def test_a_model_learns_the_labels_that_it_was_given_and_scores_no_others(trained):
    method = PaperMethod.load(trained)
    assert len(method.seen.keys) and not method.seen.groups
    assert method.labels == [Label.HOOKWORM, Label.BLEEDING, Label.NORMAL]
    assert method.missed.keys() == {Label.HOOKWORM, Label.BLEEDING}
    labels = [Label.NORMAL, Label.BLEEDING, Label.HOOKWORM]
    rows = method.examine([Frame.of(picture(label, 500)) for label in labels]).rows
    assert rows["scores"][:, Label.BLEEDING.column].argmax() == 1
    assert rows["scores"][:, Label.HOOKWORM.column].argmax() == 2
    assert np.isnan(rows["scores"][:, Label.POLYP.column]).all()


def test_groups_that_a_model_was_trained_on_are_left_out_of_its_figures(trained, tmp_path, capsys):
    assert evaluate(manifest(tmp_path, "ax", sequences=True), trained) == 0
    said = capsys.readouterr().out
    assert "9 frames were left out" in said
    assert "Hookworm, x" in said
    assert "Hookworm, a" not in said
    assert "HMM, whole sequences" in said
    assert "No frame with polyp, lesion" in said


def test_on_its_own_training_groups_the_recipe_is_measured_instead(trained, capsys):
    assert evaluate(trained / "frames.csv", trained) == 0
    said = capsys.readouterr().out
    for words in ("the figures are not its own", "RUSBoost SE", "LBP grey", "HOG", "no 'sequence'"):
        assert words in said


def test_one_group_that_the_model_has_seen_cannot_be_evaluated(trained, tmp_path, capsys):
    assert evaluate(manifest(tmp_path, "a"), trained) == 1
    assert "Give a manifest of other groups" in capsys.readouterr().err


def test_a_folds_own_labels_do_not_change_its_held_out_answers(trained):
    samples = read_manifests([trained / "frames.csv"])
    measured = measure([sample for sample in samples if not sample.truth(Label.HOOKWORM)])
    before = cross_validate(measured)
    first = measured.folds == 0
    swapped = list(measured.samples)
    swapped[0], swapped[5] = swapped[5], swapped[0]
    after = cross_validate(type(measured)(swapped, measured.descriptors, measured.searched))
    assert first[[0, 5]].all()
    assert before[first].tobytes() == after[first].tobytes()
    assert before[~first].tobytes() != after[~first].tobytes()


def test_frames_of_one_label_teach_nothing_and_say_so(tmp_path, capsys):
    frames = manifest(tmp_path, "ab", ["normal"])
    assert main(["train", frames, "-o", str(tmp_path), "--method", "paper"]) == 1
    assert "No label can be learnt" in capsys.readouterr().err
    assert not (tmp_path / "paper").exists()


def test_a_long_sequence_is_cut_short_but_keeps_its_changes_of_label(tmp_path):
    samples = [
        Sample(
            tmp_path,
            index,
            sequence="1",
            labels=frozenset({Label.POLYP if index == 200 else Label.NORMAL}),
        )
        for index in range(400)
    ]
    kept = {sample.index: sample.sequence for sample in with_short_sequences(samples)}
    assert len(kept) < 3 * LONGEST_SEQUENCE
    assert kept[0] != kept[199] == kept[200] == kept[201]
