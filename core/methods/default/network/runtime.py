"""Running the exported networks."""

from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from core.arrays import Array, Pixels
from core.errors import VillusError
from core.inference import inference_session
from core.labels import WORMS
from core.methods.default.network.outputs import ALARMS, Layout, Look

_PROVIDERS = ("CUDAExecutionProvider", "CPUExecutionProvider")
"""Best first. DirectML is not among them, since its sessions cannot be shared by threads."""


class Reading(NamedTuple):
    """What the networks make of one view. The first four are logits."""

    channels: Array
    """One for each of the layout's channels."""
    patches: Array
    """(channels, PATCHES, PATCHES)"""
    worms: Array
    """One for each of ``WORMS``."""
    maps: Array
    """(worms, MAP_SIZE, MAP_SIZE)"""
    textures: Array = np.zeros(0)
    """The first look's description of each patch, (textures, PATCHES, PATCHES). Not in format 1."""
    features: Array = np.zeros(0)
    """The peak and then the mean of each feature that its channels are drawn from. Nor these."""


class Network:
    """The two exported networks, and the rule for which of them look at a view.

    Threads can share it. Each call uses one core, so that callers can use the rest.
    """

    def __init__(self, folder: Path, layout: Layout) -> None:
        """Nothing is loaded until a view is read, which an analysed study never needs."""
        self.folder, self.layout = folder, layout
        self._loaded = cache(lambda look: _load(folder / look.file))
        self._loading = {look: Lock() for look in Look}
        self._alarming = [layout.channels.index(name) for name in ALARMS[: -len(WORMS)]]

    def load(self) -> None:
        for look in Look:
            self._session(look)

    def unload(self) -> None:
        self._loaded.cache_clear()

    def read(self, view: Pixels, *, doubtful: bool = False) -> Reading:
        """The mean of as many looks as the view deserves.

        A plain view gets the first look alone, and a doubtful one the second too. A close call
        gets both again. Each look sees it turned another way, so that a fluke of one pose is
        outvoted. ``doubtful`` says that the view deserves the second look whatever the first says.
        """
        looks = [self._look(Look.FIRST, view, 0)]
        if not doubtful and self.above_gate(looks[0]) < 0:
            return looks[0]
        looks.append(self._look(Look.SECOND, view, 2))
        both, again = _mean(looks), self.layout.again
        if again and again[0] <= self.above_gate(both) <= again[1]:
            return _mean(
                [*looks, self._look(Look.FIRST, view, 1), self._look(Look.SECOND, view, 3)]
            )
        return both

    def above_gate(self, reading: Reading) -> float:
        alarms = np.concatenate([reading.channels[self._alarming], reading.worms])
        return float((alarms - self.layout.gate).max())

    def _session(self, look: Look) -> Any:
        with self._loading[look]:  # or each worker would load a copy of its own
            return self._loaded(look)

    def _look(self, look: Look, view: Pixels, turns: int) -> Reading:
        """One network's reading of a view that is turned by some quarters, turned back again.

        Views are not batched, so that no answer depends on its neighbours.
        """
        turned = np.ascontiguousarray(np.rot90(view, turns)[None])
        outputs = (output[0] for output in self._session(look).run(None, {"view": turned}))
        if not turns:
            return Reading(*outputs)
        return Reading(*(np.rot90(one, -turns, (1, 2)) if one.ndim > 1 else one for one in outputs))


def _mean(looks: list[Reading]) -> Reading:
    logits = (np.mean(part, axis=0) for part in zip(*(look[:4] for look in looks), strict=True))
    return Reading._make((*logits, *looks[0][4:]))


def _load(path: Path) -> Any:
    try:
        return inference_session(path.read_bytes(), _PROVIDERS)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise VillusError(
            f"The network {path} is damaged or missing. Copy it or train it again."
        ) from error
