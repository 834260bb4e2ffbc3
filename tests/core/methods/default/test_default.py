import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.calibration import log_odds_of
from core.errors import VillusError
from core.labels import Label
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import SIZE
from core.methods.default.worms import proposals, region_features
from core.progress import quietly
from core.study import Frame
from core.synthetic.journey import BLOOD, FRAMES, WORMS, Journey
from core.synthetic.worms import Worm, draw_worm
from core.training.evaluate import HELD_OUT_FOLDER
from core.training.evaluation.trial import try_method
from core.training.metrics import auc
from core.training.rusboost import fit_rusboost
from resources import MODELS
from tests.pictures import distances, straight_line


@pytest.fixture(scope="module")
def method():
    return DefaultMethod.load(MODELS)


@pytest.fixture(scope="module")
def held_out():
    return DefaultMethod.load(MODELS / HELD_OUT_FOLDER)


@pytest.fixture(scope="module")
def unseen(capsule, held_out):
    samples = read_manifests([capsule / "frames.csv"])
    return [sample for sample in samples if sample.group not in held_out.groups]


def lesions(method, scores, ordered=True):
    return method.lanes[Label.LESION].track(np.array(scores, np.float32), ordered=ordered)


@given(scores=st.lists(st.floats(0, 1, width=32), min_size=1, max_size=60))
def test_smoothing_never_erases_a_confident_frame(method, scores):
    confident = np.array(scores) >= 0.5
    assert (lesions(method, scores) >= confident).all()
    assert (lesions(method, scores, ordered=False) == confident).all()


def test_two_views_of_a_lesion_are_joined_over_a_short_gap_only(method):
    assert lesions(method, [0.9, 0.2, 0.2, 0.9]).all()
    assert lesions(method, [0.9, *[0.01] * 8, 0.9]).sum() == 2


def test_a_faint_lesion_is_shown_if_it_lasts(method):
    clear = [0.001] * 5
    assert not lesions(method, [*clear, 0.48, 0.48, *clear]).any()
    assert lesions(method, [*clear, *[0.48] * 30, *clear]).sum() == 30


def test_the_demos_plain_mucosa_is_mostly_normal_and_its_blood_is_found(method):
    journey = Journey()
    plain = [
        index for index in range(0, FRAMES, 23) if not any(index in run for run in WORMS + BLOOD)
    ]
    frames = [Frame.of(journey.picture(index)) for index in (*BLOOD[0][20:50:10], *plain)]
    shown = method.track(method.examine(frames).rows, ordered=False)
    assert shown[:3, Label.BLEEDING.column].all()
    assert shown[3:, Label.NORMAL.column].mean() > 0.8


@pytest.mark.parametrize("degrees", range(0, 180, 15))
def test_a_worm_is_outlined_at_every_angle(method, unseen, degrees):
    clean = [one for one in unseen if one.visibility == 3 and one.truth(Label.NORMAL)]
    (frame,) = read_frames([clean[degrees // 15]])
    line = straight_line(degrees)[::4] - 16
    picture, _ = draw_worm(frame.pixels, Worm(line, 7, (1.0, 0.85, 0.7)))
    best = method.examine([replace(frame, pixels=picture)]).candidates[0][0]
    assert (best.label, best.score > 0.5) == (Label.HOOKWORM, True)
    assert np.median(distances(best.centre_line, line)) < 3
    assert np.median(distances(best.outline, line)) < 7


def test_rusboosts_vote_on_wus_measures_raises_a_worms_score(method):
    plain = Journey().picture(0)
    line = straight_line(30, 120)[::4] + 48
    frame = Frame.of(draw_worm(plain, Worm(line, 9, (1.0, 0.85, 0.7), opacity=0.4))[0])
    found = proposals(method.network.read(frame.view(SIZE)), Label.HOOKWORM, -np.inf)
    [features] = region_features(frame, found[:1])
    bright, dark = features[4], features[7]
    assert bright > dark

    examples = np.array([features, features - 1] * 5)
    trees = fit_rusboost(examples, np.array([True, False] * 5), rounds=3)
    alone, helped = (
        replace(method, trees=trees, trees_weight=weight).examine([frame]).rows for weight in (0, 2)
    )
    gain = log_odds_of(helped["scores"]) - log_odds_of(alone["scores"])
    assert gain[0, Label.HOOKWORM.column] == pytest.approx(2, abs=0.2)


def test_ulcers_from_the_worms_own_hospital_do_not_score_as_worms(method, unseen):
    ulcers = [sample for sample in unseen if sample.source == "aiims" and sample.truth(Label.ULCER)]
    shown = try_method(method, ulcers, quietly).shown
    assert len(ulcers) == 95
    assert shown[:, [Label.HOOKWORM.column, Label.LARGE_WORM.column]].any(axis=1).mean() < 0.05


def test_disease_is_told_from_normal_in_groups_that_the_model_never_saw(held_out, unseen):
    trial = try_method(held_out, [one for one in unseen if one.source == "see-ai"][::5], quietly)
    for label in (Label.BLEEDING, Label.POLYP, Label.LESION, Label.NORMAL):
        assert auc(trial.showing(label), trial.scores[:, label.column]) > 0.88, label


def test_a_lesions_place_mostly_lies_in_its_box(held_out, unseen):
    boxed = [one for one in unseen if one.box and one.truth(Label.LESION)][::6]
    rows = held_out.examine(list(read_frames(boxed))).rows
    found = rows["scores"][:, Label.LESION.column] >= 0.5
    places = rows["places"][found, Label.LESION.column]
    boxes = np.array([one.box for one in boxed])[found]
    inside = ((places >= boxes[:, :2] - 8) & (places <= boxes[:, 2:] + 8)).all(axis=1)
    assert inside.mean() > 0.7


def test_only_a_doubtful_frame_is_given_the_second_look(tmp_path):
    shutil.copytree(MODELS / "default", tmp_path / "default")
    (tmp_path / "default" / "second-look.onnx").unlink()
    method, journey = DefaultMethod.load(tmp_path), Journey()
    assert (
        method.examine([Frame.of(journey.picture(500))]).rows["scores"][0, Label.NORMAL.column]
        > 0.5
    )
    with pytest.raises(VillusError, match="second-look"):
        method.examine([Frame.of(journey.picture(BLOOD[0][30]))])


def test_a_damaged_network_is_refused_in_plain_words(tmp_path):
    shutil.copytree(MODELS / "default", tmp_path / "default")
    (tmp_path / "default" / "first-look.onnx").write_bytes(b"not a network")
    with pytest.raises(VillusError, match="damaged or missing"):
        DefaultMethod.load(tmp_path).examine([Frame.of(Journey().picture(0))])
