import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.methods.paper.synopsis.descriptors import (
    DESCRIPTORS,
    GABOR_FREQUENCIES,
    describe,
    dominant_colours,
    edge_histogram,
    homogeneous_texture,
)
from core.study import Frame
from tests.pictures import mucosa

EVERYWHERE = np.ones((128, 128), bool)
Y, X = np.mgrid[:128, :128]


@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([1, 2, 256]))
def test_any_picture_has_24_and_80_and_14_finite_values(height, width, levels):
    pixels = np.random.default_rng(0).integers(0, levels, (height, width, 3), np.uint8)
    values = describe(Frame.of(pixels))
    assert [len(values[part]) for part in DESCRIPTORS.values()] == [24, 80, 14]
    assert np.isfinite(values).all()
    assert values[3:24:4].sum() == pytest.approx(1)


def test_six_patches_are_the_six_dominant_colours():
    colours = np.uint8(
        [[30, 10, 10], [0, 0, 220], [200, 0, 0], [0, 170, 0], [230, 190, 60], [250] * 3]
    )
    rows = [8, 16, 40, 24, 10, 30]
    view = colours.repeat(rows, axis=0)[:, None].repeat(128, axis=1)
    found = dominant_colours(view, EVERYWHERE).reshape(6, 4)
    luv = cv2.cvtColor(colours[None].astype(np.float32) / 255, cv2.COLOR_RGB2Luv)[0]
    np.testing.assert_allclose(found[:, :3], luv, atol=0.01)
    np.testing.assert_allclose(found[:, 3], np.divide(rows, 128))


@pytest.mark.parametrize(
    ("kind", "block"),
    list(enumerate([[1, -1, 1, -1], [1, 1, -1, -1], [1, 0, 0, -1], [0, 1, -1, 0], [1, -1, -1, 1]])),
)
def test_each_kind_of_edge_is_counted_in_its_own_part(kind, block):
    grey = np.full((128, 128), 100, np.float32)
    grey[32:64, 64:96] += 20 * np.tile(np.reshape(block, (2, 2)), (16, 16))
    expected = np.zeros((4, 4, 5))
    expected[1, 2, kind] = 1
    np.testing.assert_array_equal(edge_histogram(grey, EVERYWHERE), expected.ravel())


@pytest.mark.parametrize("channel", range(6))
def test_a_grating_excites_its_own_gabor_channel(channel):
    frequency, angle = GABOR_FREQUENCIES[channel // 3], channel % 3 * np.pi / 3
    grey = 100 + 20 * np.sin(2 * np.pi * frequency * (X * np.cos(angle) + Y * np.sin(angle)))
    texture = homogeneous_texture(grey.astype(np.float32), EVERYWHERE)
    assert texture[:2] == pytest.approx([100, 20 / 2**0.5], abs=1)
    assert texture[2::2].argmax() == channel


def test_the_margin_is_neither_a_colour_nor_an_edge():
    values = describe(Frame.of(mucosa(grain=0)))
    assert values[0:24:4].min() > 45
    assert not values[DESCRIPTORS["edge"]].any()
