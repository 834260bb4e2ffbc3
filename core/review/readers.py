"""Who reads a study, and in which role."""

import getpass
import unicodedata
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Self

from core.errors import VillusError


class Refused(VillusError):
    """The review does not allow this edit, so trying it again will not help."""


class Role(StrEnum):
    PRE_READER = "pre-reader"
    PHYSICIAN = "physician"
    SECOND_READER = "second reader"
    TRAINEE = "trainee"

    @property
    def caption(self) -> str:
        return self.capitalize()

    @property
    def blind(self) -> bool:
        """Whether the role reads apart from the others, and counts toward no report."""
        return self in (Role.SECOND_READER, Role.TRAINEE)


@dataclass(frozen=True)
class Reader:
    """A person in one role. Letter case and spacing do not make another person."""

    name: str = field(compare=False)
    role: Role = field(default=Role.PHYSICIAN, compare=False)
    key: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        name = " ".join(unicodedata.normalize("NFC", self.name).split())
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "key", f"{self.role}/{name.casefold()}")

    @classmethod
    def logged_in(cls) -> Self:
        """A physician under the login name, for someone who has not said who they are."""
        try:
            return cls(getpass.getuser())
        except ImportError, KeyError, OSError:  # ImportError: Windows, with no USERNAME
            return cls("Reader")

    @property
    def caption(self) -> str:
        return f"{self.name} ({self.role})" if self.name else "An unnamed reader"


def now() -> datetime:
    """This moment, in this computer's time zone."""
    return datetime.now(UTC).astimezone()


@dataclass(frozen=True, kw_only=True)
class Entered:
    """Something that says who last entered it, and when. The journal fills these in."""

    author: str = ""
    role: Role = Role.PHYSICIAN
    time: datetime = field(default_factory=now)

    @property
    def reader(self) -> Reader:
        return Reader(self.author, self.role)
