"""One pass over a study, its results, and the events drawn from them."""

from core.analysis.events import Event, Sighting
from core.analysis.evidence import Candidate, Status
from core.analysis.method import NEVER_DETECTED, Method, MethodName
from core.analysis.results import Analysis
from core.analysis.run import Progress, analyse, stored_analysis
from core.analysis.selections import ReadingMode, caveat, select_frames
from core.analysis.synopsis import Synopsis, places, summarise

__all__ = [
    "NEVER_DETECTED",
    "Analysis",
    "Candidate",
    "Event",
    "Method",
    "MethodName",
    "Progress",
    "ReadingMode",
    "Sighting",
    "Status",
    "Synopsis",
    "analyse",
    "caveat",
    "places",
    "select_frames",
    "stored_analysis",
    "summarise",
]
