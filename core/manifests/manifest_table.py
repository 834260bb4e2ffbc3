"""A manifest's rows and cells, in the forms that spreadsheets save and people type."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from core.errors import VillusError

REQUIRED = ("path", "group", "labels")
_UNKNOWN = ("na", "n/a", "#n/a", "nan")
"""What R, pandas and spreadsheets write for an empty cell."""
_ANSWERS = {"1": True, "yes": True, "true": True, "0": False, "no": False, "false": False}


def rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The numbered rows under the header, whichever separator a spreadsheet chose."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = file.readlines()
    except OSError as error:
        raise VillusError(f"Cannot read {path} ({error.strerror}). Check its name.") from error
    except UnicodeDecodeError as error:
        raise VillusError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    try:
        top, separator, names = _header(path, lines)
        reader = csv.reader(lines[top + 1 :], delimiter=separator, skipinitialspace=True)
        for row in reader:
            line, cells = top + 1 + reader.line_num, [cell.strip() for cell in row]
            if any(cells[len(names) :]):
                raise VillusError(
                    f"{path}, line {line}: there are more cells than columns. "
                    f"Put quotes round a cell that holds {separator!r}."
                )
            if any(cells):
                yield (
                    line,
                    {
                        name: cell
                        for name, cell in zip(names, cells, strict=False)
                        if name in REQUIRED or cell.lower() not in _UNKNOWN
                    },
                )
    except csv.Error as error:
        raise VillusError(f"{path} is not a table ({error}). Save it as 'CSV UTF-8'.") from error


def plain_name(text: str) -> str:
    """A name without what typing varies: ``Foreign body.`` gives ``foreign_body``."""
    folded = unicodedata.normalize("NFKC", text).casefold().strip().rstrip(".")
    return re.sub(r"[\s-]+", "_", folded)


def items_in(cell: str) -> list[str]:
    return [name.strip() for name in re.split(r"[;,|\n]", cell) if name.strip()]


def file_named(cell: str, folder: Path) -> Path:
    """The file that a cell names, whether or not accents are stored apart, as on macOS."""
    name = cell.replace("\\", "/")
    for spelling in (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))):
        if (path := folder / spelling).is_file():
            return path
    raise ValueError(f"there is no file {folder / name}. Give paths relative to the manifest")


def whole_number(
    cells: Mapping[str, str], name: str, least: int, most: int | None = None
) -> int | None:
    if not (text := cells.get(name)):
        return None
    digits = _without_decimals(text)
    # 1,200 and 1.200 can only be twelve hundred, but 7.000 may be seven or seven thousand.
    if re.fullmatch(r"[1-9]\d{0,2}([.,\s'’]\d{3})+", digits) and not re.fullmatch(
        r"\d+[.,]000", text
    ):
        digits = re.sub(r"\D", "", digits)
    if digits.isdecimal() and int(digits) >= least and (most is None or int(digits) <= most):
        return int(digits)
    span = f"from {least}" if most is None else f"from {least} to {most}"
    raise ValueError(
        f"'{name}' is {text!r}. Give a whole number {span} in digits alone, or leave it empty"
    )


def yes_or_no(cells: Mapping[str, str], name: str) -> bool | None:
    if not (text := cells.get(name)):
        return None
    if (answer := _ANSWERS.get(plain_name(_without_decimals(text)))) is None:
        raise ValueError(f"'{name}' is {text!r}. Give 0 or 1, or leave it empty")
    return answer


def box(text: str) -> tuple[float, ...]:
    """Four numbers, parted by spaces, semicolons or commas. A comma may also be a decimal one."""
    for separator in (r",?[;\s]+", r"\s*,\s*"):
        numbers = re.split(separator, text.strip("[]() "))
        if len(numbers) == 4 and all(re.fullmatch(r"-?\d+([.,]\d+)?", each) for each in numbers):
            return tuple(float(each.replace(",", ".")) for each in numbers)
    raise ValueError(f"'box' is {text!r}. Give four numbers, x0 y0 x1 y1")


def _without_decimals(number: str) -> str:
    return re.sub(r"[.,]00?$", "", number)


def _header(path: Path, lines: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line, separator and column names. A title may stand above it."""
    missing = list(REQUIRED)
    for top, line in enumerate(lines[:50]):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [plain_name(cell) for cell in cells]
            missing = min(missing, [name for name in REQUIRED if name not in names], key=len)
            if missing:
                continue
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise VillusError(f"{path} has two columns named '{twice[0]}'. Remove one.")
            return top, separator, names
    raise VillusError(
        f"{path} has no column named {' or '.join(map(repr, missing))}. "
        "A manifest needs a header with path, group and labels."
    )
