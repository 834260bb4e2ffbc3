import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QEvent

from app.jobs import stop_all
from app.widgets.theme import apply_theme
from app.workstation.analysis import queue
from core.analysis.results import Batch
from core.analysis.store import Store
from core.analysis.threads import examine_on_threads
from core.labels import Label
from core.methods.choice import chosen
from core.records import open_record
from core.study import open_study
from tests.methods import ThresholdMethod, analysis_of
from tests.reviews import NURSE
from tests.studies import make_video
from tests.workstation import Reader, until

FRAMES = 240


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    return make_video(tmp_path_factory.mktemp("study") / "study.mp4", FRAMES)


@pytest.fixture
def method(monkeypatch):
    """A method whose answers are known. It examines frames while ``going`` is set."""
    method = ThresholdMethod(chosen().version, missed={Label.LESION: 0.25})
    method.going = threading.Event()
    method.going.set()

    def examiner(*task, stop):
        with closing(examine_on_threads(*task, workers=1)) as batches:
            for batch in batches:
                yield batch
                while not (method.going.is_set() or stop.wait(0.01)):
                    pass

    monkeypatch.setattr(queue, "_load_once", lambda: method)
    monkeypatch.setattr(queue, "examine_in_background", examiner)
    return method


@pytest.fixture(scope="session")
def themed(qapp):
    apply_theme(qapp)
    return qapp


@pytest.fixture
def readers(qtbot, themed):
    """Makes readers, each with a window. A test fails if closing them leaves a thread behind."""
    made = []
    yield lambda **options: made.append(Reader(**options)) or made[-1]
    for reader in made:
        reader.window.close()
        until(reader.window.isHidden)
        reader.window.deleteLater()
    stop_all()
    themed.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread for thread in threading.enumerate() if thread.name == "pictures"]


@pytest.fixture
def reader(readers, method):
    return readers()


@pytest.fixture
def read(reader, method, video):
    """Opens a study that was looked at before, with the analysis that ``analysis_of`` makes."""

    def read(scores=None, *, path=video, adjust=lambda rows: None, **evidence):
        study = open_study(path)
        analysis = analysis_of(study.frame_count, scores, **evidence)
        adjust(analysis.rows)
        with closing(Store(study, method, False)) as store:
            store.add([Batch(0, analysis.rows, analysis.packed_candidates)])
        with open_record(study, NURSE) as record:
            record.edit(lambda review: review.with_viewed([0]))
        return reader.open(path).analysed()

    return read
