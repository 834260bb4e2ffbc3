"""``python -m core.training.lettering NETWORK FRAMES FONTS...`` trains a network again."""

import csv
from pathlib import Path
from typing import Annotated, Literal

import torch
import typer

from core.arrays import Pixels
from core.study import open_study
from core.training.lettering.drawing import TRAINING_FACES, faces_in
from core.training.lettering.reader import train_reader
from core.training.lettering.spotter import train_spotter
from resources import FOLDER

LEFT_OUT_FOLD = "0"
EVERY = 8
"""Neighbouring frames are near copies, so only one in so many is used."""


def train(
    network: Literal["reader", "spotter"],
    frames: Annotated[Path, typer.Argument(help="A table with the columns path, frame and fold.")],
    fonts: Annotated[list[Path], typer.Argument(help="Folders that hold the fonts.")],
    seconds: Annotated[float, typer.Option(help="How long to train.")] = 600,
) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    trainer = train_reader if network == "reader" else train_spotter
    path = FOLDER / "lettering" / f"{network}.onnx"
    trainer(faces_in(fonts, TRAINING_FACES), _grounds(frames), path, seconds)


def _grounds(table: Path) -> list[Pixels]:
    """Real pictures to draw on, with their own margins blanked."""
    with table.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["fold"] != LEFT_OUT_FOLD]
    indices: dict[str, list[int]] = {}
    for row in rows[::EVERY]:
        indices.setdefault(row["path"], []).append(int(row["frame"] or 1) - 1)
    grounds: list[Pixels] = []
    for path, wanted in indices.items():
        with open_study(table.parent / path).reader() as reader:
            grounds.extend(reader.read(index).view(224) for index in wanted)
    return grounds


if __name__ == "__main__":
    typer.run(train)
