"""A study's frames: where they come from, their field of view and their time."""

from core.study.errors import SeveralClips, StudyUnavailable
from core.study.field import FieldOfView, PixelBox
from core.study.frame import Frame
from core.study.lettering.clean import is_clean
from core.study.lettering.clock import read_clock, read_clocks
from core.study.lettering.clock_order import trusted_times
from core.study.opening import find_studies, open_study
from core.study.repeats import repeats
from core.study.source import DicomPatient, Part
from core.study.study import FrameReader, Study
from core.study.time import CAPSULES, Clock, ClockReading, Timing, clock_without_files, study_clock

__all__ = [
    "CAPSULES",
    "Clock",
    "ClockReading",
    "DicomPatient",
    "FieldOfView",
    "Frame",
    "FrameReader",
    "Part",
    "PixelBox",
    "SeveralClips",
    "Study",
    "StudyUnavailable",
    "Timing",
    "clock_without_files",
    "find_studies",
    "is_clean",
    "open_study",
    "read_clock",
    "read_clocks",
    "repeats",
    "study_clock",
    "trusted_times",
]
