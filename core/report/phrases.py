"""The unit's own phrases. Each is a file of its own, so computers that share them need no lock."""

import hashlib
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from core.errors import VillusError
from core.files import write_file
from core.home import home, unit_folder


class Topic(StrEnum):
    INDICATION = "indication"
    CONCLUSION = "conclusion"
    RECOMMENDATION = "recommendation"


def phrases(topic: Topic) -> list[str]:
    """In the order in which they were saved, so that a new one moves no other's key."""
    dated = []
    for file in _folder(topic).glob("[!.]*.txt"):
        with suppress(OSError):  # Another computer may have just removed it.
            dated.append((file.stat().st_mtime_ns, file.read_text("utf-8-sig", "replace").strip()))
    return list(dict.fromkeys(phrase for _, phrase in sorted(dated) if phrase))


def save_phrase(topic: Topic, phrase: str) -> None:
    phrase = phrase.strip()
    if not phrase:
        raise VillusError("There is no text to save. Type the phrase first.")
    if phrase not in phrases(topic):
        data = phrase.encode(errors="replace")
        write_file(_folder(topic) / f"{hashlib.sha256(data).hexdigest()[:16]}.txt", data)


def remove_phrase(topic: Topic, phrase: str) -> None:
    for file in _folder(topic).glob("*.txt"):
        if file.read_text("utf-8-sig", "replace").strip() == phrase:
            file.unlink(missing_ok=True)


def _folder(topic: Topic) -> Path:
    return (unit_folder() or home()) / "phrases" / topic
