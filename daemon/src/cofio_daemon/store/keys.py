"""Fetches the store's key from where the settings say that it is."""

import os
import shlex
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.domain.health import Health
from cofio_daemon.settings.storage import EncryptionSettings
from cofio_daemon.store.cipher import Cipher, KeyedCipher

# The key is not stretched, so it must not be a password that a person would think of.
_SHORTEST_KEY = 32
_KEYRING_SERVICE = "cofio"
_NEW_KEY = "for a new store, `openssl rand -hex 32` makes one"


def cipher_for(
    settings: EncryptionSettings | None, home: Path, variables: Mapping[str, str] = os.environ
) -> Cipher:
    if settings is None:
        return Cipher()
    if (path := _key_file(settings, home)) is not None:
        return cipher_from_file(path)
    if (name := settings.key_env) is not None:
        return _cipher(os.fsencode(variables.get(name, "")), f"the variable {name}")
    return _from_keyring(str(settings.key_keyring))


def cipher_from_file(path: Path) -> Cipher:
    try:
        return _cipher(path.read_bytes(), str(path))
    except OSError as error:
        message = f"the key in {path} cannot be read ({error.strerror}); {_NEW_KEY}"
        raise CannotStart(message) from error


def warn_if_exposed(settings: EncryptionSettings | None, home: Path, health: Health) -> None:
    if settings and (path := _key_file(settings, home)) and path.stat().st_mode & 0o044:
        fix = f"Run `chmod 600 {shlex.quote(str(path))}`, and `cofio restart`."
        health.warn("key_exposed", f"Other accounts may read the store's key. {fix}")


def _key_file(settings: EncryptionSettings, home: Path) -> Path | None:
    return None if settings.key_file is None else home / Path(settings.key_file).expanduser()


def _as_meant(data: bytes) -> bytes:
    """Text counts without its BOM, spaces and line ends. Of random bytes, each one counts."""
    with suppress(UnicodeError):
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            # Random bytes may begin so too, and they do not go on as ASCII.
            data = data.decode("utf-16").encode("ascii")
        return "".join(data.decode("utf-8-sig").split()).encode()
    return data


def _from_keyring(name: str) -> Cipher:
    try:
        import keyring
        from keyring.errors import KeyringError
    except ImportError:
        raise CannotStart("key_keyring needs `pip install 'cofio[keyring]'`") from None
    try:
        secret = keyring.get_password(_KEYRING_SERVICE, name) or ""
    except KeyringError as error:
        message = f"the system's keyring cannot be read ({error}); unlock it, or use key_file"
        raise CannotStart(message) from error
    return _cipher(secret.encode(), f"the keyring's entry {name!r} of {_KEYRING_SERVICE}")


def _cipher(secret: bytes, source: str) -> Cipher:
    if len(secret := _as_meant(secret)) < _SHORTEST_KEY:
        found = f"a key of less than {_SHORTEST_KEY} characters" if secret else "no key"
        raise CannotStart(f"{source} has {found}; {_NEW_KEY}")
    return KeyedCipher(secret)
