"""What both shipped methods must do."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

from core.analysis.evidence import blank_evidence
from core.analysis.method import MethodName
from core.labels import DISEASES, Label
from core.manifests.manifest import Sample
from core.methods import load_method
from core.methods.paper.synopsis.classifier import CLASSES
from core.study import Frame, open_study
from core.synthetic.demo import write_demo
from core.synthetic.journey import WORMS
from core.training.model_labelled import traced_bodies
from tests.pictures import distances

HOOKWORM = Label.HOOKWORM.column


@pytest.fixture(scope="module", params=list(MethodName))
def method(request):
    return load_method(request.param)


@pytest.fixture(scope="module")
def demo_frames(tmp_path_factory):
    """Five frames from each of the demo's worms."""
    path = tmp_path_factory.mktemp("demo") / "demo.mp4"
    write_demo(path, [frames[len(frames) * part // 6] for frames in WORMS for part in range(1, 6)])
    with open_study(path).reader() as reader:
        return list(reader.frames(0, 5 * len(WORMS)))


def test_each_of_the_demos_worms_is_found(method, demo_frames):
    shown = method.track(method.examine(demo_frames).rows, ordered=True)
    assert shown[:, HOOKWORM].reshape(-1, 5).any(axis=1).all()
    assert shown[:, HOOKWORM].mean() >= 0.7


def test_a_frames_evidence_depends_on_neither_its_batch_nor_its_thread(method, demo_frames):
    frames = demo_frames[::3]
    with ThreadPoolExecutor(3) as pool:
        alone = [one.rows for one in pool.map(lambda frame: method.examine([frame]), frames)]
    assert np.concatenate(alone).tobytes() == method.examine(frames).rows.tobytes()


def test_a_frame_with_no_candidate_has_a_score_for_every_class(method):
    examined = method.examine([Frame.of(np.zeros((64, 64, 3), np.uint8))])
    scores = examined.rows["scores"][0]
    assert examined.candidates == ((),)
    classes = {Label.HOOKWORM, *CLASSES} if method.name is MethodName.PAPER else set(Label)
    assert {label for label in Label if 0 <= scores[label.column] <= 1} == classes
    assert scores[HOOKWORM] < 0.05


@pytest.mark.parametrize("turns", range(4))
def test_a_real_worm_is_outlined_in_the_frames_own_pixels(method, capsule, turns):
    path = capsule / "stills" / "aiims" / "worm1_2431.jpg"
    [body] = traced_bodies(Sample(path, labels=frozenset({Label.HOOKWORM})))
    picture = cv2.resize(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), (448, 448))
    picture = np.pad(picture, ((32, 32), (32, 32), (0, 0)))
    trace = np.linspace(body.points[:-1], body.points[1:], 30).reshape(-1, 2) * 2 + 32.5
    for _ in range(turns):
        picture, trace = np.rot90(picture).copy(), np.column_stack([trace[:, 1], 511 - trace[:, 0]])
    examined = method.examine([Frame.of(picture)])
    best = examined.candidates[0][0]
    assert best.score == pytest.approx(examined.rows["scores"][0, HOOKWORM], abs=1e-6)
    assert np.median(distances(best.centre_line, trace)) < 8
    # The network's outline may take in the strand of mucus that hangs from this worm's head.
    share = 1.0 if method.name is MethodName.PAPER else 0.7
    assert np.quantile(distances(best.outline, trace), share) < 30


@pytest.mark.parametrize("ordered", [True, False])
def test_more_sensitivity_flags_more_and_no_disease_is_normal(method, ordered):
    rng = np.random.default_rng(0)
    rows = blank_evidence(3000)
    rows["scores"] = rng.random(rows["scores"].shape)
    rows["scores"] **= 12
    rows["symbols"] = rng.integers(0, 8, (300, len(Label))).repeat(10, axis=0)
    counts = []
    for sensitivity in (-1, 0, 1):
        shown = method.track(rows, ordered=ordered, sensitivity=sensitivity)
        diseased = shown[:, [label.column for label in DISEASES]].any(axis=1)
        assert not (diseased & shown[:, Label.NORMAL.column]).any()
        counts.append(diseased.sum())
    assert counts[0] < counts[1] < counts[2]


def test_analysing_imports_no_training_library():
    code = (
        "import sys, core.methods.paper.method, core.methods.default.method;"
        "sys.exit(bool({'sklearn', 'torch'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3], check=True)
