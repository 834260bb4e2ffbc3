"""The log, which says where in the code something failed and never with what data.

Names, notes and paths reach a log through a message's arguments and an exception's text, so
neither is written. Nor is the text of other libraries' messages.
"""

import logging
import os
import traceback
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from core.home import OWNER_ONLY_FILE, home, private_folder

LARGEST_LOG = 1_000_000


def log_path() -> Path:
    return home() / "villus.log"


def start_logging() -> Path:
    """Send warnings and errors to the log and nowhere else. It is made when first needed."""
    path = log_path()
    handler = _PrivateFile(path, maxBytes=LARGEST_LOG, backupCount=1, delay=True)
    handler.setFormatter(_WithoutData())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # On a full disk the log fails too, which must not print a traceback.
    logging.raiseExceptions = False
    return path


class _PrivateFile(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        private_folder(Path(self.baseFilename).parent)
        flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
        return os.fdopen(os.open(self.baseFilename, flags, OWNER_ONLY_FILE), "a", encoding="utf-8")


class _WithoutData(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ours = record.name.split(".")[0] in ("app", "core") and isinstance(record.msg, str)
        place = f"{self.formatTime(record)} {record.levelname} {record.name}:{record.lineno}"
        lines = [f"{place} {record.msg if ours else ''}"]
        error = record.exc_info[1] if record.exc_info else None
        while error is not None:
            lines.append(f"  {type(error).__name__} {getattr(error, 'errno', None) or ''}")
            lines += (
                f"    {frame.f_globals.get('__name__')}:{line} in {frame.f_code.co_name}"
                for frame, line in traceback.walk_tb(error.__traceback__)
            )
            error = error.__cause__
        return "\n".join(lines)
