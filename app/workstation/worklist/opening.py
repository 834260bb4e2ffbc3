"""The slow part of opening and listing studies, for a worker to do."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from app.workstation.analysis.queue import Source
from core.errors import VillusError
from core.home import home, private_folder
from core.review import Record, RecordInUse, open_record
from core.study import SeveralClips, find_studies, study_clock


def open_for_reading(source: Source) -> Record | SeveralClips:
    """The study's record; for viewing only if another window has it."""
    try:
        study = source.open()
    except SeveralClips as question:
        return question
    try:
        record = open_record(study)
    except RecordInUse:
        record = open_record(study, read_only=True)
    # Each of these is slow the first time, so it is not left to the window's thread.
    _ = study_clock(study, record.review.timing), study.cameras, study.is_screen_recording
    return record


def open_demo() -> Record | SeveralClips:
    from core.synthetic.demo import demo_study

    return open_for_reading(Source(demo_study(private_folder(home() / "demo"))))


def enlist(paths: Sequence[Path]) -> Iterator[Source | VillusError]:
    """Put studies on the worklist. One that cannot be opened does not stop the rest."""
    for path in paths:
        for found in find_studies(path):
            try:
                with open_record(Source(found).open(), read_only=True) as record:
                    yield Source.of(record.study)
            except VillusError as error:
                yield error
