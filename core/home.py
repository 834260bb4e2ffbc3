"""Where records are kept."""

import os
from pathlib import Path

from platformdirs import user_data_path

OWNER_ONLY_FOLDER = 0o700
OWNER_ONLY_FILE = 0o600
UNIT_FILE = "unit.txt"


def home() -> Path:
    """The folder of all records: ``VILLUS_HOME``, or else the user's data folder."""
    chosen = os.environ.get("VILLUS_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("Villus", appauthor=False)


def unit_folder() -> Path | None:
    """Where a unit's computers share reviews: ``VILLUS_UNIT``, or else the one in Settings."""
    chosen = os.environ.get("VILLUS_UNIT")
    if not chosen and (home() / UNIT_FILE).is_file():
        chosen = os.fsdecode((home() / UNIT_FILE).read_bytes()).strip()
    return Path(chosen).expanduser().absolute() if chosen else None


def studies_folder() -> Path:
    return home() / "studies"


def study_folder(fingerprint: str) -> Path:
    """Where one study's review and analyses are kept. It may not exist yet."""
    return studies_folder() / fingerprint


def private_folder(folder: Path) -> Path:
    """Make a folder, and any that are missing above it, for their owner alone."""
    if not folder.is_dir():
        if folder.parent != folder:
            private_folder(folder.parent)
        folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
    return folder
