"""One training picture: a real frame, perhaps with worms added, as another capsule might see it."""

from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Pixels
from core.labels import WORMS, Label
from core.methods.default.network.outputs import MAP_SIZE, SIZE
from core.synthetic import journey
from core.synthetic.worms import Worm, draw_worm, random_worm
from core.training.network.variation import Pose, field_of, random_field, recoloured, reprocessed

_DARK = 20
"""Added before dividing by a background, so that noise in the dark lumen is not blown up."""


@dataclass(frozen=True, eq=False)
class Scene:
    view: Pixels
    pose: Pose
    field: Array
    """(SIZE, SIZE): 1 inside the picture."""
    worms: Array
    """(SIZE, SIZE, worms): how far each kind of worm covers each pixel."""

    @classmethod
    def of(
        cls, view: Pixels, rng: np.random.Generator, *, body: Array | None = None, zoom: float = 1.3
    ) -> Scene:
        """A frame in a random pose. ``body`` covers the hookworms that it really shows."""
        pose = Pose.random(rng, zoom=zoom)
        worms = np.zeros((SIZE, SIZE, len(WORMS)), np.float32)
        if body is not None:
            worms[..., 0] = pose.of(body)
        return cls(pose.of(view), pose, pose.of(field_of(view)) * random_field(rng), worms)

    def with_drawn(self, label: Label, rng: np.random.Generator) -> Scene:
        """With a drawn worm, now and then partly behind a fold or under foam."""
        large = label is Label.LARGE_WORM
        worm = random_worm(rng, SIZE, large=large)
        drawn, cover = draw_worm(self.view, worm if large else _as_often_missed(worm, rng))
        if rng.random() < 0.3:
            shown = cv2.resize(rng.random((5, 5), np.float32), (SIZE, SIZE))
            shown = np.clip((shown - 0.3) * 20, 0, 1)
            drawn, cover = cv2.blendLinear(drawn, self.view, shown, 1 - shown), cover * shown
        return self._with(drawn, label, cover)

    def with_transplant(
        self, donor: Pixels, body: Array, rng: np.random.Generator, *, is_worm: bool
    ) -> Scene:
        """With what lies under ``body`` in another frame, lit by this one.

        Worms are translucent, so it is their ratio to the mucosa round them that is carried over.
        The same cut from a worm-free donor teaches that the seam is no worm.
        """
        pose = Pose.random(rng, zoom=1.4)
        donor, body = pose.of(donor), pose.of(body)
        cut = cv2.GaussianBlur(cv2.dilate(body, np.ones((5, 5))), (7, 7), 1.5)
        around = ((1 - cut) * field_of(donor))[..., None]
        mucosa = cv2.blur(donor * around, (21, 21)) / (cv2.blur(around, (21, 21)) + 1e-3)[..., None]
        ratio = np.clip((donor + np.float32(_DARK)) / (mucosa + _DARK), 0.4, 2.2)
        gain = 1 + (ratio - 1) * (cut * field_of(donor))[..., None] * rng.uniform(0.9, 1.5)
        view = np.clip((self.view + np.float32(_DARK)) * gain - _DARK, 0, 255).astype(np.uint8)
        return self._with(view, Label.HOOKWORM, body * is_worm)

    def photographed(self, rng: np.random.Generator) -> Pixels:
        view = reprocessed(recoloured(self.view, rng), rng)
        return cv2.bitwise_and(view, view, mask=self.field)

    def worm_maps(self) -> Array:
        """(worms, MAP_SIZE, MAP_SIZE). A worm thinner than a cell still fills it."""
        shown = self.worms * self.field[..., None]
        cells = cv2.resize(shown, (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA)
        return np.minimum(1.5 * cells, 1).transpose(2, 0, 1)

    def _with(self, view: Pixels, label: Label, cover: Array) -> Scene:
        worms = self.worms.copy()
        worms[..., WORMS.index(label)] = np.maximum(worms[..., WORMS.index(label)], cover)
        return Scene(view, self.pose, self.field, worms)


@cache
def drawn_guts() -> list[tuple[Pixels, list[bool]]]:
    """Worm-free views from other journeys than the demo's, and which ``CONTENTS`` each shows.

    Without them a network learns that whatever looks smooth and drawn is a worm.
    """

    def within(runs: tuple[range, ...], index: int) -> bool:
        return any(index in run for run in runs)

    frames = [index for index in range(journey.FRAMES) if not within(journey.WORMS, index)]
    return [
        (
            cv2.resize(travelled.picture(index), (SIZE, SIZE)),
            [within(runs, index) for runs in (journey.BILE, journey.BUBBLES, journey.DEBRIS)],
        )
        for travelled in map(journey.Journey, range(4))
        for index in frames[::25]
    ]


def _as_often_missed(worm: Worm, rng: np.random.Generator) -> Worm:
    """Some real hookworms show only at the rim, or only as the blood that they have swallowed."""
    if rng.random() < 0.25:
        bearing = rng.uniform(0, 2 * np.pi)
        rim = SIZE * (0.5 + rng.uniform(0.44, 0.54) * np.array([np.cos(bearing), np.sin(bearing)]))
        worm = replace(worm, centre_line=worm.centre_line - worm.centre_line.mean(axis=0) + rim)
    if rng.random() < 0.2:
        worm = replace(
            worm, gut=1.0, own_colour=rng.uniform(0, 0.3), brightness=rng.uniform(0.85, 1.15)
        )
    return worm
