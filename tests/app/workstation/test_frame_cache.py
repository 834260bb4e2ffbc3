from collections.abc import Iterator
from contextlib import closing

import pytest
from PySide6.QtCore import Qt

from app.workstation.state.frame_cache import FrameCache, Request, Urgency
from core.study import open_study
from tests.studies import make_video
from tests.workstation import until, wait


@pytest.fixture
def thumbnails(qapp, tmp_path) -> Iterator[FrameCache]:
    """Of a video with a key frame every 20, held back so that all the wishes come first."""
    video = make_video(tmp_path / "study.mp4", 80, options={"g": "20", "sc_threshold": "0"})
    with closing(FrameCache(open_study(video), budget=1 << 20, size=32)) as cache:
        cache.hold_back(True)
        yield cache


def order_of_arrival(cache: FrameCache, count: int) -> list[int]:
    frames: list[int] = []
    cache.arrived.connect(
        lambda each: frames.append(each.frame), Qt.ConnectionType.DirectConnection
    )
    cache.hold_back(False)
    until(lambda: len(frames) == count)
    return frames


def test_thumbnails_on_the_way_to_the_most_urgent_are_made_in_passing(thumbnails) -> None:
    thumbnails.want("cards", map(Request, [35, 5, 30, 38, 22]))
    assert order_of_arrival(thumbnails, 5) == [22, 30, 35, 5, 38]


def test_the_more_urgent_wishes_go_first_and_among_equals_the_newer(thumbnails) -> None:
    thumbnails.want("older", [Request(0)])
    thumbnails.want("newer", [Request(20)])
    thumbnails.want("strip", [Request(40)], Urgency.ASIDE)
    thumbnails.want("next page", [Request(60)], Urgency.LATER)
    assert order_of_arrival(thumbnails, 4) == [20, 0, 40, 60]


def test_nothing_is_decoded_while_the_cache_is_held_back(thumbnails) -> None:
    thumbnails.want("cards", [Request(0)])
    wait(0.2)
    assert thumbnails.get(Request(0)) is None
    assert order_of_arrival(thumbnails, 1) == [0]
