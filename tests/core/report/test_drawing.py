from dataclasses import replace

import numpy as np
import pytest

from core.analysis import Status
from core.labels import Label
from core.pictures import decode_png
from core.records import open_by_id
from core.report import bar
from core.report.gather import gather
from core.report.gut_map import WIDTH, GutMap
from core.report.overlay import frame_overlay, overlay, rgb, strokes
from core.review import Mark, Shape
from core.study import Frame
from tests.methods import analysis_of, candidate
from tests.records import file_study
from tests.reports import edited, finding

GREY = np.full((256, 256, 3), 90, np.uint8)


def drawn_on(pixels):
    return (pixels != 90).any(axis=2)


def test_an_outline_surrounds_the_worm_and_hides_none_of_it():
    overlapping = [(Label.HOOKWORM, candidate(x, 60).outline) for x in (100, 110)]
    drawn = drawn_on(overlay(GREY, strokes(GREY.shape, outlines=overlapping)))
    assert not drawn[60:81, 100:131].any()
    sides = drawn[70, 94:100], drawn[70, 131:137], drawn[54:60, 110], drawn[81:87, 110]
    assert all(side.any() for side in sides)


@pytest.mark.parametrize("scale", [1, 2])
def test_a_mark_stays_on_its_pixels_when_the_picture_is_scaled(scale):
    circle = strokes(GREY.shape, marks=[Mark(Shape.CIRCLE, (60, 180), (80, 180))])
    larger = GREY.repeat(scale, 0).repeat(scale, 1)
    points = (np.argwhere(drawn_on(overlay(larger, circle, scale))) + 0.5) / scale - 0.5
    assert np.hypot(*(points - (180, 60)).T) == pytest.approx(20, abs=2.5)


def test_a_frame_shows_its_own_candidates(case):
    assert drawn_on(frame_overlay(Frame(40, GREY), case.analysis, case.synopsis)).any()
    assert not drawn_on(frame_overlay(Frame(41, GREY), case.analysis, case.synopsis)).any()


def test_the_bar_shows_one_frame_in_a_hundred_thousand_and_what_was_not_judged(case):
    frames = 100_000
    pending = dict.fromkeys(range(90_000, frames), Status.PENDING)
    pending |= dict.fromkeys(range(50_000, 60_000), Status.NOT_ASSESSABLE)
    analysis = analysis_of(frames, {Label.POLYP: {25_000: 0.9}}, status=pending)
    record = open_by_id(file_study(1, signing=False, frames=frames))
    long = replace(case, study=None, record=record, analysis=analysis)
    strips = {strip.name: decode_png(strip.png)[0] for strip in bar.synopsis_bar(long).strips}
    polyp = np.flatnonzero((strips["Polyp"] == rgb(Label.POLYP.colour)).all(axis=1))
    assert polyp.tolist() == [279, 280, 281]
    assert tuple(strips["Nothing flagged"][-50]) == rgb(bar.UNANALYSED)
    assert tuple(strips["Bubbles"][600]) == rgb(bar.NOT_ASSESSABLE)


def test_findings_that_lie_close_together_all_show_on_the_map(case):
    contents = gather(edited(case, findings=(finding(30),)))
    [one], gut_map = contents.findings, GutMap(contents)
    pictures = (one.pictures[0].model_copy(update={"transit_index": n / 999}) for n in range(1000))
    line = gut_map.line([one.model_copy(update={"pictures": (each,)}) for each in pictures], ())
    inked = line[len(line) // 2].max(axis=1) < 128
    assert inked.mean() >= sum(gut_map.routes[1:]) / WIDTH
