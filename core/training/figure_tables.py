"""Tables of figures, as `villus evaluate` prints them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from core.training.metrics import Estimate

Cell = str | int | float | Estimate


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def markdown(self) -> str:
        """The table with its columns aligned, to be read in a terminal or pasted into a page."""
        cells = [list(self.columns), *([_text(cell) for cell in row] for row in self.rows)]
        widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        lines = [
            "| " + " | ".join(map(str.ljust, row, widths, strict=True)) + " |" for row in cells
        ]
        parts = (f"### {self.title}", "\n".join(lines) if self.rows else "", self.note)
        return "\n\n".join(filter(None, parts)) + "\n"


def _text(cell: Cell) -> str:
    match cell:
        case Estimate(value, low, high):
            return _text(value) + ("" if isnan(low) else f" ({low:.2f} to {high:.2f})")
        case float():
            return "-" if isnan(cell) else f"{cell:.3f}"
        case int():
            return f"{cell:,}"
    return cell
