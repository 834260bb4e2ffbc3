"""The unit's own phrases. Each is a file of its own, so computers that share them need no lock."""

import hashlib
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from core.errors import VillusError
from core.files import write_file
from core.home import home, unit_folder
from core.records import current_unit


class Topic(StrEnum):
    INDICATION = "indication"
    CONCLUSION = "conclusion"
    RECOMMENDATION = "recommendation"


def phrases(topic: Topic) -> list[str]:
    """A topic's phrases, oldest first, so that a new one changes no other's key."""
    saved = sorted(_saved(topic))
    return list(dict.fromkeys(phrase for _, phrase, _ in saved if phrase))


def save_phrase(topic: Topic, phrase: str) -> None:
    """Save a phrase in the unit's folder, or on this computer if there is none."""
    phrase = phrase.strip()
    if not phrase:
        raise VillusError("There is no text to save. Type the phrase first.")
    if phrase in phrases(topic):
        return
    data = phrase.encode(errors="replace")
    path = _folders(topic)[0] / f"{hashlib.sha256(data).hexdigest()[:16]}.txt"
    if unit := current_unit():
        unit.reach()
        with unit.in_plain_words():
            unit.write(path, data)
    else:
        write_file(path, data)


def remove_phrase(topic: Topic, phrase: str) -> None:
    for _, words, file in _saved(topic):
        if words == phrase:
            file.unlink(missing_ok=True)


def _saved(topic: Topic) -> list[tuple[int, str, Path]]:
    """Each phrase's time of saving, its words and its file."""
    saved = []
    for file in (file for folder in _folders(topic) for file in folder.glob("[!.]*.txt")):
        with suppress(OSError):  # Another computer may have just removed it.
            words = file.read_text("utf-8-sig", "replace").strip()
            saved.append((file.stat().st_mtime_ns, words, file))
    return saved


def _folders(topic: Topic) -> list[Path]:
    """The folders that hold a topic's phrases: the unit's, if any, and this computer's."""
    return [folder / "phrases" / topic for folder in (unit_folder(), home()) if folder]
