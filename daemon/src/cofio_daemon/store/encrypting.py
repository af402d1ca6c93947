"""Checks the key against the tables, and encrypts those that are not yet."""

import logging
from contextlib import closing
from pathlib import Path

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.domain.health import Health
from cofio_daemon.store.cipher import Cipher
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import ENCRYPTED, PLAIN, Layout, SealedLayout
from cofio_daemon.store.marks import forget_table_marks
from cofio_daemon.store.place import Place
from cofio_daemon.store.scanning import Scanner
from cofio_daemon.store.tables import TABLES

log = logging.getLogger(__name__)

#: Holds an empty file named by the key's id, from the moment that these are the store's tables.
_KEYS = f"{ENCRYPTED}/key"


def check_key(place: Place, cipher: Cipher) -> bool:
    """Whether the tables are encrypted. It writes nothing."""
    keys = place.files(_KEYS)
    if cipher.key_id is None and (keys or (place.files(ENCRYPTED) and not place.files(PLAIN))):
        raise CannotStart(
            f"{place.url} is encrypted, and the settings name no key; put its key_file, key_env "
            "or key_keyring under [encryption]"
        )
    if keys and f"{_KEYS}/{cipher.key_id}" not in keys:
        raise CannotStart(
            f"{place.url} was encrypted with another key than [encryption] names; name the right "
            "one. The store was not touched."
        )
    return bool(keys)


def encrypt_tables(place: Place, folder: Path, cipher: Cipher, health: Health) -> None:
    if not check_key(place, cipher):
        if cipher.key_id is None:
            # What a start that was cut short may have left.
            place.remove(ENCRYPTED)
            return
        if place.files(PLAIN):
            _copy(place, folder, cipher, health)
        elif place.files(ENCRYPTED):
            # The key's file is lost, so the rows must show that this is the key.
            tables = Scanner(place, SealedLayout(cipher)).open_all()
            for table in TABLES:
                tables.take(table, range(min(1, tables.count(table))))
        mark_encrypted(place, cipher)
    place.remove(PLAIN)


def mark_encrypted(place: Place, cipher: Cipher) -> None:
    place.write(f"{_KEYS}/{cipher.key_id}", b"")


def _copy(place: Place, folder: Path, cipher: Cipher, health: Health) -> None:
    log.info("Encrypting %s", place.url)
    place.remove(ENCRYPTED)
    with closing(Lance(place, Layout(Cipher()), folder, health)) as plain:
        forget_table_marks(folder)
        with closing(Lance(place, SealedLayout(cipher), folder, health)) as sealed:
            for table in TABLES:
                sealed.fill(table, plain.read(table, {}))
            sealed.optimize(purge=False)
