"""The people who read on this computer. The one who is reading now comes first."""

from collections.abc import Iterable

from app.settings import settings
from core.review import Reader, Role

_CURRENT, _KNOWN = "reader", "readers"


def current_reader() -> Reader:
    return next(iter(known_readers()), Reader.logged_in())


def known_readers() -> list[Reader]:
    """Each person once, in the role that they last chose, the latest first."""
    stored = settings()
    lines = str(stored.value(_KNOWN, "")).splitlines()
    pairs = (line.partition(":") for line in lines)
    readers = [Reader(name, Role(role)) for role, _, name in pairs if role in Role and name.strip()]
    # The first release kept one name, and no role.
    named = Reader(str(stored.value(_CURRENT, "")))
    return readers or ([named] if named.name else [])


def set_current_reader(reader: Reader) -> None:
    set_known_readers([reader, *known_readers()])


def set_known_readers(readers: Iterable[Reader]) -> None:
    people: dict[str, Reader] = {}
    for reader in readers:
        people.setdefault(reader.name.casefold(), reader)
    stored = settings()
    stored.setValue(_KNOWN, "\n".join(f"{each.role}:{each.name}" for each in people.values()))
    stored.remove(_CURRENT)
