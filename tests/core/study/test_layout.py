import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.errors import VillusError
from core.study import Frame, open_study
from core.study.layout import find_layout
from tests.exports import SHAPES, THEMES, compressed, lettered, paired, picture, window
from tests.studies import make_dicom, make_stills, make_video

SIDE = 128
QUICK = {"g": "4", "preset": "ultrafast"}


def views(shape="clipped circle", count=8, first=0, width=SIDE):
    return [picture(shape, width, SIDE, seed) for seed in range(first, first + count)]


def with_margin(view):
    return lettered(np.pad(view, ((16,), (16,), (0,))), ("01:12:08", 2, 12), size=11)


def first_frame(study):
    with study.reader() as reader:
        return reader.read(0)


def near(*boxes):
    return [pytest.approx(box, abs=2) for box in boxes]


def boxes_of(fields):
    return [field.box for field in fields]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(("gap", "margin"), [(0, 0), (10, 0), (0, 16), (60, 16)])
@pytest.mark.parametrize("count", [1, 8])
def test_both_cameras_are_found(shape, axis, gap, margin, count):
    export = with_margin if margin else np.asarray
    both = zip(views(shape, count), views(shape, count, 50), strict=True)
    frames = [compressed(paired(export(a), export(b), axis, gap)) for a, b in both]
    layout = find_layout(frames, None)
    first = np.array([margin, margin, margin + SIDE, margin + SIDE])
    second = first + (SIDE + 2 * margin + gap) * np.array([axis, 1 - axis] * 2)
    assert boxes_of(layout.fields) == near(tuple(first), tuple(second))
    assert not layout.on_screen


@pytest.mark.parametrize("kind", ["video", "dicom", "stills"])
def test_each_camera_has_the_view_and_picture_of_its_own_export(kind, tmp_path):
    alone = [[with_margin(view) for view in views(first=first)] for first in (0, 50)]
    frames = list(map(paired, *alone, strict=True))
    path = {
        "video": lambda: make_video(tmp_path / "a.avi", frames, codec="png", pixel_format="rgb24"),
        "dicom": lambda: make_dicom(tmp_path / "a.dcm", frames),
        "stills": lambda: make_stills(tmp_path, frames),
    }[kind]()
    study = open_study(path)
    frame = first_frame(study)
    assert (study.cameras, study.is_screen_recording) == (2, False)
    assert np.array_equal(frame.picture(), frames[0])
    for camera, own in zip(frame.cameras(), alone, strict=True):
        assert np.array_equal(camera.picture(), own[0])
        assert np.array_equal(camera.view(64), Frame.of(own[0]).view(64))


