"""Two cameras, the field of view, the burnt-in clock, and what was filmed outside the body."""

import numpy as np
from PySide6.QtCore import QPointF

from app.widgets import theme
from app.workstation.actions import Act
from app.workstation.reading.timeline_rows import UNASSESSED
from core.analysis import Status
from core.labels import Label
from core.report.overlay import rgb
from tests.studies import make_video
from tests.workstation import pixels_of, until


def test_two_drags_make_two_cameras_and_a_finding_says_which(read, tmp_path):
    reader = read(path=make_video(tmp_path / "two.mp4", 20, size=128)).go_to(5).press(Act.GASTRIC)
    before = reader.window.session
    reader.window.commands[Act.FIELD].trigger()
    sheet = reader.question.sheet
    until(lambda: sheet.view.image)
    reader.question.two_cameras.setChecked(True)
    for corners in (((2, 30), (60, 90)), ((66, 30), (126, 90))):
        reader.drag(sheet, *(sheet.placing().map(QPointF(*at)).toPoint() for at in corners))
    reader.question.buttons["Use this field"].click()
    until(lambda: reader.window.session not in (None, before))
    reader.analysed()
    assert reader.study.drawn == reader.review.drawn_fields == ((2, 30, 60, 90), (66, 30, 126, 90))
    assert reader.review.landmarks.gastric == 4
    assert [(tile.picture.index, tile.camera) for tile in reader.viewer.tiles] == [(4, 0), (4, 1)]
    reader.press(Act.CAMERA, Act.CAPTURE, "Esc")
    assert reader.review.findings[0].camera == 1
    assert "camera 2" in reader.panels.findings.cards.card(0).detail


def test_the_burnt_in_clock_gives_the_times(read):
    def clock(rows):
        rows["clock"] = 3600 + np.arange(len(rows)) // 2

    reader = read(adjust=clock).go_to("01:01:00")
    assert reader.describe(reader.index) == "01:01:00 · frame 121"
    assert "the burnt-in clock" in reader.header.facts.text()


def test_outside_the_body_is_marked_and_nothing_is_suggested_before_the_stomach(read):
    outside = dict.fromkeys(range(20), Status.OUTSIDE)
    reader = read({Label.LESION: {5: 0.9, 25: 0.9, 80: 0.9}}, status=outside)
    x, y = reader.timeline.point_of(10, UNASSESSED.top + 0.5).toTuple()
    row = pixels_of(reader.timeline.viewport())[y, x - 4 : x + 4].tolist()
    assert list(rgb(theme.OUTSIDE)) in row
    assert [each.event.best for each in reader.suggestions.events] == [25, 80]
    reader.go_to(31).press(Act.GASTRIC)
    assert [each.event.best for each in reader.suggestions.events] == [80]
