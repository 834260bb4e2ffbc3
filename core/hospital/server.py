"""Where a PACS or a worklist server is, and how Villus reaches it."""

import re
from dataclasses import dataclass
from pathlib import Path

from core.errors import VillusError

OWN_TITLE = "VILLUS"
PLAIN_PORT, TLS_PORT = 104, 2762
"""The ports that are registered for DICOM."""


@dataclass(frozen=True)
class Tls:
    """The files for an encrypted connection. The server's certificate is always checked."""

    authority: Path | None = None
    """The certificate of the server or of its issuer. Without one, this computer's are trusted."""
    certificate: Path | None = None
    """Villus's own, for a server that asks for one."""
    key: Path | None = None
    """The private key of ``certificate``, unless that file holds it too."""

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise VillusError("A private key needs its certificate. Give both, or neither.")


@dataclass(frozen=True)
class Server:
    host: str
    port: int
    title: str
    """The server's application entity (AE) title."""
    own_title: str = OWN_TITLE
    tls: Tls | None = None
    """None for a connection that is not encrypted."""

    def __post_init__(self) -> None:
        if not self.host.strip():
            raise VillusError("The server has no address. Give its host name or IP address.")
        if re.search(r"[\s/@]", self.host) or self.host.count(":") == 1:
            raise VillusError(f"'{self.host}' is not an address. Give a host name or IP alone.")
        if not 0 < self.port < 65536:
            raise VillusError(f"{self.port} is not a port. Give a number from 1 to 65535.")
        for title in (self.title, self.own_title):
            if not title.strip() or not re.fullmatch(r"[ -\[\]-~]{1,16}", title):
                raise VillusError(
                    f"'{title}' is not an AE title. Give 1 to 16 plain letters, digits or signs."
                )

    @classmethod
    def parse(cls, address: str, own_title: str = OWN_TITLE, tls: Tls | None = None) -> Server:
        """Read ``TITLE@HOST:PORT``."""
        parts = re.fullmatch(r"(.+)@\[?(.+?)\]?:([0-9]{1,9})", address.strip())
        if parts is None:
            raise VillusError(f"'{address}' does not name a PACS. Write it as TITLE@HOST:PORT.")
        return cls(parts[2], int(parts[3]), parts[1], own_title, tls)

    def __str__(self) -> str:
        return f"{self.title} at {self.host}:{self.port}"
