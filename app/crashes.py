"""Finds out at each start whether an earlier window crashed, and logs where it did.

Every window has a file in ``running/``, which it keeps locked and removes when it closes. In a
crash Python writes each thread's place in the code there, and the system releases the lock.
"""

import faulthandler
import logging
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from core.home import OWNER_ONLY_FILE, home, private_folder

log = logging.getLogger(__name__)

_NO_TRACE = "It left no trace: it was ended from outside, ran out of memory or lost power."


@contextmanager
def watch_for_crash() -> Iterator[None]:
    """Leave a trace for ``log_earlier_crashes``, unless the block ends without an error."""
    trace = _folder() / f"{secrets.token_hex(8)}.trace"
    with ExitStack() as held:
        with suppress(OSError):  # a full disk must not keep the window from opening
            private_folder(trace.parent)
            held.enter_context(_lock_of(trace))
            trace.touch(OWNER_ONLY_FILE)
            faulthandler.enable(held.enter_context(trace.open("wb")))
            held.callback(faulthandler.disable)
        yield
    _remove(trace)


def log_earlier_crashes() -> bool:
    """Move the traces of crashed windows to the log, and say whether there were any."""
    found = False
    for trace in sorted(_folder().glob("*.trace")):
        # A lock that is held times out, which is an OSError: that window is still open.
        with suppress(OSError):
            with _lock_of(trace):
                places = trace.read_text(encoding="utf-8", errors="replace")
            # The log drops a message's arguments. A trace has no data, so it goes in the message.
            log.error(f"A window did not close properly.\n{places or _NO_TRACE}")
            _remove(trace)
            found = True
    return found


def _folder() -> Path:
    return home() / "running"


def _lock_of(trace: Path) -> FileLock:
    return FileLock(trace.with_suffix(".lock"), timeout=0, mode=OWNER_ONLY_FILE)


def _remove(trace: Path) -> None:
    for file in (trace, trace.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
