"""A study's frames: where they come from, their field of view and their time."""

from core.study.errors import SeveralClips, StudyUnavailable
from core.study.field import Box, FieldOfView
from core.study.frame import Frame
from core.study.opening import find_studies, open_study
from core.study.source import Part, Patient
from core.study.study import FrameReader, Study
from core.study.time import CAPSULES, Clock, Reading, Timing, study_clock

__all__ = [
    "CAPSULES",
    "Box",
    "Clock",
    "FieldOfView",
    "Frame",
    "FrameReader",
    "Part",
    "Patient",
    "Reading",
    "SeveralClips",
    "Study",
    "StudyUnavailable",
    "Timing",
    "find_studies",
    "open_study",
    "study_clock",
]
