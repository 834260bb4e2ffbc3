"""Reads dates and numbers as people type them, or refuses them with the reason."""

import re
import unicodedata
from calendar import Month
from contextlib import suppress
from datetime import date, timedelta

from core.errors import VillusError
from core.report.dates import day
from core.study import Timing
from core.words import listed

FIRST_CAPSULE_YEAR = 1999
LONGEST_LIFE = 120
_DAYS_AGO = {"today": 0, "yesterday": 1}


def typed_text(text: str) -> str:
    """One line with single spaces, whatever tabs or line ends were pasted."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def parse_birth_date(text: str) -> date | None:
    return parse_date(text, since=date.today().year - LONGEST_LIFE)


def parse_study_date(text: str) -> date | None:
    return parse_date(text, since=FIRST_CAPSULE_YEAR)


def parse_date(text: str, *, since: int) -> date | None:
    """A date from the year ``since`` until today, or None for no text."""
    text, today = unicodedata.normalize("NFKC", text).strip().lower(), date.today()
    if not text:
        return None
    if text in _DAYS_AGO:
        return today - timedelta(_DAYS_AGO[text])
    meanings = _meanings(text, today.year // 100)
    possible = sorted(each for each in meanings if each.year >= since and each <= today)
    if len(possible) == 1:
        return possible[0]
    if possible:
        raise VillusError(f"That could be {listed([*map(day, possible)], 'or')}. Type which.")
    if not meanings:
        raise VillusError("That is not a date. Type it as 4 Mar 2021 or 2021-03-04.")
    nearest = min(meanings, key=lambda each: abs(each - today))
    raise VillusError(
        f"{day(nearest)} is {'in the future' if nearest > today else 'too long ago'}."
    )


def parse_rate(text: str) -> float:
    """Frames a second, with a decimal point or comma, and with or without the unit."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    match = re.fullmatch(r"(\d*[.,]?\d+)\s*(fps|hz|/s|frames?( a| per|/) ?s(ec(ond)?)?)?", text)
    if not match:
        raise VillusError("That is not a rate. Type the frames a second, as 2 or 2.5.")
    rate = float(match[1].replace(",", "."))
    Timing(rate=rate)  # refuses a rate that no capsule has
    return rate


def _meanings(text: str, century: int) -> set[date]:
    """Every date that the text could stand for, in any country's order."""
    words = re.findall(r"[a-z]+|[0-9]+", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|\bof\b", "", text))
    if len(words) == 1 and len(digits := words[0]) == 8:
        splits = [(digits[:4], digits[4:6], digits[6:]), (digits[:2], digits[2:4], digits[4:])]
    else:
        splits = [(words[0], words[1], words[2])] if len(words) == 3 else []
    meanings = set()
    for first, second, third in splits:
        orders = [(third, second, first), (third, first, second)]
        if len(first) == 4 or second.isdigit():  # nobody means the year 14 by “14 Dec 26”
            orders.append((first, second, third))
        for year, month, number in orders:
            years = {2: [f"{century}{year}", f"{century - 1}{year}"], 4: [year]}.get(len(year), [])
            for each in years:
                with suppress(ValueError, OverflowError):
                    meanings.add(date(int(each), _month(month), int(number)))
    return meanings


def _month(word: str) -> int:
    named = (month for month in Month if len(word) >= 3 and month.name.lower().startswith(word))
    return next(named, None) or int(word)
