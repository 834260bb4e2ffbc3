"""The demo's story: what the capsule passes and when, and the picture that it takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.synthetic import lumen
from core.synthetic.mucosa import Fold, Lining, paint_fold
from core.synthetic.sprites import Sprite, offsets, ramp
from core.synthetic.worms import Worm, draw_worm, wandering_line

FRAMES = 2400
SIZE = 352
DUODENUM, CAECUM = 180, 2160
"""An index just inside each."""
WORMS = (range(520, 548), range(760, 776), range(1105, 1140), range(1530, 1550))
BLOOD = (range(1180, 1250),)
BUBBLES = (range(40, 90), range(330, 430), range(900, 990), range(1720, 1800))
BILE = (range(200, 320), range(1380, 1480), range(1980, 2120))
DEBRIS = (range(620, 690), range(1600, 1680), range(1880, 2020), range(2190, 2400))

_CONTRACTIONS = (880, 1090, 1370)
_STOMACH = Lining((205, 122, 88), villi=0.4, vessels=0.3, wet=1.0)
_SMALL_BOWEL = Lining((210, 127, 84), villi=1.0, vessels=0.25)
_COLON = Lining((190, 126, 76), villi=0.15, vessels=0.9, wet=0.5)
_RECEDING = 0.72
"""How much smaller each fold looks than the one before it."""
_FOLDS_IN_SIGHT = 8
_MIDDLE = np.full(2, SIZE / 2)


@dataclass(frozen=True, eq=False)
class _Placed:
    """A fold in the gut. Its place in the list is how far along it lies."""

    fold: Fold
    turn: float
    aside: Array
    tint: Array


@dataclass(frozen=True, eq=False)
class _Drifting:
    sprite: Sprite
    frames: range
    heading: float


class Journey:
    """The drawn gut that the demo passes through, the same on every run.

    A picture depends on its index alone, so threads can share it.
    """

    def __init__(self, seed: int = 2016) -> None:
        rng = np.random.default_rng(seed)
        self._travelled = _travel(rng)
        self._sway = _wander(rng, 7)
        self._folds = _lay_out_folds(rng, self._travelled)
        painters = (
            (lumen.paint_bile, BILE),
            (lumen.paint_blood, BLOOD),
            (lumen.paint_debris, DEBRIS),
            (lumen.paint_bubbles, BUBBLES),
        )
        self._contents = [
            _Drifting(paint(rng), frames, rng.uniform(0, 7))
            for paint, runs in painters
            for frames in runs
        ]
        self._worms = [(frames, _hookworm(rng)) for frames in WORMS]
        self._lens = _lens()

    def picture(self, index: int) -> Pixels:
        canvas = np.full((SIZE, SIZE, 4), (12, 6, 2, 255), np.uint8)
        nearest, *further = self._folds_in_sight(canvas, index)
        for lay_fold in reversed(further):
            lay_fold()
        for drifting in self._contents:
            if index in drifting.frames:
                self._lay_drifting(canvas, drifting, index)
        nearest()
        picture = cv2.cvtColor(canvas, cv2.COLOR_RGBA2RGB)
        for frames, worm in self._worms:
            if index in frames:
                picture, _ = draw_worm(picture, self._wriggled(worm, index))
        return cv2.multiply(picture, self._lens, scale=1 / 200)

    def _folds_in_sight(self, canvas: Array, index: int) -> list[Callable[[], None]]:
        """From near to far, each to be drawn only where it shows through the nearer ones."""
        travelled = self._travelled[index]
        look_x, look_y, roll, squeeze, shear, _, _ = self._sway[index]
        low, high = np.zeros(2, int), np.full(2, SIZE)
        layers: list[Callable[[], None]] = []
        for place in range(int(travelled) + 1, int(travelled) + 1 + _FOLDS_IN_SIGHT):
            placed, distance = self._folds[place], place - travelled
            scale = 2.1 * _RECEDING**distance
            strain = np.array([[squeeze, shear], [shear, -squeeze]]) * 0.07 * np.cos(place)
            shape = scale * _turned(placed.turn + 0.5 * roll) @ (np.eye(2) + strain)
            centre = _MIDDLE + 42 * np.array([look_x, look_y])
            centre += _turned(0.5 * roll) @ placed.aside * scale
            light = min(1.0, 1.3 / (1 + (distance / 3.5) ** 3.1) - 0.2 * 0.6**distance)
            gain = np.append(placed.tint * light ** np.array([0.9, 1.1, 1.45]), [1])
            seen = canvas[low[1] : high[1], low[0] : high[0]]
            lay = placed.fold.sprite.lay
            layers.append(partial(lay, seen, shape, centre - low, gain, cv2.BORDER_REFLECT))
            hole = placed.fold.opening * np.linalg.norm(shape, 2) + 3
            low = np.maximum(low, (centre - hole).astype(int))
            high = np.minimum(high, (centre + hole).astype(int))
            if (high <= low).any():
                break
        return layers

    def _lay_drifting(self, canvas: Array, drifting: _Drifting, index: int) -> None:
        """Draw bile, blood, debris or bubbles that sweep in from the side, linger and leave."""
        phase = 2 * (index - drifting.frames.start + 0.5) / len(drifting.frames) - 1
        look_x, look_y, roll, *_, drift_x, drift_y = self._sway[index]
        along = _turned(drifting.heading) @ (45 * phase + 330 * phase**15, 25)
        centre = _MIDDLE + along + 18 * np.array([look_x + drift_x, look_y + drift_y])
        shape = (1 + 0.12 * phase) * _turned(drifting.heading + 0.5 * roll + 0.6 * phase)
        drifting.sprite.lay(canvas, shape, centre, np.ones(4), cv2.BORDER_CONSTANT)

    def _wriggled(self, worm: Worm, index: int) -> Worm:
        """The worm as it lies on a frame. Its head stays fixed to the swaying wall."""
        line = worm.centre_line
        along = np.linspace(0, 1, len(line))[:, None]
        across = np.gradient(line, axis=0)[:, ::-1] * (1, -1)
        across /= np.linalg.norm(across, axis=1, keepdims=True)
        line = line + across * 7 * along * np.sin(5 * along - 0.45 * index)
        look_x, look_y, roll, *_ = self._sway[index]
        moved = line @ _turned(0.5 * roll).T + _MIDDLE + 22 * np.array([look_x, look_y])
        return replace(worm, centre_line=moved)


def _turned(angle: float) -> Array:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def _wander(rng: np.random.Generator, tracks: int) -> Array:
    """Slow drift with a little tremor, (frames, tracks), within about ±2."""
    slow, quick = (
        cv2.resize(
            rng.standard_normal((FRAMES // pace, tracks)),
            (tracks, FRAMES),
            interpolation=cv2.INTER_CUBIC,
        )
        for pace in (30, 4)
    )
    return 2 * np.tanh((slow + 0.1 * quick) / 2)


def _travel(rng: np.random.Generator) -> Array:
    """How many folds have been passed by each frame. Peristalsis moves a capsule in surges."""
    speed = 0.004 + 0.12 * ramp(_wander(rng, 1)[:, 0], -0.6, 1.4)
    for frames in WORMS:
        speed[frames.start : frames.stop] = 0.002
    speed[:DUODENUM] += 0.02
    return np.cumsum(speed)


def _lay_out_folds(rng: np.random.Generator, travelled: Array) -> list[_Placed]:
    """All the folds of the gut, in order.

    A few are painted for each organ, and used over and over at other angles.
    """
    painted = {
        lining: [paint_fold(rng, lining, contracted=False) for _ in range(count)]
        for lining, count in ((_STOMACH, 3), (_SMALL_BOWEL, 10), (_COLON, 3))
    }
    pylorus, valve = int(travelled[DUODENUM]), int(travelled[CAECUM])
    contracted = {pylorus, valve, *(int(travelled[index]) for index in _CONTRACTIONS)}
    count = int(travelled[-1]) + _FOLDS_IN_SIGHT + 2
    folds = []
    aside = np.zeros(2)
    for place in range(count):
        lining = _STOMACH if place <= pylorus else _SMALL_BOWEL if place <= valve else _COLON
        if place in contracted:
            fold = paint_fold(rng, lining, contracted=True)
        else:
            fold = painted[lining][rng.integers(len(painted[lining]))]
        aside = 0.6 * aside + rng.normal(0, 20, 2)
        # Bile yellows the wall further on.
        tint = 1 - np.array([0.02, 0.0, 0.08]) * place / count + rng.normal(0, 0.008, 3)
        folds.append(_Placed(fold, rng.uniform(0, 7), aside, tint))
    return folds


def _hookworm(rng: np.random.Generator) -> Worm:
    line = wandering_line(rng, SIZE, rng.uniform(170, 220), bend=0.9)
    return Worm(
        centre_line=line - line.mean(axis=0) + _turned(rng.uniform(0, 7)) @ (65, 0),
        width=rng.uniform(12, 13.5),
        colour=(1.0, 0.82, 0.62),
        brightness=1.45,
        own_colour=0.85,
        opacity=0.9,
        gut=1.0,
        walls=0.0,
        shadow=0.38,
        seed=int(rng.integers(2**31)),
    )


def _lens() -> Array:
    """The dimming towards the rim, as 200 for none, and the black beyond it."""
    radius = np.hypot(*offsets(SIZE)) / (SIZE / 2)
    gain = (212 - 62 * radius**2.4) * (1 - ramp(radius, 1.1, 1.11))
    return cv2.cvtColor(gain.clip(0).astype(np.uint8), cv2.COLOR_GRAY2RGB)
