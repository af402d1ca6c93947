"""Encryption of bytes and of names. docs/security.md says what it hides."""

import os
from base64 import b64decode, b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_NONCE_BYTES = 12


class Altered(Exception):
    """It is not what was sealed with this key."""


class Cipher:
    """That of a store without a key, which leaves everything as it is."""

    #: Tells keys apart, and gives none away.
    key_id: str | None = None

    def seal(self, data: bytes, context: bytes) -> bytes:
        """`context` says where the data belongs. It opens nowhere else."""
        return data

    def unseal(self, sealed: bytes, context: bytes) -> bytes:
        return sealed

    def hide(self, name: str) -> str:
        """The same for equal names, so that a row can still be looked up by one."""
        return name

    def reveal(self, hidden: str) -> str:
        return hidden


class KeyedCipher(Cipher):
    def __init__(self, secret: bytes) -> None:
        def derive(purpose: bytes, size: int) -> bytes:
            return HKDF(SHA256(), size, salt=None, info=b"cofio " + purpose).derive(secret)

        self.key_id = derive(b"key id", 8).hex()
        self._data = AESGCM(derive(b"data", 32))
        self._names = AESSIV(derive(b"names", 64))

    def seal(self, data: bytes, context: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._data.encrypt(nonce, data, context)

    def unseal(self, sealed: bytes, context: bytes) -> bytes:
        try:
            return self._data.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context)
        except (InvalidTag, TypeError, ValueError):
            raise Altered from None

    def hide(self, name: str) -> str:
        # SIV takes no empty text.
        return b64encode(self._names.encrypt(b"." + name.encode(), None)).decode()

    def reveal(self, hidden: str) -> str:
        try:
            data = b64decode(hidden)
            # Several spellings decode to the same bytes, and a lookup finds only this one.
            if b64encode(data).decode() == hidden:
                return self._names.decrypt(data, None)[1:].decode()
        except (InvalidTag, TypeError, ValueError):
            pass
        raise Altered
