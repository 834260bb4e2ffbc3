"""What the student sees at one step, and what it should answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

import cv2
import numpy as np

from core.arrays import Array, Mask, Pixels
from core.labels import WORMS, Label
from core.methods.default.network.outputs import (
    CHANNELS,
    DEEP,
    DISEASE,
    LOCAL_CHANNELS,
    MAP_SIZE,
    OUTSIDE,
    PATCHES,
    SIZE,
)
from core.synthetic import lesions
from core.training.network.bank import Bank
from core.training.network.guidance import Guidance
from core.training.network.outside import outside_view
from core.training.network.scenes import Scene, drawn_guts
from core.training.network.targets import by_channel, drawing_chances
from core.training.network.variation import Pose

NO_FRAME = -1
_UNTRACED_WEIGHT = 0.3
"""Faint worms may have gone untraced, so the rest of a worm frame is only weakly worm-free."""
_FEWEST_CELLS = (4, 40)
"""With less of a worm than this in view, the frame is neither positive nor negative."""
_LARGEST_TRANSPLANT = 110
"""A lesion whose box is wider or higher than this many pixels has no mucosa round it to match."""
_LOCAL = np.s_[: len(LOCAL_CHANNELS)]
_DISEASE = CHANNELS.index(DISEASE)
_NOTHING = dict.fromkeys(LOCAL_CHANNELS, 0.0) | {DEEP: np.nan}
_FOREIGN_BODY = CHANNELS.index(Label.FOREIGN_BODY)
_OUTSIDE = by_channel(_NOTHING | {OUTSIDE: 1, Label.FOREIGN_BODY: np.nan})
_DRAWN_LESIONS: dict[object, dict[str, float]] = {
    lesions.red_spot: {Label.LESION: 1, Label.ANGIOECTASIA: 1},
    lesions.blood: {Label.BLEEDING: 1, Label.LESION: np.nan},
    lesions.white_villi: {Label.LESION: 1, Label.LYMPHANGIECTASIA: 1},
}


@dataclass(frozen=True)
class Mixture:
    """How many of a hundred pictures are of each kind."""

    plain: float = 47
    alarming: float = 8
    """Disease-free frames, drawn by how much they last looked like a finding."""
    drawn_worms: float = 7
    drawn_large_worm: float = 1.5
    real_worm: float = 2
    transplanted_worm: float = 5
    red_spot: float = 4.5
    blood: float = 3
    white_villi: float = 2.5
    decoy: float = 3
    transplanted_lesion: float = 9
    drawn_gut: float = 2.5
    outside: float = 5


@dataclass(frozen=True, eq=False)
class TrainingExample:
    scene: Scene
    targets: Array
    frame: int = NO_FRAME
    """The position in the bank of the frame that it was made from."""


class TrainingBatch[Rows](NamedTuple):
    """Arrays or tensors with one row a picture."""

    frames: Rows
    views: Rows
    targets: Rows
    boxes: Rows
    """(PATCHES, PATCHES): the patches in the lesion's box; none where it has no box."""
    maps: Rows
    map_weights: Rows
    worms: Rows
    """Whether each kind of worm is in view; NaN where that is unclear."""