@pytest.mark.parametrize("dark", [0, 1])
def test_a_camera_that_is_dark_for_most_of_a_study_is_found(dark, tmp_path):
    cameras = [views(count=60), views(count=60, first=60)]
    cameras[dark][:55] = [view // 60 for view in cameras[dark][:55]]
    study = open_study(
        make_video(tmp_path / "a.mp4", map(paired, *cameras, strict=True), options=QUICK)
    )
    assert boxes_of(first_frame(study).fields) == near((0, 0, 128, 128), (128, 0, 256, 128))


def test_a_damaged_frame_still_has_two_cameras(tmp_path):
    make_stills(tmp_path, [paired(view, view) for view in views()])
    (tmp_path / "1.png").write_bytes(b"damaged")
    assert [camera.pixels for camera in first_frame(open_study(tmp_path)).cameras()] == [None] * 2


@settings(max_examples=60)
@given(
    shape=st.sampled_from(list(SHAPES)),
    width=st.sampled_from([128, 171, 228]),
    left=st.sampled_from([0, 16, 64, 128]),
    right=st.sampled_from([0, 16, 64, 128]),
    fold=st.sampled_from([0, 5, 20]),
    count=st.sampled_from([1, 8]),
)
def test_one_camera_is_never_taken_for_two(shape, width, left, right, fold, count):
    """Not even beside an empty panel, or with a dark fold down its middle."""
    light = np.clip((np.abs(np.arange(width) - width / 2) - fold + 5) / 20, 0, 1) if fold else 1
    shaded = [(view * np.reshape(light, (-1, 1))) for view in views(shape, count, width=width)]
    frames = [np.pad(view.astype(np.uint8), ((0, 0), (left, right), (0, 0))) for view in shaded]
    layout = find_layout(frames, None)
    assert layout is None or len(layout.fields) == 1


def test_something_that_moves_in_a_still_picture_is_not_the_field(tmp_path):
    frames = [np.pad(picture(), ((0,), (100,), (0,))) for _ in range(12)]
    for step, frame in enumerate(frames):
        frame[80:176, 180:276] = (20 * step, 60, 30)
    study = open_study(make_video(tmp_path / "a.mp4", frames, options=QUICK))
    assert boxes_of(first_frame(study).fields) == near((100, 0, 356, 256))
    assert not study.is_screen_recording


def recording(path, boxes, theme="dark", shape="clipped circle"):
    frames = (
        window(views(shape, len(boxes), 2 * step), boxes, 9 * step, shape=(360, 640), theme=theme)
        for step in range(16)
    )
    return open_study(make_video(path / "a.mp4", frames, options={**QUICK, "g": "2"}))


@pytest.mark.parametrize(
    ("theme", "shape", "boxes"),
    [
        *((theme, "clipped circle", [(301, 55, 521, 275)]) for theme in THEMES),
        ("light", "circle", [(20, 120, 140, 240)]),
        ("blue", "rectangle", [(400, 60, 600, 260)]),
        ("dark", "octagon", [(60, 60, 260, 260), (290, 60, 490, 260)]),
    ],
)
def test_a_screen_recording_shows_its_fields_alone(theme, shape, boxes, tmp_path):
    study = recording(tmp_path, boxes, theme, shape)
    frame = first_frame(study)
    assert (study.is_screen_recording, study.cameras) == (True, len(boxes))
    assert boxes_of(frame.fields) == near(*boxes)
    assert [camera.box for camera in frame.cameras()] == near(*boxes)
    for camera, view in zip(frame.cameras(), views(shape, 2), strict=False):
        assert np.abs(camera.view(64).astype(int) - Frame.of(view).view(64)).mean() < 8


@pytest.mark.parametrize("theme", ["blue", "black"])
def test_a_recording_may_begin_and_end_with_other_windows(theme):
    box = (301, 55, 521, 275)
    frames = [window([view], [box], 0, shape=(360, 640), theme=theme) for view in views(count=16)]
    frames[0][:] = frames[1][:] = (20, 90, 160)
    frames[-2][50:300, 100:500] = frames[-1][50:300, 100:500] = 240
    layout = find_layout(frames, None)
    assert (boxes_of(layout.fields), layout.on_screen) == (near(box), True)


def test_a_mosaic_is_shown_whole_and_has_no_field_that_was_found():
    four = [
        paired(
            paired(*views(count=2, first=at), gap=8),
            paired(*views(count=2, first=at + 9), gap=8),
            0,
            8,
        )
        for at in range(8)
    ]
    (field,) = find_layout(four, None).fields
    assert (field.box, field.found) == ((0, 0, 264, 264), False)


def test_a_drawn_box_takes_the_place_of_what_was_found(tmp_path):
    boxes = [(60, 60, 260, 260), (290, 60, 490, 260)]
    study = recording(tmp_path, boxes)
    rough = study.with_drawn([(275, 45, 510, 272)])
    assert (rough.cameras, rough.fingerprint) == (1, study.fingerprint)
    assert [first_frame(rough).box] == near(boxes[1])
    assert not first_frame(rough).view(64)[:4, :4].any()
    assert first_frame(study.with_drawn([(500, -20, 700, 99)])).box == (500, 0, 640, 99)
    assert boxes_of(first_frame(rough.with_drawn([])).fields) == near(*boxes)
    with pytest.raises(VillusError, match="too small"):
        study.with_drawn([(10, 10, 12, 300)])
