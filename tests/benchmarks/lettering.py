"""How often lettering over a picture is noticed, and how often a picture without any is doubted.

    python -m tests.benchmarks.lettering [--fonts FOLDER...] [--frames 400]

Names, initials and dates are drawn over real frames. Training saw neither the frames nor the faces.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np

from core.study import Frame
from core.study.lettering.clean import LETTERED, lettering_in
from core.training.lettering.drawing import LEFT_OUT_FACES, faces_in
from tests.benchmarks.clock import INKS, real_views
from tests.exports import UNSEEN, compressed, lettered, scaled

TEXTS = ("Okafor, Ada", "J.S.", "MK", "13 Oct 21", "4471902", "MÜLLER")


def logit(pixels, field):
    return lettering_in(compressed(pixels), field)


def logits(views, faces):
    random, found = Random(0), defaultdict(list)
    for view in views:
        side = random.randint(256, 576)
        plain = scaled(view, side)
        field = Frame.of(plain).field
        text = (random.choice(TEXTS), *(round(side * random.uniform(0.2, 0.7)) for _ in "xy"))
        size, ink = random.choice((12, 16, 24, 32, 48)), random.choice((*INKS[:3], (0, 0, 0)))
        named = lettered(plain, text, face=random.choice(faces), size=size, ink=ink)
        found["no lettering"].append(logit(plain, field))
        found[f"lettering of {size} px"].append(logit(named, field))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fonts", nargs="+", type=Path, default=[Path("/usr/share/fonts")])
    parser.add_argument("--frames", type=int, default=400)
    options = parser.parse_args()
    faces = [UNSEEN, *faces_in(options.fonts, LEFT_OUT_FACES)]
    for name, found in sorted(logits(real_views(options.frames), faces).items()):
        print(f"{name:20} {np.sum(np.array(found) >= LETTERED):4} of {len(found)} not clean")


if __name__ == "__main__":
    main()
