"""The default method, from a frame to its evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from core.analysis.evidence import Box, Examined, blank_evidence
from core.analysis.features import packed_features
from core.analysis.method import FindMarks, MethodName
from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, logistic
from core.labels import CONTENTS, DISEASES, LESIONS, WORMS, Label, columns
from core.methods.default import lanes
from core.methods.default.dome_rings import may_be_ring, without_rings
from core.methods.default.format_1 import Format1Method
from core.methods.default.implied_scores import settle_scores
from core.methods.default.learnt import SHIFTED, Head, Learnt, margins_of
from core.methods.default.likeness import Whitening, pooled_textures
from core.methods.default.network.outputs import ALARMS, DISEASE, OUTSIDE, VISIBILITY, Layout
from core.methods.default.network.reading import (
    channel,
    disease_patches,
    label_logits,
    label_places,
    lesion_patches,
    peaks,
)
from core.methods.default.network.runtime import Network, Reading
from core.methods.default.worms import candidates, proposals
from core.methods.model_files import Seen, open_model, write_model
from core.study import Frame

BREAK_TRUST = 0.85
"""Hospitals draw the line between erosion and ulcer differently, so neither rules out the other."""
_LESIONS = columns(LESIONS)


@dataclass(frozen=True, eq=False)
class DefaultMethod:
    """Villus's own method of analysis, with a model of format 2.

    One score for any disease decides whether a frame is flagged, and the others name it.

    Scores are shifted so that 0.5 is the threshold.
    """

    network: Network
    thresholds: Mapping[Label, float]
    """Each label's, as a logit. A label that the training frames lacked has none, and no score."""
    whitening: Whitening
    seen: Seen
    missed: Mapping[Label, float] = field(default_factory=dict)
    version: str = ""
    learnt: Learnt | None = None
    """What a unit's labels have added."""

    name = MethodName.DEFAULT

    def __post_init__(self) -> None:
        """Refuse a threshold that the sensitivity could move below the gate.

        A frame below the gate gets no second look, so it must never be flagged.
        """
        lowest = np.array(alarm_thresholds(self.thresholds)) - SENSITIVITY_REACH
        if (lowest < self.network.layout.gate).any():
            raise ValueError("a threshold lies below the gate")

    @property
    def disease_threshold(self) -> float:
        return -self.thresholds[Label.NORMAL]

    @property
    def learnt_types(self) -> Sequence[str]:
        return tuple(self.learnt.types) if self.learnt else ()

    def load_now(self) -> None:
        self.network.load()

    def unload(self) -> None:
        self.network.unload()

    def examine(self, frames: Sequence[Frame], marks: FindMarks | None = None) -> Examined:
        rows, worms = blank_evidence(len(frames)), []
        for at, frame in enumerate(frames):
            reading = self._read(frame, marks)
            row = self._evidence(frame, reading)
            if self._lifted_over_gate(reading, row):
                reading = self._read(frame, marks, doubtful=True)
                row = self._evidence(frame, reading)
            rows[at] = row[0]
            shifts = zip(WORMS, row["shifts"][0, 1:].tolist(), strict=True)
            thresholds = {worm: self.thresholds[worm] - shift for worm, shift in shifts}
            found = {
                worm: proposals(reading, worm, thresholds[worm] - SENSITIVITY_REACH)
                for worm in WORMS
            }
            worms.append(candidates(frame, found, thresholds))
        return Examined(rows, tuple(worms))

    def track(self, rows: Array, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
        scores, shown = rows["scores"], np.zeros((len(rows), len(Label)), bool)
        for label in self.thresholds.keys() & CONTENTS:
            shown[:, label.column] = lanes.smoothed_lane(
                scores[:, label.column], lanes.CONTENTS, ordered=ordered
            )
        for label in WORMS:
            shown[:, label.column] = lanes.finding_lane(
                scores[:, label.column],
                ordered=ordered,
                sensitivity=sensitivity,
                clear=lanes.CLEAR_WORM,
            )
        diseased = lanes.finding_lane(rows["disease"], ordered=ordered, sensitivity=sensitivity)
        likeliest = np.nan_to_num(scores[diseased][:, _LESIONS], nan=-1).argmax(axis=1)
        shown[diseased, np.take(_LESIONS, likeliest)] = True
        shown[:, Label.NORMAL.column] = ~shown[:, columns(DISEASES)].any(axis=1)
        return shown

    def likeness_in(self, frame: Frame, box: Box) -> Array:
        size = self.network.layout.size
        textures = self.network.read(frame.view(size)).textures
        corners = frame.field.from_frame(np.reshape(box, (2, 2)), size).clip(0, size - 1)
        (left, top), (right, bottom) = np.sort(corners, axis=0).astype(int)
        inside = np.full((size, size), -np.inf, np.float32)
        inside[top : bottom + 1, left : right + 1] = 0
        return self.whitening.likeness(pooled_textures(textures, inside))

    def save(self, folder: Path) -> None:
        """Write all but the networks, which training has exported to the same place."""
        description: dict[str, object] = {
            **asdict(self.network.layout),
            "gate": dict(zip(ALARMS, self.network.layout.gate, strict=True)),
            "thresholds": self.thresholds,
            "missed": self.missed,
        }
        parts: dict[str, Whitening | Head] = {"whitening": self.whitening}
        if self.learnt:
            parts |= self.learnt.parts
            description["learnt"] = self.learnt.description
        write_model(folder / self.name, parts, description, self.seen)

    def _evidence(self, frame: Frame, reading: Reading) -> Array:
        """A frame's evidence from the networks' reading, as an array of one row."""
        layout, rows = self.network.layout, blank_evidence(1)
        row = rows[0]
        logits = label_logits(layout, reading, break_trust=BREAK_TRUST)
        thresholds = np.array([self.thresholds.get(label, np.nan) for label in Label])
        with np.errstate(invalid="ignore"):
            row["scores"] = logistic(logits - thresholds)
        disease = channel(layout, reading, DISEASE) - self.disease_threshold
        others = channel(layout, reading, VISIBILITY), channel(layout, reading, OUTSIDE)
        row["disease"], row["visibility"], row["outside"] = logistic(np.array([disease, *others]))
        row["places"] = frame.field.to_frame(label_places(layout, reading), layout.size)
        corners, _ = lesion_patches(disease_patches(layout, reading))
        row["box"] = frame.field.to_frame(corners * layout.size - 0.5, layout.size).ravel()
        textures = pooled_textures(reading.textures, self._strongest(reading)[1])
        row["likeness"] = self.whitening.likeness(textures)
        row["features"] = packed_features(reading.features)
        settle_scores(rows["scores"])
        return self.learnt.applied(rows) if self.learnt else rows

    def _lifted_over_gate(self, reading: Reading, rows: Array) -> bool:
        """Whether only the unit's learning makes a frame worth the second look."""
        if self.learnt is None or self.network.above_gate(reading) >= 0:
            return False
        gates = np.subtract(self.network.layout.gate, alarm_thresholds(self.thresholds))
        return bool((margins_of(rows) >= gates[[ALARMS.index(name) for name in SHIFTED]]).any())

    def _read(
        self, frame: Frame, find_marks: FindMarks | None, *, doubtful: bool = False
    ) -> Reading:
        """The networks' reading of a frame.

        If its finding lies on one of the camera's marks, it is read again without them. A worm at
        the rim is looked for again without the dome's rings.
        """
        size = self.network.layout.size
        view = frame.view(size)
        reading = self.network.read(view, doubtful=doubtful)
        margin, logits = self._strongest(reading)
        if find_marks and (doubtful or margin >= -SENSITIVITY_REACH):
            marks = find_marks(frame, size)
            if marks.lie_near(peaks(logits[None], size)[0]):
                view = marks.removed_from(view, frame.field.mask(size))
                reading = self.network.read(view, doubtful=doubtful)
        suspects = reading.maps[self._worm_margins(reading) >= -SENSITIVITY_REACH]
        if any(may_be_ring(peaks(one[None], size)[0], size) for one in suspects):
            ringless = without_rings(view, frame.field.mask(size))
            return _with_fainter_worms(reading, self.network.read(ringless, doubtful=True))
        return reading

    def _worm_margins(self, reading: Reading) -> Array:
        """How far each of ``WORMS`` is above its threshold."""
        return reading.worms - np.array([self.thresholds[worm] for worm in WORMS])

    def _strongest(self, reading: Reading) -> tuple[float, Array]:
        """How far the strongest finding is above its threshold, and its grid of logits."""
        layout = self.network.layout
        disease = channel(layout, reading, DISEASE) - self.disease_threshold
        worms = self._worm_margins(reading)
        if worms.max() > max(disease, -SENSITIVITY_REACH):
            return float(worms.max()), reading.maps[worms.argmax()]
        return disease, disease_patches(layout, reading)


def _with_fainter_worms(reading: Reading, other: Reading) -> Reading:
    """A reading, with each kind of worm taken from another reading if it is fainter there.

    Its lesions stay as they are, since an ulcer can be shaped like a ring.
    """
    fainter = other.worms < reading.worms
    return reading._replace(
        worms=np.where(fainter, other.worms, reading.worms),
        maps=np.where(fainter[:, None, None], other.maps, reading.maps),
    )


def alarm_thresholds(thresholds: Mapping[Label, float]) -> list[float]:
    """The threshold of each of ``ALARMS``. One that is not scored counts as very high."""
    return [-thresholds[Label.NORMAL], *(thresholds.get(Label(name), 99.0) for name in ALARMS[1:])]


def load_default(folder: Path) -> DefaultMethod | Format1Method:
    """Load from a model folder, which holds this method's files under ``default``."""
    with open_model(folder / MethodName.DEFAULT) as files:
        said = files.description
        if said["format"] == 1:
            return Format1Method.of(files)
        layout = Layout(
            tuple(said["channels"]),
            said["size"],
            tuple(said["gate"][name] for name in ALARMS),
            tuple(said["again"]),
        )
        return DefaultMethod(
            Network(files.folder, layout),
            {Label(name): logit for name, logit in said["thresholds"].items()},
            files.part("whitening", Whitening),
            files.seen,
            files.missed,
            files.digest,
            Learnt.of(files) if "learnt" in said else None,
        )
