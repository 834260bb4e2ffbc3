import cv2
import numpy as np
import pytest

from core.analysis.appearance import Appearance
from core.analysis.selections import VISIBLE_CHANGE
from core.labels import Label
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests
from core.study import FieldOfView, Frame

ROUND = FieldOfView((0, 0, 336, 336), radius=1.0)


def plain(colour):
    noise = np.random.default_rng(0).normal(0, 2, (336, 336, 3))
    return np.clip(noise + colour, 0, 255).astype(np.uint8)


def assessable(looks):
    return not (looks.blank or looks.unlike_the_gut)


def appearance(pixels):
    return Appearance.of(Frame(0, pixels, ROUND))


@pytest.mark.parametrize(
    "colour",
    [(0, 0, 0), (14, 13, 12), (255, 255, 255), (255, 248, 205), (120, 120, 120), (60, 120, 210)],
    ids=["black", "unlit", "white", "glare", "grey", "blue glove"],
)
def test_a_black_washed_out_or_outside_frame_is_not_assessable(colour):
    assert not assessable(appearance(plain(colour)))


@pytest.mark.parametrize(
    "colour",
    [(190, 110, 70), (16, 4, 4), (110, 140, 60), (90, 95, 125), (250, 215, 180)],
    ids=["mucosa", "old blood", "bile", "pigment", "bright mucosa"],
)
def test_what_a_gut_can_look_like_is_assessable(colour):
    assert assessable(appearance(plain(colour)))


@pytest.mark.parametrize("centre", [(168, 168), (171, 171), (40, 200)])
def test_a_small_new_lesion_is_a_visible_change_and_noise_is_not(centre):
    mucosa = plain((190, 110, 70))
    spotted = cv2.circle(mucosa.copy(), centre, 4, (180, 45, 40), -1)
    assert appearance(spotted).change_from(appearance(mucosa)) > VISIBLE_CHANGE
    assert appearance(mucosa[::-1].copy()).change_from(appearance(mucosa)) < VISIBLE_CHANGE / 3


def test_no_real_bleeding_frame_is_dropped_even_when_it_is_nearly_black(capsule):
    bleeding = [s for s in read_manifests([capsule / "frames.csv"]) if Label.BLEEDING in s.labels]
    assert len(bleeding) > 1000
    for frame in read_frames(bleeding):
        assert assessable(Appearance.of(frame))
        assert assessable(Appearance.of(Frame(0, frame.pixels // 3, frame.field)))


def test_next_to_no_real_frame_of_any_kind_is_dropped(capsule):
    everything = read_manifests([capsule / "frames.csv"])
    samples = [sample for place, sample in enumerate(everything) if place % 1000 < 40]
    dropped = [not assessable(Appearance.of(frame)) for frame in read_frames(samples)]
    assert np.mean(dropped) < 0.001
