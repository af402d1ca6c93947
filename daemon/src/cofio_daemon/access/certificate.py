"""Reads the daemon's certificate and key. gRPC would not say what is wrong with them."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.domain.health import Health
from cofio_daemon.settings.tcp import TcpSettings

_PEM = serialization.Encoding.PEM
_WARNING_DAYS = 14


class KeyPair(NamedTuple):
    key: bytes
    chain: bytes


def load_key_pair(home: Path, settings: TcpSettings, health: Health) -> KeyPair | None:
    if settings.certificate_file is None or settings.key_file is None:
        return None
    chain_file, key_file = (
        home / Path(name).expanduser() for name in (settings.certificate_file, settings.key_file)
    )
    try:
        chain = x509.load_pem_x509_certificates(_read("certificate_file", chain_file))
    except ValueError:
        raise CannotStart(
            f"tcp.certificate_file: {chain_file} holds no certificate in PEM"
        ) from None
    try:
        key = serialization.load_pem_private_key(_read("key_file", key_file), password=None)
    except TypeError:
        message = f"tcp.key_file: {key_file} has a passphrase; take it off with `openssl pkey`"
        raise CannotStart(message) from None
    except (ValueError, UnsupportedAlgorithm):
        raise CannotStart(f"tcp.key_file: {key_file} holds no private key in PEM") from None
    if key.public_key() != chain[0].public_key():
        message = f"{key_file} is not the key of the first certificate in {chain_file}"
        raise CannotStart(f"tcp.key_file: {message}")
    if ((end := chain[0].not_valid_after_utc) - datetime.now(UTC)).days < _WARNING_DAYS:
        message = f"The certificate {chain_file} is valid only until {end:%Y-%m-%d}."
        health.warn("certificate_expiring", f"{message} Renew it, and restart the daemon.")
    plain = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return KeyPair(key.private_bytes(_PEM, *plain), b"".join(c.public_bytes(_PEM) for c in chain))


def _read(setting: str, path: Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise CannotStart(f"tcp.{setting}: {path} cannot be read: {error.strerror}") from None
