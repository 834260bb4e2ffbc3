"""The steps that end a read: handing over, signing, and amending what was signed."""

from dataclasses import dataclass, field
from datetime import datetime

from core.review.findings import new_id
from core.review.readers import Entered


@dataclass(frozen=True)
class HandOver(Entered):
    """A reader has finished: a pre-read waits for the physician, and a blind read is closed."""

    note: str = ""

    @property
    def id(self) -> str:
        return self.reader.key


@dataclass(frozen=True)
class Signature:
    """One signed version. Nothing replaces it."""

    version: int
    signer: str
    time: datetime
    acknowledgement: str = ""
    """What the signer accepted as unseen or undecided."""
    reason: str = ""
    """Why the version before it was amended."""
    id: str = field(default_factory=new_id)
    follows: tuple[str, ...] = ()
    """The ids of the signatures that it supersedes."""
    covers: tuple[str, ...] = field(default=(), repr=False)
    """The ids of the entries that stood. Empty where format 1 kept only the PDF and the HTML."""
    files: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """The name and SHA-256 of each document and picture that was kept with it."""


@dataclass(frozen=True)
class Amendment(Entered):
    """Opens a signed review for its next version."""

    reason: str
    amends: tuple[str, ...]
    """The ids of the signatures that were the latest."""
    id: str = field(default_factory=new_id)
