"""Fetches the store's key from where the settings say that it is."""

import os
from codecs import BOM_UTF8
from pathlib import Path

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.settings.storage import EncryptionSettings
from cofio_daemon.store.cipher import Cipher, KeyedCipher

# The key is not stretched, so it must not be a password that a person would think of.
_SHORTEST_KEY = 32
_KEYRING_SERVICE = "cofio"
_NEW_KEY = "for a new store, `openssl rand -hex 32` makes one"


def cipher_for(settings: EncryptionSettings | None, home: Path) -> Cipher:
    if settings is None:
        return Cipher()
    if (file := settings.key_file) is not None:
        return cipher_from_file(home / Path(file).expanduser())
    if (name := settings.key_env) is not None:
        return _cipher(os.fsencode(os.environ.get(name, "")), f"the variable {name}")
    return _from_keyring(str(settings.key_keyring))


def cipher_from_file(path: Path) -> Cipher:
    try:
        return _cipher(path.read_bytes().removeprefix(BOM_UTF8), str(path))
    except OSError as error:
        message = f"the key in {path} cannot be read ({error.strerror}); {_NEW_KEY}"
        raise CannotStart(message) from error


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
    if len(secret := secret.strip()) < _SHORTEST_KEY:
        found = f"a key of less than {_SHORTEST_KEY} characters" if secret else "no key"
        raise CannotStart(f"{source} has {found}; {_NEW_KEY}")
    return KeyedCipher(secret)
