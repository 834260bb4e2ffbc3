"""The slow part of opening and listing studies, for a worker to do."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from app.workstation.analysis.queue import StudyAddress
from core.errors import VillusError
from core.home import home, private_folder
from core.records import Record, open_record
from core.review import Reader
from core.study import SeveralClips, find_studies, study_clock


def open_for_reading(source: StudyAddress, reader: Reader) -> Record | SeveralClips:
    try:
        study = source.open()
    except SeveralClips as question:
        return question
    record = open_record(study, reader)
    record.study = study = study.with_drawn(record.review.drawn_fields)
    # Each of these is slow the first time, so it is not left to the window's thread.
    _ = study_clock(study, record.review.timing), study.cameras, study.is_screen_recording
    return record


def open_demo(reader: Reader) -> Record | SeveralClips:
    from core.synthetic.demo import demo_study

    return open_for_reading(StudyAddress(demo_study(private_folder(home() / "demo"))), reader)


def enlist(paths: Sequence[Path]) -> Iterator[StudyAddress | VillusError]:
    """Put studies on the worklist. One that cannot be opened does not stop the rest."""
    for path in paths:
        try:
            studies = find_studies(path)
        except VillusError as error:
            yield error
            continue
        for found in studies:
            try:
                study = StudyAddress(found).open()
                with open_record(study, read_only=True) as record:
                    yield StudyAddress.of(study.with_drawn(record.review.drawn_fields))
            except VillusError as error:
                yield error
