"""What Villus remembers about this computer's user, as opposed to any study."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from core.home import OWNER_ONLY_FILE, home, private_folder


class Settings(QSettings):
    def value(self, key: str, default: Any = None, *kind: type) -> Any:  # type: ignore[override]
        """The stored value, or else ``default``, which also stands in for a damaged number."""
        stored = super().value(key, default, *kind)
        if isinstance(default, int | float):
            try:
                float(stored)  # type: ignore[arg-type]
            except TypeError, ValueError:
                return default
        return stored


def settings() -> Settings:
    """The user's settings. If they cannot be stored, they last until the program ends."""
    path = home() / "settings.ini"
    with suppress(OSError):
        if path.exists():
            _drop_unfinished_line(path)
        else:
            private_folder(path.parent)
            path.touch(OWNER_ONLY_FILE)  # a folder's name may be a patient's
    return Settings(str(path), QSettings.Format.IniFormat)


def _drop_unfinished_line(path: Path) -> None:
    """Remove a last line that a crash cut short, in which port 11112 might read 111."""
    stored = path.read_bytes()
    whole = max(stored.rfind(b"\n"), stored.rfind(b"\r")) + 1
    if whole < len(stored):
        with path.open("r+b") as file:
            file.truncate(whole)
