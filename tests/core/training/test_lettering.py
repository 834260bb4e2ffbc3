import numpy as np
import pytest

from core.study.lettering.networks import ALPHABET, read_strip
from core.training.lettering.drawing import Pen, as_video
from core.training.lettering.strips import drawn_strips
from tests.exports import BOLD, picture


def test_drawn_strips_say_what_their_classes_spell():
    strips, spellings = drawn_strips([BOLD], [picture()[..., 1]], seed=1)
    agreed = []
    for strip, spelling in zip(strips, spellings, strict=True):
        classes = read_strip(strip).argmax(axis=1)
        read = classes[(classes > 0) & (np.diff(classes, prepend=0) != 0)]
        agreed.append(read.tolist() == spelling[spelling > 0].tolist())
    assert np.mean(agreed) > 0.7
    assert set(spellings.ravel()) == set(range(len(ALPHABET)))


@pytest.mark.parametrize(("quantiser", "has_ghost"), [(2, False), (31, True)])
def test_coarse_video_leaves_a_ghost_of_the_digit_before(quantiser, has_ghost):
    pen = Pen(BOLD, 14, smooth=True)
    before, now = pen.write("5"), pen.write("6")
    _, shown = as_video(np.stack([before, now]), quantiser, (3, 5))
    change = before.astype(float) - now
    left_over = ((shown.astype(float) - now) * change).sum() / (change**2).sum()
    assert (left_over > 0.2) == has_ghost
