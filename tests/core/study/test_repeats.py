import cv2
import numpy as np

from core.study import Frame, repeats
from tests.exports import WHITE, compressed, picture

VIEW = picture(width=224, height=224)


def with_pointer(x):
    return cv2.fillPoly(VIEW.copy(), [np.add([(0, 0), (0, 9), (6, 7)], (x, 100))], WHITE)


def test_compression_and_a_pointer_make_no_new_frame():
    field = Frame.of(VIEW).field
    assert repeats(*(field.view(compressed(VIEW, quality), 224) for quality in (80, 90)))
    assert repeats(with_pointer(60), with_pointer(120))


def test_movement_light_or_the_smallest_red_spot_does():
    assert not repeats(np.roll(VIEW, 2, axis=1), VIEW)
    assert not repeats(cv2.convertScaleAbs(VIEW, alpha=1.04), VIEW)
    for before in (VIEW, with_pointer(60)):
        assert not repeats(cv2.circle(VIEW.copy(), (150, 150), 3, (170, 40, 30), -1), before)
