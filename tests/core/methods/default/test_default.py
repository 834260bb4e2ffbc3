import json
import shutil
from dataclasses import replace
from itertools import compress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data
from sklearn.datasets import load_sample_images

from core.analysis import Analysis, Status, summarise
from core.analysis.examine import LIKELY_OUTSIDE
from core.calibration import log_odds_of
from core.errors import VillusError
from core.labels import DISEASES, Label, columns
from core.labels import WORMS as WORM_LABELS
from core.manifests import seen
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests, sequences
from core.methods.default.lanes import CLEAR, finding_lane
from core.methods.default.method import load_default
from core.progress import quietly
from core.roc import auc
from core.study import Frame
from core.synthetic.camera import dome_rings
from core.synthetic.journey import BLOOD, Journey
from core.synthetic.worms import Worm, draw_worm
from core.training.evaluate import HELD_OUT_FOLDER
from core.training.evaluation.trial import try_method
from resources import MODELS
from tests.pictures import distances, straight_line


@pytest.fixture(scope="module")
def method():
    return load_default(MODELS)


@pytest.fixture(scope="module")
def held_out():
    return load_default(MODELS / HELD_OUT_FOLDER)


@pytest.fixture(scope="module")
def samples(capsule):
    return read_manifests([capsule / "frames.csv"])


@pytest.fixture(scope="module")
def unseen(samples, held_out):
    return seen.unseen(samples, held_out.seen)


def flagged(method, pictures, labels=DISEASES):
    rows = method.examine([Frame.of(np.ascontiguousarray(one)) for one in pictures]).rows
    return method.track(rows, ordered=False)[:, columns(labels)].any(axis=1)


def lesions(scores, ordered=True):
    return finding_lane(np.array(scores, np.float32), ordered=ordered, sensitivity=0)


@given(scores=st.lists(st.floats(0, 1, width=32), min_size=1, max_size=60))
def test_neighbours_never_erase_a_clear_frame(scores):
    assert (lesions(scores) >= (log_odds_of(np.array(scores)) > CLEAR)).all()
    assert (lesions(scores, ordered=False) == (np.array(scores) >= 0.5)).all()


def test_a_faint_frame_needs_a_neighbours_support():
    clear = [0.001] * 5
    assert not lesions([*clear, 0.6, *clear]).any()
    assert lesions([*clear, 0.6, 0.3, 0.6, *clear]).sum() == 3


def test_two_views_of_a_lesion_are_joined_over_a_short_gap_only():
    assert lesions([0.9, 0.2, 0.2, 0.9]).all()
    assert lesions([0.9, *[0.01] * 8, 0.9]).sum() == 2


def test_a_model_with_a_threshold_below_its_gate_is_refused(tmp_path):
    shutil.copytree(MODELS / "default", tmp_path / "default")
    path = tmp_path / "default" / "model.json"
    said = json.loads(path.read_text())
    said["thresholds"]["large_worm"] = said["gate"]["large_worm"] + 0.5
    path.write_text(json.dumps(said))
    with pytest.raises(VillusError, match="damaged"):
        load_default(tmp_path)


def test_the_ring_of_a_dome_is_no_worm(method, capsule):
    paths = sorted((capsule.parent / "cases" / "dome-ring").glob("*.jpg"))
    pictures = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in paths]
    assert len(pictures) == 24
    assert flagged(method, pictures, WORM_LABELS).sum() == 0


def test_a_drawn_ring_is_taken_out_of_a_still_and_the_worms_are_left(held_out, unseen):
    def worms_in(samples):
        """How many the networks alone take for a worm, and how many the method does."""
        # Of the first 90 seeds, this one draws the ring that is most like a worm.
        views = [
            dome_rings(one.view(224), np.random.default_rng(11)) * one.field.mask(224)[..., None]
            for one in read_frames(samples)
        ]
        logits = np.array([held_out.network.read(view).worms[0] for view in views])
        suspects = list(compress(views, logits >= held_out.thresholds[Label.HOOKWORM]))
        return len(suspects), flagged(held_out, suspects, WORM_LABELS).sum()

    normal = [one for one in unseen if one.source == "see-ai" and one.truth(Label.NORMAL)]
    suspected, left = worms_in(normal[::25])
    assert left < suspected / 2
    worms = [one for one in unseen if one.truth(Label.HOOKWORM)]
    assert worms_in(worms)[1] > 0.7 * len(worms)


