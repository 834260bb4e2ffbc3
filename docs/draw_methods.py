"""Draws the pictures of methods.md from the demo: ``python -m docs.draw_methods``."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from core.arrays import Array
from core.labels import Label
from core.methods.paper.hookworm import SIZE
from core.methods.paper.hookworm.tubes import find_tubes
from core.methods.paper.hookworm.uncurling import average_intensity
from core.methods.paper.method import PaperMethod
from core.methods.paper.stage_pictures import hookworm_stages, synopsis_stages
from core.methods.paper.synopsis import descriptors
from core.study import Frame
from core.synthetic.journey import BUBBLES, FRAMES, WORMS, Journey
from resources import MODELS

IMAGES = Path(__file__).parent / "images"


def show(axes: Axes, picture: Array, title: str) -> None:
    axes.imshow(picture, cmap="gray")
    axes.set_title(title)
    axes.set_axis_off()


def hookworm(frame: Frame, method: PaperMethod) -> None:
    assert method.detector
    view, field = frame.view(SIZE), frame.field.mask(SIZE)
    stages = find_tubes(view, field)
    figure, panels = plt.subplots(2, 4, figsize=(10, 5.4), layout="constrained")
    axes = panels.ravel()

    show(axes[0], view, "Field of view")
    for number, (name, picture) in enumerate(hookworm_stages(frame).items(), 1):
        show(axes[number], picture, f"{number}. {name}")
    regions = method.detector.detect(frame)[1]
    best = frame.field.from_frame(regions[0].centre_line, SIZE)
    strips = stages.strips[[abs(stages.tubes.centre_lines - best).sum(axis=(1, 2)).argmin()]]
    show(axes[5], strips[0], "5. Uncurled")
    axes[6].bar(range(1, 26), average_intensity(strips)[0], color="#777777")
    axes[6].set(title="6. Average intensity", xlabel="row of the strip", box_aspect=0.9)
    show(axes[7], view, "7. RUSBoost's best region")
    outline = frame.field.from_frame(regions[0].outline, SIZE)
    axes[7].fill(*outline.T, fill=False, color=Label.HOOKWORM.colour)
    figure.savefig(IMAGES / "methods-hookworm.png", dpi=90)


def synopsis_descriptors(frame: Frame) -> None:
    colours, edges, textures = synopsis_stages(frame).items()
    figure, axes = plt.subplots(
        1, 4, figsize=(10, 2.6), width_ratios=[2, 2, 2, 3], layout="constrained"
    )
    show(axes[0], frame.view(SIZE), "Field of view")
    show(axes[1], *colours[::-1])
    axes[2].imshow(edges[1], aspect="auto", extent=(-0.5, 4.5, 16, 0))
    axes[2].set(title=edges[0], ylabel="16 parts of the view", yticks=[], box_aspect=1)
    axes[2].set_xticks(range(5), ["90°", "0°", "45°", "135°", "none"])
    show(axes[3], *textures[::-1])
    figure.savefig(IMAGES / "methods-descriptors.png", dpi=90)


def synopsis_lanes(journey: Journey, method: PaperMethod) -> None:
    frames = (Frame.of(journey.picture(index)) for index in range(FRAMES))
    rows = method.classify(np.array([descriptors.describe(frame) for frame in frames]))
    shown = method.track(rows, ordered=True)
    figure, axes = plt.subplots(figsize=(10, 3.4), layout="constrained")
    for lane, label in enumerate(method.classifiers):
        for bit in range(3):
            said = np.flatnonzero(rows["symbols"][:, label.column] >> 2 - bit & 1)
            axes.vlines(
                said + 1, lane + 0.12 * bit, lane + 0.12 * bit + 0.1, "#999999", linewidth=0.4
            )
        axes.vlines(
            np.flatnonzero(shown[:, label.column]) + 1,
            lane + 0.4,
            lane + 0.8,
            label.colour,
            linewidth=0.6,
        )
    axes.set_yticks(
        np.arange(len(method.classifiers)) + 0.4, [label.caption for label in method.classifiers]
    )
    axes.set(xlabel="frame", xlim=(1, FRAMES), ylim=(len(method.classifiers), -0.2))
    figure.savefig(IMAGES / "methods-synopsis.png", dpi=90)


if __name__ == "__main__":
    plt.rcParams.update({"axes.titlesize": 10, "font.size": 9})
    demo, shipped = Journey(), PaperMethod.load(MODELS)
    hookworm(Frame.of(demo.picture(WORMS[2][len(WORMS[2]) // 2])), shipped)
    synopsis_descriptors(Frame.of(demo.picture(BUBBLES[1][len(BUBBLES[1]) // 2])))
    synopsis_lanes(demo, shipped)
