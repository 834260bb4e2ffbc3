"""The people who read on this computer, and the one who is reading now."""

from collections.abc import Iterable

from app.settings import settings
from core.review import Reader, Role

_NAME, _ROLE, _KNOWN = "reader", "role", "readers"


def current_reader() -> Reader | None:
    """Who is reading at this computer; None until someone has said who they are."""
    stored = settings()
    return _reader(str(stored.value(_ROLE, Role.PHYSICIAN)), str(stored.value(_NAME, "")))


def reading_blind() -> bool:
    reader = current_reader()
    return reader is not None and reader.role.blind


def known_readers() -> list[Reader]:
    """Each person once, in the role that they last chose, with the current reader first."""
    return _each_once(filter(None, [current_reader(), *_listed()]))


def set_current_reader(reader: Reader) -> None:
    set_known_readers([reader, *_listed()])
    keep_current_reader(reader)


def keep_current_reader(reader: Reader | None) -> None:
    """Store who is reading. A backup that is restored later does not replace this."""
    stored = settings()
    stored.setValue(_NAME, reader.name if reader else "")
    stored.setValue(_ROLE, str(reader.role) if reader else "")


def set_known_readers(readers: Iterable[Reader]) -> None:
    lines = (f"{each.role}:{each.name}" for each in _each_once(readers))
    settings().setValue(_KNOWN, "\n".join(lines))


def _listed() -> list[Reader]:
    lines = str(settings().value(_KNOWN, "")).splitlines()
    return [reader for line in lines if (reader := _reader(*line.partition(":")[::2]))]


def _reader(role: str, name: str) -> Reader | None:
    return Reader(name, Role(role)) if role in Role and name.strip() else None


def _each_once(readers: Iterable[Reader]) -> list[Reader]:
    people: dict[str, Reader] = {}
    for reader in readers:
        people.setdefault(reader.name.casefold(), reader)
    return list(people.values())
