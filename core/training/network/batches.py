"""What the student sees at one step, and what it should answer."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Array, Mask
from core.labels import WORMS, Label
from core.methods.default.network.outputs import FINDINGS, MAP_SIZE, PATCHES, SIZE, VISIBILITY
from core.training.network.bank import Bank
from core.training.network.scenes import Scene, drawn_guts
from core.training.network.targets import channel_targets, drawing_chances

_UNTRACED_WEIGHT = 0.3
"""Faint worms may have gone untraced, so the rest of a worm frame is only weakly worm-free."""
_FEWEST_CELLS = (4, 40)
"""With less of a worm than this in view, the frame is neither positive nor negative."""


@dataclass(frozen=True)
class Mixture:
    """How many pictures of each kind make a batch."""

    plain: int = 18
    alarming: int = 2
    drawn: int = 5
    drawn_large: int = 1
    real: int = 1
    transplanted: int = 2
    seams: int = 1
    drawn_guts: int = 2


@dataclass(frozen=True, eq=False)
class Batch:
    """Arrays with one row a picture."""

    frames: Array
    """Positions in the bank. The drawn guts, of which the teacher knows nothing, are below 0."""
    views: Array
    poses: Array
    targets: Array
    boxes: Mask
    """(PATCHES, PATCHES): the patches in the lesion's box; none where it has no box."""
    untouched: Array
    """(PATCHES, PATCHES): 1 where a patch shows what the teacher saw."""
    maps: Array
    map_weights: Array
    worms: Array
    """Whether each kind of worm is in view; NaN where that is unclear."""


class Batches:
    def __init__(self, bank: Bank, allowed: Mask, mixture: Mixture) -> None:
        self._bank, self._mixture = bank, mixture
        drawn = np.full((len(drawn_guts()), VISIBILITY + 1), np.nan, np.float32)
        drawn[:, len(FINDINGS) : VISIBILITY] = [contents for _, contents in drawn_guts()]
        self._targets = np.concatenate([channel_targets(bank.samples), drawn])
        self._worms = np.column_stack([bank.showing(label) for label in WORMS])
        worm_free = allowed & ~self._worms.any(axis=1)
        self._chances = drawing_chances(bank.samples, worm_free)
        self._normal = np.flatnonzero(worm_free & bank.showing(Label.NORMAL))
        self._real = np.flatnonzero(allowed & ~worm_free)
        self._traced = [frame for frame in bank.bodies if allowed[frame]]

    def draw(self, rng: np.random.Generator, alarms: Array) -> Batch:
        """``alarms`` says how worm-like each frame last looked, 0 to 1."""
        rows = [self._row(frame, scene, rng) for frame, scene in self._scenes(rng, alarms)]
        return Batch(*map(np.stack, zip(*rows, strict=True)))

    def _scenes(self, rng: np.random.Generator, alarms: Array) -> Iterator[tuple[int, Scene]]:
        bank, mixture = self._bank, self._mixture

        def scenes(count: int, chances: Array = self._chances) -> Iterator[tuple[int, Scene]]:
            for frame in rng.choice(len(chances), count, p=chances / chances.sum()):
                yield frame, Scene.of(bank.views[frame], rng)

        yield from scenes(mixture.plain)
        yield from scenes(mixture.alarming, (self._chances > 0) * (alarms + 1e-3))
        for frame, scene in scenes(mixture.drawn):
            for _ in range(rng.choice([1, 1, 1, 2, 3])):
                scene = scene.with_drawn(Label.HOOKWORM, rng)
            yield frame, scene
        for frame in rng.choice(self._normal, mixture.drawn_large):
            yield frame, Scene.of(bank.views[frame], rng).with_drawn(Label.LARGE_WORM, rng)
        for frame in rng.choice(self._real, mixture.real) if len(self._real) else ():
            yield frame, Scene.of(bank.views[frame], rng, body=bank.bodies.get(frame), zoom=1.1)
        for frame in rng.integers(-len(drawn_guts()), 0, mixture.drawn_guts):
            scene = Scene.of(drawn_guts()[frame][0], rng)
            yield frame, scene.with_drawn(Label.HOOKWORM, rng) if rng.random() < 0.3 else scene
        if self._traced:
            for turn, (frame, scene) in enumerate(scenes(mixture.transplanted + mixture.seams)):
                traced, is_worm = rng.choice(self._traced), turn < mixture.transplanted
                donor = bank.views[traced if is_worm else rng.choice(self._normal)]
                yield frame, scene.with_transplant(donor, bank.bodies[traced], rng, is_worm=is_worm)

    def _row(self, frame: int, scene: Scene, rng: np.random.Generator) -> tuple[Array, ...]:
        maps = scene.worm_maps()
        cells = maps.sum(axis=(1, 2))
        worms = np.where(cells >= _FEWEST_CELLS, 1, np.where(cells > 0, np.nan, 0))
        weights = np.ones((len(WORMS), MAP_SIZE, MAP_SIZE), np.float32)
        for kind in np.flatnonzero(self._worms[frame]) if frame >= 0 else ():
            if kind == 0 and frame in self._bank.bodies:
                weights[kind] = np.where(maps[kind] > 0, 1, _UNTRACED_WEIGHT)
            else:
                # Only the frame is labelled, so only its highest cells are asked to be high.
                weights[kind], worms[kind] = 0, 1
        untouched = (scene.field * (1 - scene.worms[..., 1]) * (frame >= 0)).astype(np.float32)
        return (
            np.array(frame),
            scene.photographed(rng),
            scene.pose.matrix.astype(np.float32),
            *self._findings(frame, scene),
            _by_patch(untouched) ** 2,
            maps,
            weights,
            worms.astype(np.float32),
        )

    def _findings(self, frame: int, scene: Scene) -> tuple[Array, Mask]:
        """The frame's targets and its box. A pose may have cropped the box away."""
        targets, cover = self._targets[frame].copy(), np.zeros((SIZE, SIZE), np.float32)
        if frame not in self._bank.boxes:
            return targets, _by_patch(cover) > 0
        one, other = np.rint(self._bank.boxes[frame]).astype(int).tolist()
        cv2.rectangle(cover, one, other, (1,), cv2.FILLED)
        shown = scene.pose.of(cover) * scene.field
        if shown.sum() < 0.3 * cover.sum():
            targets[: len(FINDINGS)] = np.nan
        return targets, _by_patch(shown) > 0.1


def _by_patch(pixels: Array) -> Array:
    return cv2.resize(pixels, (PATCHES, PATCHES), interpolation=cv2.INTER_AREA)
