"""Counts, lists and lengths of time, as a reader would say them."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def person_name(dicom_name: str) -> str:
    """``Family, Given``, from the first of the spellings that a DICOM name holds."""
    family, *given = dicom_name.lstrip("=").split("=")[0].split("^")
    return ", ".join(filter(None, (family, " ".join(filter(None, given)))))


def duration(seconds: float) -> str:
    if seconds < 119.5:
        return f"{max(round(seconds), int(seconds > 0))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"
