"""The servers that this computer's settings name."""

from enum import StrEnum
from pathlib import Path

from app.settings import settings
from core.errors import VillusError
from core.hospital.server import OWN_TITLE, PLAIN_PORT, Server, Tls

TLS_FILES = ("authority", "certificate", "key")
_MODALITY = "worklist/modality"


class Service(StrEnum):
    """A kind of hospital server. Its value is the prefix of its keys in the settings."""

    PACS = "pacs"
    WORKLIST = "worklist"


def stored_server(service: Service) -> Server | None:
    """The server in the settings; None if none is set, or its settings are damaged."""
    kept = settings()

    def text(name: str, default: object = "") -> str:
        return str(kept.value(f"{service}/{name}", default))

    # The first release never encrypted, and stored no such key.
    encrypted = text("encrypted", "no") != "no"
    try:
        files = (Path(name) if (name := text(each)) else None for each in TLS_FILES)
        return Server(
            text("host"),
            int(text("port", PLAIN_PORT)),
            text("title"),
            text("own_title", OWN_TITLE),
            Tls(*files) if encrypted else None,
        )
    except VillusError, ValueError:
        return None


def store_server(service: Service, server: Server | None) -> None:
    kept = settings()
    values = {name: getattr(server, name, "") for name in ("host", "port", "title", "own_title")}
    tls = server.tls if server else None
    values |= {name: str(getattr(tls, name, None) or "") for name in TLS_FILES}
    for name, value in ({"encrypted": "yes" if tls else "no"} | values).items():
        kept.setValue(f"{service}/{name}", value)


def stored_modality() -> str:
    """The modality to which look-ups are kept; nothing for all."""
    return str(settings().value(_MODALITY, ""))


def store_modality(modality: str) -> None:
    settings().setValue(_MODALITY, modality)
