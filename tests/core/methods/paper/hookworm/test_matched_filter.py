import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.methods.paper.hookworm.enhancement import enhance, guided_filter, intensity
from core.methods.paper.hookworm.matched_filter import (
    filter_bank,
    tubular_regions,
    tubular_response,
)
from tests.pictures import FIELD, mucosa, straight_line, with_tube
from tests.plain import plain_product


def test_the_bank_is_36_zero_mean_kernels_of_length_nine():
    bank = filter_bank()
    assert bank.shape == (3, 12, 17, 17)
    assert np.abs(bank.sum(axis=(2, 3))).max() < 1e-5
    for sigma, kernel in zip((1.2, 1.6, 2.0), bank[:, 0], strict=True):
        assert kernel.any(axis=1).sum() == 9
        gaussian = np.exp(-(np.arange(-3, 4) ** 2) / (2 * sigma**2))
        assert np.corrcoef(kernel[8, 5:12], gaussian)[0, 1] == pytest.approx(1)


@settings(max_examples=10)
@given(st.integers(17, 80), st.integers(17, 80), st.integers(0, 99))
def test_the_response_is_that_of_36_plain_filters_at_any_size(height, width, seed):
    grey = np.random.default_rng(seed).random((height, width), np.float32)
    np.testing.assert_allclose(tubular_response(grey) ** 3, plain_product(grey), atol=1e-6)


def test_a_real_frame_gets_the_regions_of_the_plain_filters(capsule):
    picture = cv2.imread(str(capsule / "stills" / "aiims" / "worm1_1425.jpg"), cv2.IMREAD_COLOR_RGB)
    grey = enhance(intensity(cv2.resize(picture, (256, 256))))
    fast = tubular_regions(tubular_response(grey), FIELD)
    plain = tubular_regions(np.cbrt(plain_product(grey)), FIELD)
    assert fast.sum() > 1000
    assert (fast != plain).sum() <= 3


@pytest.mark.parametrize(("contrast", "polarity"), [(40, 0), (-40, 1)])
def test_a_tube_answers_only_in_its_own_polarity(contrast, polarity):
    grey = intensity(with_tube(mucosa(grain=0), straight_line(30), 5, contrast))
    response = tubular_response(grey)[:, 127, 127]
    assert response[polarity] > 0.03
    assert response[1 - polarity] < response[polarity] / 5


def test_negative_responses_do_not_multiply_into_a_positive_one():
    y, x = np.mgrid[-20:21, -20:21]
    pit = (1 - np.exp(-(x**2 + y**2) / 18)).astype(np.float32)
    assert tubular_response(pit)[0, 20, 20] == 0


def test_the_guided_filter_smooths_grain_and_keeps_a_strong_edge():
    step = np.tile(np.repeat(np.float32([0.1, 0.9]), 32), (64, 1))
    grainy = step + np.random.default_rng(0).normal(0, 0.02, step.shape).astype(np.float32)
    smooth = guided_filter(grainy)
    assert smooth[:, :12].std() < 0.004
    assert (smooth[:, 32] - smooth[:, 31]).mean() > 0.65
    assert enhance(grainy)[:, :12].std() > 0.05
