"""Secrets and certificates, from the environment or from files. Clients and servers share them."""

import os
import ssl
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from askmesh.errors import BadInputError

_TLS_FILES = ("ASKMESH_TLS_CERT", "ASKMESH_TLS_KEY", "ASKMESH_TLS_CA")


def secret(variable: str) -> str | None:
    """The variable's value, or the content of the file that VARIABLE_FILE names."""
    value, path = os.environ.get(variable), os.environ.get(f"{variable}_FILE")
    if not path:
        return value or None
    if value:
        raise BadInputError(f"Both {variable} and {variable}_FILE are set. Leave one out.")
    try:
        value = Path(path).read_text("utf-8-sig").strip()
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise BadInputError(f"Cannot read {path} ({cause}). Correct it, or {variable}_FILE.") from None
    if not value:
        raise BadInputError(f"{path} is empty. Put the secret in it, or unset {variable}_FILE.")
    return value


@dataclass(frozen=True)
class Tls:
    """Mutual TLS: each side shows `cert`, and accepts only certificates that `ca` signed."""

    cert: Path
    key: Path
    ca: Path
    # The name that servers' certificates must carry, where it is not the host in their address.
    name: str | None = None

    def __post_init__(self) -> None:
        # gRPC would report a bad file only as a port that cannot be bound, or a server that is down.
        self.server_context()

    def server_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        # Probes have no certificate, so the HTTP app demands one path by path.
        context.verify_mode = ssl.CERT_OPTIONAL
        try:
            context.load_cert_chain(self.cert, self.key, password="")
        except OSError as error:
            raise BadInputError(
                f"Cannot use {self.cert} with {self.key} ({error.strerror}). Set ASKMESH_TLS_CERT to a PEM "
                "certificate, and ASKMESH_TLS_KEY to its key, without a password."
            ) from None
        try:
            context.load_verify_locations(self.ca)
        except OSError as error:
            raise BadInputError(
                f"Cannot use {self.ca} ({error.strerror}). Set ASKMESH_TLS_CA to a PEM certificate."
            ) from None
        return context

    def check_valid_for(self, host: str) -> None:
        """Shake hands with ourselves, as processes that share this certificate will."""
        name = self.name or host
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.load_cert_chain(self.cert, self.key)
        trusting.load_verify_locations(self.ca)
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        client = trusting.wrap_bio(down, up, server_hostname=name)
        server = self.server_context().wrap_bio(up, down, server_side=True)
        try:
            for side in (client, server) * 3:
                with suppress(ssl.SSLWantReadError):
                    side.do_handshake()
        except ssl.SSLError as error:
            cause = getattr(error, "verify_message", error.reason).rstrip(".")
            raise BadInputError(
                f"The services cannot call {name} with {self.cert} ({cause}). It must be valid for servers "
                "and clients, signed by ASKMESH_TLS_CA, and carry that name or the one in ASKMESH_TLS_NAME."
            ) from None

    def read(self) -> tuple[bytes, bytes, bytes]:
        """The signer, the key and the certificate, in the order that gRPC takes them."""
        return self.ca.read_bytes(), self.key.read_bytes(), self.cert.read_bytes()


def configured_tls() -> Tls | None:
    missing = [variable for variable in _TLS_FILES if not os.environ.get(variable)]
    if len(missing) == len(_TLS_FILES):
        return None
    if missing:
        raise BadInputError(f"Mutual TLS also needs {' and '.join(missing)}. Set all three files, or none.")
    cert, key, ca = (Path(os.environ[variable]) for variable in _TLS_FILES)
    return Tls(cert, key, ca, os.environ.get("ASKMESH_TLS_NAME") or None)
