import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.errors import KeyringLocked

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.settings.storage import EncryptionSettings
from cofio_daemon.store.cipher import KeyedCipher
from cofio_daemon.store.keys import cipher_for

KEY = "0123456789abcdef" * 4
KEY_ID = KeyedCipher(KEY.encode()).key_id


class OneEntry(KeyringBackend):
    priority = 0

    def get_password(self, service, name):
        if name == "locked":
            raise KeyringLocked("it is locked")
        return KEY if (service, name) == ("cofio", "work") else None

    def set_password(self, service, name, password):
        raise AssertionError("Cofio only reads the keyring")


@pytest.fixture
def key_id(tmp_path, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", OneEntry())
    return lambda **source: cipher_for(EncryptionSettings(**source), tmp_path).key_id


@pytest.mark.parametrize("ending", ["", "\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_gives_one_key_however_it_was_saved(key_id, tmp_path, encoding, ending):
    (tmp_path / "key").write_bytes((KEY + ending).encode(encoding))
    assert key_id(key_file="key") == KEY_ID


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_key_that_is_wrapped_is_the_same_key(key_id, tmp_path, ending):
    """`openssl rand -base64 64` prints two lines."""
    (tmp_path / "key").write_bytes(f"{KEY[:40]}{ending}{KEY[40:]}{ending}".encode())
    assert key_id(key_file="key") == KEY_ID


@pytest.mark.parametrize("start", [b"\xff\xfe", b"\n\xff"])
def test_random_bytes_are_a_key_however_they_begin(key_id, tmp_path, start):
    (tmp_path / "key").write_bytes(secret := start + bytes(range(100, 130)))
    assert key_id(key_file="key") == KeyedCipher(secret).key_id


def test_the_environment_and_the_keyring_give_the_same_key(key_id, monkeypatch):
    monkeypatch.setenv("STORE_KEY", f"\ufeff{KEY}\n")
    assert key_id(key_env="STORE_KEY") == key_id(key_keyring="work") == KEY_ID


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ({"key_file": "absent"}, r"absent cannot be read \(No such file"),
        ({"key_env": "UNSET_KEY"}, "the variable UNSET_KEY has no key"),
        ({"key_env": "SHORT_KEY"}, "has a key of less than 32 characters"),
        ({"key_keyring": "absent"}, "the keyring's entry 'absent' of cofio has no key"),
        ({"key_keyring": "locked"}, r"keyring cannot be read \(it is locked\); unlock it"),
    ],
)
def test_a_key_that_cannot_be_had_is_named(key_id, monkeypatch, source, said):
    monkeypatch.setenv("SHORT_KEY", "hunter2")
    with pytest.raises(CannotStart, match=said):
        key_id(**source)
