import cv2
import numpy as np
import pytest

from core.analysis.camera_marks import CameraMarks
from core.manifests.frames import read_frames
from core.manifests.manifest import read_manifests

SIZE = 224
FIELD = np.hypot(*(np.indices((SIZE, SIZE)) - 111.5)) < 108
RING = cv2.circle(np.zeros((SIZE, SIZE), np.uint8), (112, 112), 98, 1, 3).view(bool)
SPOT = cv2.circle(np.zeros((SIZE, SIZE), np.uint8), (80, 90), 4, 1, -1).view(bool)


@pytest.fixture(scope="module")
def views(capsule):
    samples = [one for one in read_manifests([capsule / "frames.csv"]) if one.source == "see-ai"]
    return [frame.view(SIZE) * FIELD[..., None] for frame in read_frames(samples[::350])]


def darkened(view, where):
    return np.where(where[..., None], view * 0.8, view).astype(np.uint8)


def test_a_ring_that_stays_while_the_mucosa_moves_is_taken_out_and_a_lesion_is_left(views):
    marks = CameraMarks.in_views([darkened(view, RING) for view in views], FIELD)
    assert marks.lie_near((112, 14)) and not marks.lie_near((80, 90))
    lesion = darkened(views[3], SPOT)
    ringed = darkened(lesion, RING)
    cleaned = marks.removed_from(ringed, FIELD)
    before, after = (cv2.absdiff(one, lesion)[RING].mean() for one in (ringed, cleaned))
    assert after < before / 3
    assert np.array_equal(cleaned[SPOT], lesion[SPOT])


def test_a_view_without_the_ring_is_not_given_its_opposite(views):
    marks = CameraMarks.in_views([darkened(view, RING) for view in views], FIELD)
    assert cv2.absdiff(marks.removed_from(views[3], FIELD), views[3])[RING].mean() < 2


def test_a_lesion_that_the_capsule_rests_on_is_no_mark(views):
    noise = np.random.default_rng(0).integers(0, 6, (36, SIZE, SIZE, 3), np.uint8)
    resting = [cv2.add(darkened(views[0], SPOT), each) for each in noise]
    assert not CameraMarks.in_views([*resting, *views[1:5]], FIELD).contrast.any()