class Batches:
    """Draws batches from the allowed frames. Each field of `Mixture` has a method of its name."""

    def __init__(
        self,
        bank: Bank,
        guidance: Guidance,
        allowed: Mask,
        photographs: Sequence[Pixels],
        mixture: Mixture,
    ) -> None:
        self._bank, self._photographs = bank, photographs
        self._targets, self._boxes = guidance.targets, guidance.boxes
        self.alarms = guidance.alarms.astype(np.float32)
        """How much each frame last looked like a finding, 0 to 1. Training keeps this current."""
        self._worms = np.column_stack([bank.showing(label) for label in WORMS])
        worm_free = allowed & ~self._worms.any(axis=1)
        self._chances = drawing_chances(bank.samples, worm_free)
        self._disease_free = worm_free & bank.showing(Label.NORMAL)
        # The chances of being drawn on. The root evens out the hospitals.
        self._clear = (
            np.sqrt(self._chances) * self._disease_free * ~bank.showing(Label.FOREIGN_BODY)
        )
        self._real = np.flatnonzero(allowed & ~worm_free)
        self._traced = [frame for frame in bank.bodies if allowed[frame]]
        self._donors = np.zeros(len(allowed))
        for frame, box in self._boxes.items():
            small = np.abs(box[1] - box[0]).max() <= _LARGEST_TRANSPLANT
            self._donors[frame] = (
                self._chances[frame] * small * (self._targets[frame, _DISEASE] > 0.5)
            )

        shares = {kind.name: getattr(mixture, kind.name) for kind in fields(mixture)}
        shares["real_worm"] *= len(self._real) > 0
        shares["transplanted_worm"] *= len(self._traced) > 0
        shares["transplanted_lesion"] *= self._donors.any()
        self._kinds: list[Callable[[np.random.Generator], TrainingExample]] = [
            getattr(self, f"_{name}") for name in shares
        ]
        self._limits = np.cumsum([*shares.values()]) / sum(shares.values())

    def draw(self, rng: np.random.Generator, count: int) -> TrainingBatch[Array]:
        """A batch of pictures, with each kind in about its share of the mixture."""
        kinds = self._limits.searchsorted((np.arange(count) + rng.random()) / count)
        rows = [self._row(self._kinds[kind](rng), rng) for kind in kinds]
        return TrainingBatch(*map(np.stack, zip(*rows, strict=True)))

    def _plain(self, rng: np.random.Generator, chances: Array | None = None) -> TrainingExample:
        frame = _choose(self._chances if chances is None else chances, rng)
        view, targets = self._bank.views[frame], self._targets[frame].copy()
        if self._clear[frame] and rng.random() < 0.1:
            return TrainingExample(Scene.square(view, Pose.filling(rng)), targets, frame)
        return TrainingExample(Scene.of(view, rng), targets, frame)

    def _alarming(self, rng: np.random.Generator) -> TrainingExample:
        return self._plain(rng, self._disease_free * (self.alarms + 0.003))

    def _drawn_worms(self, rng: np.random.Generator) -> TrainingExample:
        host = self._plain(rng)
        scene = host.scene
        for _ in range(rng.choice([1, 1, 1, 2, 3])):
            scene = scene.with_drawn(Label.HOOKWORM, rng)
        return TrainingExample(scene, host.targets, host.frame)

    def _drawn_large_worm(self, rng: np.random.Generator) -> TrainingExample:
        host = self._plain(rng, self._clear)
        return TrainingExample(
            host.scene.with_drawn(Label.LARGE_WORM, rng), host.targets, host.frame
        )

    def _real_worm(self, rng: np.random.Generator) -> TrainingExample:
        frame = int(rng.choice(self._real))
        scene = Scene.of(self._bank.views[frame], rng, body=self._bank.bodies.get(frame), zoom=1.1)
        return TrainingExample(scene, self._targets[frame].copy(), frame)

    def _transplanted_worm(self, rng: np.random.Generator) -> TrainingExample:
        """A frame with a real worm moved onto it.

        One in four gets the same shape cut from a worm-free frame, so that the seam is no worm.
        """
        host, traced, is_worm = self._plain(rng), int(rng.choice(self._traced)), rng.random() < 0.75
        donor = self._bank.views[traced if is_worm else _choose(self._clear, rng)]
        body = self._bank.bodies[traced]
        scene = host.scene.with_transplanted_worm(donor, body, rng, is_worm=is_worm)
        return TrainingExample(scene, host.targets, host.frame)

    def _red_spot(self, rng: np.random.Generator) -> TrainingExample:
        return self._drawn_lesion(lesions.red_spot, rng)

    def _blood(self, rng: np.random.Generator) -> TrainingExample:
        return self._drawn_lesion(lesions.blood, rng)

    def _white_villi(self, rng: np.random.Generator) -> TrainingExample:
        return self._drawn_lesion(lesions.white_villi, rng)

    def _decoy(self, rng: np.random.Generator) -> TrainingExample:
        """A lesion's shape in another colour. It is no disease, but may pass for a foreign body."""
        host = self._plain(rng, self._clear)
        host.targets[_FOREIGN_BODY] = np.nan
        return TrainingExample(
            host.scene.with_drawn_lesion(lesions.decoy, rng), host.targets, host.frame
        )

    def _drawn_lesion(
        self, draw: Callable[..., lesions.Drawing], rng: np.random.Generator
    ) -> TrainingExample:
        host = self._plain(rng, self._clear)
        scene = host.scene.with_drawn_lesion(draw, rng)
        host.targets[_LOCAL] = by_channel(_NOTHING | {DISEASE: 1} | _DRAWN_LESIONS[draw])[_LOCAL]
        if draw is lesions.white_villi and np.mean(scene.lesion * scene.field) < 0.08:
            host.targets[_LOCAL] = np.nan
        return TrainingExample(scene, host.targets, host.frame)

    def _transplanted_lesion(self, rng: np.random.Generator) -> TrainingExample:
        """A normal frame with a real lesion moved onto it.

        One in four gets normal mucosa instead, so that the seam is no lesion.
        """
        host, donor = self._plain(rng, self._clear), _choose(self._donors, rng)
        box = self._boxes[donor]
        if rng.random() < 0.25:
            donor = _choose(self._clear, rng)
        else:
            host.targets[_LOCAL] = self._targets[donor, _LOCAL]
        scene = host.scene.with_transplanted_lesion(self._bank.views[donor], box, rng)
        return TrainingExample(scene, host.targets, host.frame)

    def _drawn_gut(self, rng: np.random.Generator) -> TrainingExample:
        views, targets = drawn_guts()
        chosen = rng.integers(len(views))
        scene = Scene.of(views[chosen], rng)
        scene = scene.with_drawn(Label.HOOKWORM, rng) if rng.random() < 0.2 else scene
        return TrainingExample(scene, targets[chosen].copy())

    def _outside(self, rng: np.random.Generator) -> TrainingExample:
        view = np.maximum(outside_view(self._photographs, rng), 1)
        whole = rng.random() < 0.35
        return TrainingExample(
            Scene.square(view, Pose(np.eye(2, 3))) if whole else Scene.of(view, rng), _OUTSIDE
        )

    def _row(self, example: TrainingExample, rng: np.random.Generator) -> tuple[Array, ...]:
        frame, scene = example.frame, example.scene
        maps = scene.worm_maps()
        cells = maps.sum(axis=(1, 2))
        worms = np.where(cells >= _FEWEST_CELLS, 1, np.where(cells > 0, np.nan, 0))
        weights = np.ones((len(WORMS), MAP_SIZE, MAP_SIZE), np.float32)
        for kind in np.flatnonzero(self._worms[frame]) if frame != NO_FRAME else ():
            if kind == 0 and frame in self._bank.bodies:
                weights[kind] = np.where(maps[kind] > 0, 1, _UNTRACED_WEIGHT)
            else:
                # Only the frame is labelled, so only its highest cells are asked to be high.
                weights[kind], worms[kind] = 0, 1
        return (
            np.array(frame),
            scene.photographed(rng),
            *self._findings(example),
            maps.astype(np.float32),
            weights,
            worms.astype(np.float32),
        )

    def _findings(self, example: TrainingExample) -> tuple[Array, Mask]:
        """The targets and the lesion's patches. The pose may have cropped the lesion away."""
        scene, targets = example.scene, example.targets
        if scene.lesion is not None:
            cover = shown = scene.lesion.astype(np.float32)
        elif example.frame in self._boxes:
            cover = np.zeros((SIZE, SIZE), np.float32)
            one, other = np.rint(self._boxes[example.frame]).astype(int).tolist()
            cv2.rectangle(cover, one, other, (1,), cv2.FILLED)
            shown = scene.pose.of(cover)
        else:
            return targets, np.zeros((PATCHES, PATCHES), bool)
        patches = _by_patch(shown * scene.field)
        if (shown * scene.field).sum() < 0.3 * cover.sum():
            targets[_LOCAL] = np.nan
        return targets, patches > 0.1 * patches.max()


def _choose(weights: Array, rng: np.random.Generator) -> int:
    """A position, each as likely as its weight."""
    totals = weights.cumsum()
    return int(totals.searchsorted(rng.random() * totals[-1], "right"))


def _by_patch(pixels: Array) -> Array:
    return cv2.resize(pixels, (PATCHES, PATCHES), interpolation=cv2.INTER_AREA)
