"""Made-up evidence from a hospital at which the model errs in ways that its features show."""

from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from zlib import crc32

import numpy as np

from core.analysis import Analysis, Status
from core.analysis.evidence import blank_evidence
from core.analysis.results import Batch
from core.analysis.store import Store
from core.calibration import logistic
from core.labels import Label
from core.learning.labelled_study import LabelledStudy, Lesion
from core.methods.default.implied_scores import settle_scores
from core.methods.default.learnt import NAMES
from core.methods.default.likeness import Whitening
from core.methods.default.method import DefaultMethod
from core.methods.default.network.outputs import CHANNELS, Layout
from core.methods.default.network.runtime import Network
from core.methods.model_files import Seen
from core.review import Landmarks
from tests.methods import event
from tests.records import file_study
from tests.reviews import CONFIRMED, REJECTED, deciding

TRAINED = DefaultMethod(
    Network(Path(), Layout(CHANNELS, 224, (-3.0,) * 4)),
    dict.fromkeys(Label, 0.0),
    Whitening(np.zeros(1), np.zeros(1)),
    Seen(),
    version="trained",
)
"""It has no networks, so it can only read evidence that exists."""

LOOKS = {
    # What a frame shows: the model's log odds of any disease, and its name for it.
    "mucosa": (-4, Label.EROSION),
    "Erosion": (2.5, Label.EROSION),
    "faint Erosion": (-1.5, Label.EROSION),
    "debris": (2.5, Label.EROSION),
    "Polyp": (2.5, Label.POLYP),
    "Tumour": (-4, Label.POLYP),
    "Hookworm": (-4, Label.EROSION),
}
USUAL = {range(20, 24): "Erosion", range(80, 84): "Erosion", range(140, 144): "faint Erosion"}
USUAL |= {range(start, start + 3): "debris" for start in (50, 110, 200, 230)}
FRAMES = 260


def pattern(look):
    """To these features, a polyp and a hookworm look just like the debris that readers reject."""
    look = "debris" if look in ("Polyp", "Hookworm") else look.removeprefix("faint ")
    return 15 * np.random.default_rng(crc32(look.encode())).normal(size=256)


def evidence(looks, seed=0, organs=None):
    random, rows = np.random.default_rng(seed), blank_evidence(len(looks))
    margins = np.array([LOOKS[look][0] for look in looks]) + 0.3 * random.normal(size=len(looks))
    rows["status"], rows["outside"], rows["disease"] = Status.OK, 0, logistic(margins)
    rows["scores"] = 1e-4
    for label in NAMES:
        named = [label in (LOOKS[look][1], LOOKS[look][1].lane) for look in looks]
        rows["scores"][:, label.column] = logistic(margins - 7 * ~np.array(named))
    rows["scores"][np.equal(looks, "Hookworm"), Label.HOOKWORM.column] = 0.95
    rows["scores"][:, Label.NORMAL.column] = logistic(-margins)
    settle_scores(rows["scores"])
    patterns = {name: pattern(name) for name in {*looks, *(organs or ())}}
    features = np.array([patterns[look] for look in looks], float)
    features += [patterns[organ] for organ in organs] if organs else 0
    rows["features"] = np.clip(100 + features + 10 * random.normal(size=features.shape), 0, 255)
    return rows


def looks_of(shown):
    looks = ["mucosa"] * FRAMES
    for frames, look in shown.items():
        looks[frames.start : frames.stop] = [look] * len(frames)
    return looks


def lesions_in(shown):
    return {
        frames: look.removeprefix("faint ") for frames, look in shown.items() if look != "debris"
    }


def analysis_with(rows):
    return Analysis(TRAINED.name, TRAINED.version, False, rows)


def labelled(number, shown=USUAL, *, said=None, organs=None, landmarks=None):
    """A study that shows some things, and in which the reader ``said`` those lesions were."""
    analysis = analysis_with(evidence(looks_of(shown), number, organs))
    said = lesions_in(shown) if said is None else said
    clear = np.array([[not any(at in frames for frames in said) for at in range(FRAMES)]])
    lesions = [Lesion(frozenset([type]), 0, np.array(frames)) for frames, type in said.items()]
    return LabelledStudy(
        f"patient {number}",
        Seen(np.array([number])),
        lambda: analysis,
        tuple(lesions),
        clear,
        np.zeros_like(clear),
        landmarks or Landmarks(),
    )


def store(fingerprint, rows, method=TRAINED):
    """Keep evidence as a study's whole analysis."""
    study = SimpleNamespace(fingerprint=fingerprint, drawn=())
    with closing(Store(study, method, stills=False)) as stored:
        stored.add([Batch(0, rows[:, None], {})])


def seeing(frames, **options):
    return lambda review: review.with_viewed(frames, **options)


def analysed_study(number, *edits, method=TRAINED, **options):
    fingerprint = file_study(number, *edits, frames=FRAMES, **options)
    rows = evidence(looks_of(USUAL), number)
    store(fingerprint, method.learnt.applied(rows) if method.learnt else rows, method)
    return fingerprint


def read_rightly(number, method=TRAINED):
    found = [event(frames.start, frames.stop) for frames in lesions_in(USUAL)]
    false = [event(one.start, one.stop) for one, look in USUAL.items() if look == "debris"]
    edits = deciding(CONFIRMED, *found, relabel="Erosion"), deciding(REJECTED, *false)
    return analysed_study(number, *edits, seeing(range(FRAMES)), method=method)


def result_of(steps):
    """What a generator returns."""
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return end.value
