import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.methods import load_method
from core.study import FieldOfView, Frame, open_study
from tests.exports import SHAPES, compressed, inside, picture
from tests.studies import make_stills, make_video


def exported(pixels, margins=(32, 32, 32, 32), grey=0):
    """The picture inside a margin, with lettering along its top and bottom."""
    left, top, right, bottom = margins
    frame = np.pad(pixels, ((top, bottom), (left, right), (0, 0)))
    frame[~frame.any(axis=2)] = grey
    ink = (255, 255, 255) if grey < 128 else (0, 0, 0)
    for y in (18, len(frame) - 8):
        cv2.putText(frame, "01:12:08 J.S. PillCam SB3", (4, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, ink)
    return frame


@pytest.mark.parametrize("grey", [0, 16, 255])
@pytest.mark.parametrize("margins", [(32, 32, 32, 32), (110, 27, 110, 27), (150, 30, 21, 45)])
@pytest.mark.parametrize(("shape", "width"), [*((s, 256) for s in SHAPES), ("rectangle", 342)])
def test_margin_and_lettering_do_not_change_the_view(shape, width, margins, grey):
    bare = picture(shape, width)
    frame = Frame.of(compressed(exported(bare, margins, grey)))
    left, top, _, _ = margins
    assert frame.field.box == pytest.approx((left, top, left + width, top + 256), abs=1)
    assert np.abs(frame.view(128).astype(int) - Frame.of(bare).view(128)).mean() < 4
    assert (frame.field.mask(128) != inside(shape, 128, 128)).mean() < 0.03


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("margin", [0, 32])
@given(angle=st.floats(0, 6.3), reach=st.floats(40, 150))
def test_a_dark_lumen_at_the_rim_does_not_shrink_a_field(shape, margin, angle, reach):
    y, x = np.indices((128, 128)) * 2 - 128
    away = np.hypot(x - 120 * np.cos(angle), y - 120 * np.sin(angle))
    light = cv2.resize(np.clip((away - reach) / 50, 0, 1), (256, 256))[..., None]
    dark = (picture(shape) * light).astype(np.uint8)
    field = Frame.of(np.pad(dark, ((margin,), (margin,), (0,)))).field
    assert field.box == pytest.approx((margin, margin, margin + 256, margin + 256), abs=1)
    assert field.mask(256)[inside(shape, 256, 256)].mean() > 0.99


def test_blanking_keeps_the_picture_and_no_lettering():
    bare = picture("clipped circle")
    frame = exported(bare)
    blanked = Frame.of(frame).field.blank_margin(frame)
    assert np.array_equal(blanked, np.pad(bare, ((32,), (32,), (0,))))


@pytest.mark.parametrize("key_frames", ["10", "1000"])
def test_a_title_and_a_dark_opening_do_not_fool_a_video(key_frames, tmp_path):
    lit = exported(picture("octagon", 128, 128))
    title, dark = np.full_like(lit, (30, 60, 200)), exported(np.zeros((128, 128, 3), np.uint8))
    options = {"g": key_frames, "sc_threshold": "0", "preset": "ultrafast"}
    path = make_video(tmp_path / "a.mp4", [title] + [dark] * 60 + [lit] * 40, options=options)
    with open_study(path).reader() as reader:
        fields = {reader.read(index).field for index in (0, 30, 100)}
    (field,) = fields
    assert field.box == (32, 32, 160, 160)
    assert (field.mask(128) != inside("octagon", 128, 128)).mean() < 0.03


def test_stills_from_several_makes_each_have_their_own_field(tmp_path):
    makes = [exported(picture("clipped circle")), picture("octagon", 320, 320)] * 2
    with open_study(make_stills(tmp_path, makes)).reader() as reader:
        boxes = [frame.field.box for frame in reader.frames()]
    assert boxes == [(32, 32, 288, 288), (0, 0, 320, 320)] * 2


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 2**32 - 1), st.integers(1, 256))
def test_any_picture_has_a_view(width, height, seed, brightest):
    pixels = np.random.default_rng(seed).integers(0, brightest, (height, width, 3), np.uint8)
    assert Frame.of(pixels).view(32).shape == (32, 32, 3)


@given(st.integers(0, 99), st.integers(0, 63))
def test_a_point_of_a_view_leads_back_to_its_pixel(x, y):
    field = FieldOfView((20, 10, 120, 74))
    pixels = np.zeros((90, 140, 3), np.uint8)
    pixels[10 + y, 20 + x] = 255
    weights = field.view(pixels, 400)[..., 0]
    in_view = [[np.average(axis, weights=weights) for axis in np.indices((400, 400))[::-1]]]
    assert field.to_frame(in_view, 400)[0] == pytest.approx((20 + x, 10 + y), abs=0.15)
    assert field.from_frame(field.to_frame(in_view, 400), 400) == pytest.approx(np.array(in_view))


@pytest.mark.parametrize("make", ["see-ai", "aiims"])
def test_real_stills_keep_their_whole_picture_and_lose_their_corners(make, capsule):
    for path in sorted((capsule / "stills" / make).iterdir())[:: 250 if make == "see-ai" else 9]:
        frame = open_study(path).reader().read(0)
        assert frame.field.box == (0, 0, 224, 224)
        assert not frame.view(224)[:16, :16].any()
        assert frame.field.mask(224).mean() > 0.87
        assert Frame.of(exported(frame.pixels)).field.box == pytest.approx(
            (32, 32, 256, 256), abs=1
        )


def test_margin_and_lettering_move_no_score(capsule):
    paths = [
        *sorted((capsule / "stills" / "see-ai").iterdir())[::3000],
        *sorted((capsule / "stills" / "aiims").iterdir())[::60],
        *sorted((capsule / "videos").iterdir())[:2],
    ]
    bare = [open_study(path).reader().read(0) for path in paths]
    framed = [Frame.of(exported(frame.pixels)) for frame in bare]
    method = load_method()
    moved = np.abs(method.examine(bare).rows["scores"] - method.examine(framed).rows["scores"])
    assert np.nanmax(moved.mean(axis=0)) <= 0.02
