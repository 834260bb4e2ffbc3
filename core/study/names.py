"""The order of files, by the numbers in their names."""

import re

from core.study.source import Listed

_DIGITS = re.compile(r"([0-9]+)")
_FRACTION = re.compile(r"(?<![0-9])(?<![0-9][.,])[0-9]+[.,]([0-9]+)(?![.,]?[0-9])")
_NUMBER = re.compile(r"([0-9]+)(?:[.,]([0-9]+))?")
_WIDTH = 24


def natural(name: str) -> tuple[str, str]:
    """A sort key: 999 before 1004, and clip.avi before clip 2.avi.

    natsort takes a second on 100,000 names.
    """
    pieces = _DIGITS.split(name.casefold().replace(".", "\0"))
    pieces[1::2] = [number.zfill(_WIDTH) for number in pieces[1::2]]
    return "".join(pieces), name


def with_decimals_in_order(files: list[Listed]) -> list[Listed]:
    """Files in natural order, sorted again if their names hold decimals: 1.25 before 1.5.

    Programs write decimals at one width, or without zeros at the end. So 1.10 beside 1.9 is no
    decimal, but the tenth picture of part 1.
    """
    fractions = _FRACTION.findall("\n".join(file.name for file in files))
    if not fractions or any(len(each) > 1 and each.endswith("0") for each in fractions):
        return files
    return sorted(files, key=lambda file: _NUMBER.sub(_padded, file.name.casefold()).split("."))


def _padded(number: re.Match[str]) -> str:
    return number[1].zfill(_WIDTH) + (number[2] or "").ljust(_WIDTH, "0")
