"""Running the exported networks."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.errors import VillusError
from core.labels import Label
from core.methods.default.network.outputs import CHANNELS, Look

_PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")
"""Best first. DirectML is not among them, since its sessions cannot be shared by threads."""
_ERRORS_ONLY = 3
_ALARMING = [CHANNELS.index(label) for label in (Label.NORMAL, Label.FOREIGN_BODY)]
_DOUBTFUL = -3.0
"""Below this logit there is no second look. docs/performance.md says what that costs."""


class Reading(NamedTuple):
    """What the network makes of one view. Everything is a logit."""

    channels: Array
    """One for each of ``CHANNELS``, and then visibility."""
    patches: Array
    """(channels, PATCHES, PATCHES)"""
    worms: Array
    """One for each of ``WORMS``."""
    maps: Array
    """(worms, MAP_SIZE, MAP_SIZE)"""


class Network:
    """Safe to share by threads. Each call uses one core, so that callers can use the rest."""

    def __init__(self, folder: Path) -> None:
        """Nothing is loaded until a view is read, which an analysed study never needs."""
        self._session = cache(lambda look: _session(folder / look.file))

    def read(self, view: Pixels) -> Reading:
        """What the first look makes of a view, averaged with the second unless it is plain.

        The second sees it upside down, which makes their mistakes less alike.
        """
        first = self._look(Look.FIRST, view)
        if max(*first.channels[_ALARMING], *first.worms) < _DOUBTFUL:
            return first
        channels, patches, worms, maps = self._look(Look.SECOND, cv2.rotate(view, cv2.ROTATE_180))
        second = Reading(channels, patches[:, ::-1, ::-1], worms, maps[:, ::-1, ::-1])
        return Reading(*((one + other) / 2 for one, other in zip(first, second, strict=True)))

    def _look(self, look: Look, view: Pixels) -> Reading:
        """One view at a time, so that no answer depends on its neighbours in a batch."""
        outputs = self._session(look).run(None, {"view": np.ascontiguousarray(view[None])})
        return Reading(*(output[0] for output in outputs))


def _session(path: Path) -> Any:
    import onnxruntime

    # Windows builds of ONNX Runtime report their use to Microsoft unless told not to.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _ERRORS_ONLY
    providers = [name for name in _PROVIDERS if name in onnxruntime.get_available_providers()]
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise VillusError(
            f"The network {path} is damaged or missing. Copy it or train it again."
        ) from error
