"""One training picture: a real frame, perhaps with something added, as another capsule sees it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from core.arrays import Array, Pixels, Points
from core.labels import CONTENTS, WORMS, Label
from core.methods.default.network.outputs import DISEASE, LOCAL_CHANNELS, MAP_SIZE, OUTSIDE, SIZE
from core.synthetic import camera, journey
from core.synthetic.lesions import Drawing
from core.synthetic.sprites import offsets, ramp
from core.synthetic.worms import Worm, draw_worm, random_worm
from core.training.network.targets import by_channel
from core.training.network.variation import Pose, field_of, random_field, recoloured, reprocessed

_DARK = 20
"""Added before dividing by a background, so that noise in the dark lumen is not blown up."""
_CAMERA_MARKS = (
    (camera.dome_rings, 0.3),
    (camera.scratches, 0.07),
    (camera.smear, 0.04),
    (camera.lamp_reflections, 0.06),
    (camera.lettering, 0.06),
)
"""Each with the share of pictures that get it, whatever else they show."""
_JOURNEYS = 5


@dataclass(frozen=True, eq=False)
class Scene:
    view: Pixels
    pose: Pose
    field: Array
    """(SIZE, SIZE): 1 inside the picture."""
    worms: Array
    """(SIZE, SIZE, worms): how far each kind of worm covers each pixel."""
    lesion: Array | None = None
    """(SIZE, SIZE): how far a lesion that was added covers each pixel."""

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

    @classmethod
    def square(cls, view: Pixels, pose: Pose) -> Scene:
        """A frame with no outline cut round it."""
        worms = np.zeros((SIZE, SIZE, len(WORMS)), np.float32)
        return cls(pose.of(view), pose, pose.of(field_of(view)), worms)

    def with_drawn(self, label: Label, rng: np.random.Generator) -> Scene:
        """With a drawn worm, now and then partly behind a fold or under foam."""
        large = label is Label.LARGE_WORM
        worm = random_worm(rng, SIZE, large=large)
        drawn, cover = draw_worm(self.view, worm if large else _as_often_missed(worm, rng))
        if rng.random() < 0.3:
            shown = cv2.resize(rng.random((5, 5), np.float32), (SIZE, SIZE))
            shown = np.clip((shown - 0.3) * 20, 0, 1)
            drawn, cover = cv2.blendLinear(drawn, self.view, shown, 1 - shown), cover * shown
        return self._with_worm(drawn, label, cover)

    def with_transplanted_worm(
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
        return self._with_worm(view, Label.HOOKWORM, body * is_worm)

    def with_drawn_lesion(
        self,
        draw: Callable[[Pixels, np.random.Generator, Points], Drawing],
        rng: np.random.Generator,
    ) -> Scene:
        view, cover = draw(self.view, rng, self._place_on_mucosa(rng))
        return replace(self, view=view, lesion=cover)

    def with_transplanted_lesion(
        self, donor: Pixels, box: Points, rng: np.random.Generator
    ) -> Scene:
        """With what lies in ``box`` of another frame, turned, scaled and matched in colour."""
        half = np.abs(box[1] - box[0]) / 2 + 8
        x, y = offsets(SIZE) + (SIZE / 2 - box.mean(axis=0, dtype=np.float32))[:, None, None]
        reach = np.hypot(x / np.float32(half[0]), y / np.float32(half[1]))
        inside = cv2.blur(cv2.erode(field_of(donor), np.ones((7, 7))).astype(np.float32), (5, 5))
        cut = (1 - ramp(reach, 0.85, 1.4)) * inside
        at = self._place_on_mucosa(rng)
        middle = box.mean(axis=0)
        move = cv2.getRotationMatrix2D(
            middle.tolist(), rng.uniform(0, 360), rng.uniform(0.65, 1.25)
        )
        move[:, 2] = move[:, 2] + at - middle
        donor, cut = (cv2.warpAffine(part, move, (SIZE, SIZE)) for part in (donor, cut))
        seam = ((cut > 0.02) & (cut < 0.6) & (self.field > 0)).view(np.uint8)
        here, there = (np.add(cv2.mean(part, seam)[:3], _DARK) for part in (self.view, donor))
        gain = np.clip(here / there, 0.5, 2.0)
        matched = cv2.transform(donor, np.column_stack([np.diag(gain), _DARK * (gain - 1)]))
        view = cv2.blendLinear(matched, self.view, cut, 1 - cut)
        return replace(self, view=view, lesion=ramp(cut, 0.7, 1))

    def photographed(self, rng: np.random.Generator) -> Pixels:
        view = self.view
        for mark, share in _CAMERA_MARKS:
            if rng.random() < share:
                view = mark(view, rng)
        view = reprocessed(recoloured(view, rng), rng)
        return cv2.bitwise_and(view, view, mask=self.field)

    def worm_maps(self) -> Array:
        """The target of each worm map, as (worms, MAP_SIZE, MAP_SIZE).

        A worm that is thinner than a cell still fills it.
        """
        shown = self.worms * self.field[..., None]
        cells = cv2.resize(shown, (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA)
        return np.minimum(1.5 * cells, 1).transpose(2, 0, 1)

    def _with_worm(self, view: Pixels, label: Label, cover: Array) -> Scene:
        worms = self.worms.copy()
        worms[..., WORMS.index(label)] = np.maximum(worms[..., WORMS.index(label)], cover)
        return replace(self, view=view, worms=worms)

    def _place_on_mucosa(self, rng: np.random.Generator) -> Points:
        """A random point, likelier where the view is lit and pink than in the lumen or in bile."""
        cell = 8
        red, green, _ = self.view[cell // 2 :: cell, cell // 2 :: cell].astype(np.float64).T
        lit = ramp(red, 45, 110) * (0.05 + ramp(red / (green + 1), 1.1, 1.35))
        inside = self.field[cell // 2 :: cell, cell // 2 :: cell].T.astype(np.float32)
        clear_of_rim = cv2.blur(inside, (5, 5), borderType=cv2.BORDER_CONSTANT) ** 4
        chances = (lit * inside * clear_of_rim).ravel() + 1e-6
        chosen = rng.choice(len(chances), p=chances / chances.sum())
        return (np.array(divmod(chosen, len(red))) + 0.5) * cell + rng.uniform(-2, 2, 2)


@cache
def drawn_guts() -> tuple[Array, Array]:
    """Worm-free views from other journeys than the demo's, and the targets of each.

    Without them a network learns that whatever looks smooth and drawn is a finding.
    """

    def within(runs: tuple[range, ...], index: int) -> bool:
        return any(index in run for run in runs)

    def targets(index: int) -> Array:
        known: dict[str, float | None] = dict.fromkeys((*LOCAL_CHANNELS, OUTSIDE), 0)
        known[Label.BLEEDING] = known[DISEASE] = within(journey.BLOOD, index)
        for label, runs in zip(
            CONTENTS, (journey.BILE, journey.BUBBLES, journey.DEBRIS), strict=True
        ):
            known[label] = within(runs, index)
        return by_channel(known)

    frames = [index for index in range(journey.FRAMES) if not within(journey.WORMS, index)]
    journeys = [journey.Journey(seed) for seed in range(_JOURNEYS)]
    chosen = [(one, index) for seed, one in enumerate(journeys) for index in frames[4 * seed :: 20]]
    views = [cv2.resize(one.picture(index), (SIZE, SIZE)) for one, index in chosen]
    return np.array(views), np.array([targets(index) for _, index in chosen])


def _as_often_missed(worm: Worm, rng: np.random.Generator) -> Worm:
    """The worm, at times moved to the rim or made faint, as the real ones that get missed are."""
    if rng.random() < 0.25:
        bearing = rng.uniform(0, 2 * np.pi)
        rim = SIZE * (0.5 + rng.uniform(0.44, 0.54) * np.array([np.cos(bearing), np.sin(bearing)]))
        worm = replace(worm, centre_line=worm.centre_line - worm.centre_line.mean(axis=0) + rim)
    if rng.random() < 0.2:
        worm = replace(
            worm, gut=1.0, own_colour=rng.uniform(0, 0.3), brightness=rng.uniform(0.85, 1.15)
        )
    return worm
