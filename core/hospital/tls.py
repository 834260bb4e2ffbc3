"""Encrypts a connection, and explains why that failed."""

import ssl

from core.errors import VillusError
from core.hospital.server import Server, Tls

_NAMES_ANOTHER_HOST = (62, 64)
"""OpenSSL's X509_V_ERR_HOSTNAME_MISMATCH and X509_V_ERR_IP_ADDRESS_MISMATCH."""


class Encryption:
    """For one connection: TLS 1.2 or later, with the server's certificate and name checked."""

    def __init__(self, files: Tls) -> None:
        failures: list[OSError] = []

        # pynetdicom logs a failed handshake and goes on, so its reason is caught on the way.
        class Socket(ssl.SSLSocket):
            def do_handshake(self, block: bool = False) -> None:
                try:
                    super().do_handshake(block)
                except OSError as error:
                    failures.append(error)
                    raise

        self._failures = failures
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.context.sslsocket_class = Socket
        self.context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # a server's own will do
        _trust(self.context, files)
        _identify(self.context, files)

    def failure(self, server: Server) -> str:
        """Why the handshake failed and what to do about it; nothing if it did not fail."""
        match self._failures:
            case []:
                return ""
            case [ssl.SSLCertVerificationError() as error] if (
                error.verify_code in _NAMES_ANOTHER_HOST
            ):
                return (
                    f"The certificate of {server} is for another address, so nothing was sent. "
                    "Give the address as its certificate has it."
                )
            case [ssl.SSLCertVerificationError() as error]:
                return (
                    f"The certificate of {server} is not trusted ({error.verify_message}), so "
                    "nothing was sent. Ask its administrator for the certificate to trust."
                )
            case _:
                return (
                    f"{server} did not agree to encrypt, so nothing was sent. Check that this is "
                    "its TLS port, and whether it needs a certificate from Villus."
                )


def _trust(context: ssl.SSLContext, files: Tls) -> None:
    if files.authority is None:
        context.load_default_certs()
        return
    try:
        if b"-----BEGIN" in (stored := files.authority.read_bytes()):
            context.load_verify_locations(files.authority)
        else:  # the binary form, in which Windows exports a certificate
            context.load_verify_locations(cadata=stored)
    except (ssl.SSLError, ValueError) as error:
        raise VillusError(
            f"{files.authority} is not a certificate. Choose a .pem, .crt or .cer file."
        ) from error
    except OSError as error:
        raise VillusError(f"Cannot read {files.authority} ({error.strerror}).") from error


def _identify(context: ssl.SSLContext, files: Tls) -> None:
    if files.certificate is None:
        return
    try:
        # With no password given, OpenSSL would wait for one on a terminal that nobody sees.
        context.load_cert_chain(files.certificate, files.key, password="")
    except OSError as error:
        raise VillusError(
            f"Cannot use {files.certificate} as Villus’s certificate. It and its key must be PEM "
            "files that belong together, and the key must have no password."
        ) from error
