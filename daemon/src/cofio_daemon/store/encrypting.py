"""Checks the key against the tables, and encrypts those that are not yet."""

import logging
from contextlib import closing, suppress
from pathlib import Path

from cofio_daemon.domain.errors import CannotStart, Reason, Refusal
from cofio_daemon.domain.health import Health
from cofio_daemon.store.aside import DAMAGED
from cofio_daemon.store.cipher import Cipher
from cofio_daemon.store.journal import Journal
from cofio_daemon.store.lance import Lance
from cofio_daemon.store.layouts import ENCRYPTED, PLAIN, Layout, SealedLayout
from cofio_daemon.store.marks import forget_table_marks
from cofio_daemon.store.place import Place
from cofio_daemon.store.scanning import Scanner
from cofio_daemon.store.tables import TABLES

log = logging.getLogger(__name__)

#: Holds an empty file named by the key's id, from the moment that these are the store's tables.
_KEYS = f"{ENCRYPTED}/key"
_READABLE = f"{DAMAGED}-unencrypted"


def check_key(place: Place, cipher: Cipher) -> bool:
    """Whether the tables are encrypted. It writes nothing."""
    keys = place.files(_KEYS)
    if not keys and (place.files(PLAIN) or not place.files(ENCRYPTED)):
        return False
    if cipher.key_id is None:
        raise CannotStart(
            f"{place.url} is encrypted, and the settings name no key; put its key_file, key_env "
            "or key_keyring under [encryption]"
        )
    if f"{_KEYS}/{cipher.key_id}" not in keys and (keys or not _opens_a_row(place, cipher)):
        raise CannotStart(
            f"{place.url} was encrypted with another key than [encryption] names; name the right "
            "one. The store was not touched."
        )
    return True


def encrypt_tables(place: Place, folder: Path, cipher: Cipher, health: Health) -> None:
    encrypted = check_key(place, cipher)
    if cipher.key_id is None:
        # What a start that was cut short may have left.
        place.remove(ENCRYPTED)
        return
    if not encrypted and place.files(PLAIN):
        _copy(place, folder, cipher, health)
        if (folder / DAMAGED).exists():
            (folder / _READABLE).mkdir(exist_ok=True)
            for kept in (folder / DAMAGED).iterdir():
                kept.rename(folder / _READABLE / kept.name)
    if place.read(f"{_KEYS}/{cipher.key_id}") is None:
        mark_encrypted(place, cipher)
    place.remove(PLAIN)
    if (folder / _READABLE).exists():
        message = f"What repairs set aside in {folder / _READABLE} is not encrypted."
        health.warn("readable_copy", f"{message} Delete it, and run `cofio restart`.")


def mark_encrypted(place: Place, cipher: Cipher) -> None:
    place.write(f"{_KEYS}/{cipher.key_id}", b"")


def _copy(place: Place, folder: Path, cipher: Cipher, health: Health) -> None:
    log.info("Encrypting %s", place.url)
    # Once the tables are sealed, a repair could not read its entries. It may be sealed already.
    with suppress(CannotStart), closing(Journal(folder, Cipher())) as journal:
        journal.check()
    place.remove(ENCRYPTED)
    with closing(Lance(place, Layout(Cipher()), folder, health)) as plain:
        forget_table_marks(folder)
        with closing(Lance(place, SealedLayout(cipher), folder, health)) as sealed:
            for table in TABLES:
                sealed.fill(table, plain.read(table, {}))
            sealed.optimize(purge=False)


def _opens_a_row(place: Place, cipher: Cipher) -> bool:
    """For when the file that names the key is lost. Without rows, any key will do."""
    tables, verdict = Scanner(place, SealedLayout(cipher)), True
    for table in TABLES:
        try:
            if tables.open_all([table]).count(table):
                tables.take(table, range(1))
                return True
        except Refusal as refusal:
            if refusal.reason is Reason.BUCKET_UNREACHABLE:
                raise
            verdict = False
    return verdict
