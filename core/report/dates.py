"""Dates, written so that no country takes them for others."""

from datetime import date, datetime

# Not the locale's own: the report is in English wherever it is printed.
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


def day(when: date) -> str:
    """A date with the month as a word, which reads the same in every country."""
    return f"{when.day} {_MONTHS[when.month - 1][:3]} {when.year}"


def instant(when: datetime) -> str:
    offset = f"{when:%z}"
    return f"{day(when)}, {when:%H:%M} (UTC{offset[:3]}:{offset[3:5]})"
