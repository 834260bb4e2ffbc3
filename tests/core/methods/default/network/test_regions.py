import cv2
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from core.methods.default.network.outputs import MAP_SIZE
from core.methods.default.network.regions import MOST_REGIONS, propose
from tests.pictures import distances


def map_of(*lines):
    """The map of a network that is sure of these worms, each 8 pixels wide in a view of 256."""
    cover = np.zeros((256, 256), np.float32)
    cv2.polylines(cover, [np.rint(line).astype(np.int32) for line in lines], False, 1, 8)
    return 12 * cv2.resize(cover, (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA) - 6


@given(start=st.floats(0, 6.3), sweep=st.floats(1, 4.5), radius=st.floats(30, 100))
def test_the_outline_and_centre_line_follow_a_curled_body(start, sweep, radius):
    angles = np.linspace(start, start + sweep, 300)
    line = 128 + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    [region] = propose(map_of(line), 256, cells=12)
    assert distances(region.centre_line, line).max() < 4
    assert distances(line[[0, -1]], region.centre_line[[0, -1]]).max() < 8
    assert distances(region.outline, line).max() < 9
    assert all(cv2.pointPolygonTest(region.outline, point, False) > 0 for point in line[10:-10])


def test_worms_come_best_first():
    logits = map_of(np.array([[30, 30], [30, 200]]), np.array([[200, 30], [200, 200]]))
    logits[:, :28] = np.minimum(logits[:, :28], 2)
    assert [round(one.centre_line[0, 0] / 10) for one in propose(logits, 256, cells=12)] == [20, 3]


def test_a_speck_scores_far_below_a_worm_with_the_same_peak():
    logits = map_of(np.array([[200, 30], [200, 200]]))
    logits[10, 10] = logits.max()
    worm, speck = propose(logits, 256, cells=12)
    assert worm.logit > 4 > -4 > speck.logit


@given(seed=st.integers(0, 1000), level=st.floats(-20, -2))
def test_any_map_gives_a_few_regions_inside_the_view(seed, level):
    logits = np.random.default_rng(seed).normal(0, 3, (MAP_SIZE, MAP_SIZE)).astype(np.float32)
    regions = propose(logits + np.float32(level), 256, cells=12)
    assert 1 <= len(regions) <= MOST_REGIONS
    for region in regions:
        points = np.vstack([region.outline, region.centre_line])
        assert ((points >= 0) & (points < 256)).all()