def test_everyday_photographs_seldom_show_disease_and_faces_are_outside_the_body(method):
    """None of these was trained on."""
    photographs = [
        data.astronaut(),
        data.astronaut()[20:200, 140:320],
        data.chelsea(),
        data.coffee(),
    ]
    photographs += [data.rocket(), *load_sample_images().images]
    rows = method.examine([Frame.of(np.array(one)) for one in photographs]).rows
    assert method.track(rows, ordered=False)[:, Label.NORMAL.column].sum() >= len(rows) - 1
    outside = rows["outside"] >= LIKELY_OUTSIDE
    assert outside[:2].all() and outside.mean() > 0.7


def test_the_held_out_model_finds_the_hookworms_that_it_never_saw(held_out, unseen):
    worms = [one for one in unseen if one.truth(Label.HOOKWORM)]
    pictures = [frame.pixels for frame in read_frames(worms)]
    assert len(worms) == 59
    assert flagged(held_out, pictures, [Label.HOOKWORM]).mean() >= 0.75


def test_two_real_lesions_seen_by_turns_are_two_events(method, samples):
    def sequence(label):
        runs = ([samples[one] for one in run] for run in sequences(samples))
        return next(run for run in runs if len(run) > 30 and all(one.truth(label) for one in run))

    lesions = [sequence(Label.ANGIOECTASIA), sequence(Label.LYMPHANGIECTASIA)]
    by_turns = [one for start in (12, 15, 18) for run in lesions for one in run[start : start + 3]]
    rows = method.examine(list(read_frames(by_turns))).rows
    rows["status"] = Status.OK
    events = summarise(Analysis(method.name, method.version, False, rows), method).events
    assert [(event.kind, [one.start for one in event.sightings]) for event in events] == [
        (Label.ANGIOECTASIA, [0, 6, 12]),
        (Label.LYMPHANGIECTASIA, [3, 9, 15]),
    ]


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


def test_ulcers_from_the_worms_own_hospital_do_not_score_as_worms(held_out, unseen):
    ulcers = [sample for sample in unseen if sample.source == "aiims" and sample.truth(Label.ULCER)]
    shown = try_method(held_out, ulcers, quietly).shown
    assert len(ulcers) == 95
    assert shown[:, [Label.HOOKWORM.column, Label.LARGE_WORM.column]].any(axis=1).mean() < 0.05


def test_disease_is_told_from_normal_in_groups_that_the_model_never_saw(held_out, unseen):
    trial = try_method(held_out, [one for one in unseen if one.source == "see-ai"][::8], quietly)
    for label in (Label.BLEEDING, Label.POLYP, Label.LESION, Label.NORMAL):
        assert auc(trial.showing(label), trial.scores[:, label.column]) > 0.88, label


def test_a_lesions_place_mostly_lies_in_its_box(held_out, unseen):
    boxed = [one for one in unseen if one.box and one.truth(Label.LESION)][::10]
    rows = held_out.examine(list(read_frames(boxed))).rows
    found = rows["scores"][:, Label.LESION.column] >= 0.5
    places = rows["places"][found, Label.LESION.column]
    boxes = np.array([one.box for one in boxed])[found]
    inside = ((places >= boxes[:, :2] - 8) & (places <= boxes[:, 2:] + 8)).all(axis=1)
    assert inside.mean() > 0.7


def test_only_a_doubtful_frame_is_given_the_second_look(tmp_path):
    shutil.copytree(MODELS / "default", tmp_path / "default")
    (tmp_path / "default" / "second-look.onnx").unlink()
    method, journey = load_default(tmp_path), Journey()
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
        load_default(tmp_path).examine([Frame.of(Journey().picture(0))])
