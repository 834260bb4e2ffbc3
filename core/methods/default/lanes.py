"""Which frames show a label, from their scores and their neighbours'."""

import numpy as np

from core.arrays import Array, Mask
from core.calibration import SENSITIVITY_REACH, log_odds_of
from core.methods.paper.synopsis.hmm import Hmm, viterbi
from core.spans import spans_of

CLEAR = 1.5
"""How far above its threshold, in log odds, one frame must be to raise an event with no support."""
CLEAR_WORM = 3.5
"""The same for a worm, which the rim of a passing bubble can look like for a frame."""
_SUPPORT_REACH = 2
"""A fainter frame needs another above the threshold within this many frames."""
_STILL_IN_VIEW = 2.0
"""Next to a finding, a frame this far below the threshold probably still shows it."""
_STRONGEST_DOUBT = -2.0
"""The most that one frame counts against a finding, since a bubble may hide it briefly."""
_FAINT = 0.5
"""How far below the threshold a frame still speaks for contents that last."""
_WEIGHT = 2.0
"""What a frame's evidence counts for against the cost of starting or ending a run."""
_CERTAIN = 50.0
"""More than any transition costs, so that the path goes through every confident frame."""


def _hmm(enter: float, stay: float) -> Hmm:
    return Hmm(np.array([[1 - enter, enter], [1 - stay, stay]]), np.ones((2, 1)))


_FINDINGS = _hmm(0.00126, 0.95)
"""A lesion's chances of coming into view and of staying; docs/methods.md gives their source."""
CONTENTS = _hmm(0.01, 0.95)


def finding_lane(scores: Array, *, ordered: bool, sensitivity: float, clear: float = CLEAR) -> Mask:
    """The frames that show a finding.

    One clear frame is enough, since one lesion in seven is on a single frame. A faint one needs a
    neighbour's support, since most false alarms are single frames too. The HMM then finds where
    the finding comes into view and leaves it.
    """
    margins = log_odds_of(scores) + SENSITIVITY_REACH * sensitivity
    above: Mask = margins >= 0
    if not ordered:
        return above
    neighbours = np.convolve(above, np.ones(2 * _SUPPORT_REACH + 1))[_SUPPORT_REACH:][: len(above)]
    sure = (margins >= clear) | (above & (neighbours >= 2))
    evidence = np.clip(margins + _STILL_IN_VIEW, _STRONGEST_DOUBT, 1) * _WEIGHT
    shown = viterbi(np.where(sure, _CERTAIN, evidence), _FINDINGS.transitions, _FINDINGS.start)
    for start, stop in spans_of(shown):
        shown[start:stop] = sure[start:stop].any()
    return shown


def smoothed_lane(scores: Array, hmm: Hmm, *, ordered: bool, sensitivity: float = 0.0) -> Mask:
    """The frames above the threshold, with short gaps filled and long faint runs added."""
    margins = log_odds_of(scores) + SENSITIVITY_REACH * sensitivity
    confident: Mask = margins >= 0
    if not ordered:
        return confident
    evidence = np.where(confident, _CERTAIN, _WEIGHT * (margins + _FAINT))
    return viterbi(evidence, hmm.transitions, hmm.start)
