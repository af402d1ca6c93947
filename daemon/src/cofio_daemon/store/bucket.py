"""Tables in an S3 bucket. LanceDB reads and writes them; this does what it has no call for."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from obstore.exceptions import AlreadyExistsError, BaseError, PreconditionError
from obstore.store import S3Store

from cofio_daemon.domain.errors import CannotStart, Refusal
from cofio_daemon.settings.storage import S3Settings
from cofio_daemon.store.failures import lancedb_failed, unreachable
from cofio_daemon.store.lease import Lease
from cofio_daemon.store.place import Place
from cofio_daemon.store.stamp import FORMAT_FILE

# By default both libraries retry for three minutes, while an owner's first call would wait.
_RETRIES, _RETRY_SECONDS = 2, 5


class Bucket(Place):
    def __init__(self, url: str, settings: S3Settings) -> None:
        self.url = url
        self._has_failed = False
        access: Any = _access(settings)
        clear = access.get("endpoint", "").startswith("http:")
        self.options = access | {
            "allow_http": str(clear).lower(),
            "client_max_retries": str(_RETRIES),
            "client_retry_timeout": str(_RETRY_SECONDS),
        }
        retries: Any = {"max_retries": _RETRIES, "retry_timeout": timedelta(seconds=_RETRY_SECONDS)}
        with self._reaching():
            self._objects = S3Store.from_url(
                url, config=access, client_options={"allow_http": clear}, retry_config=retries
            )
        self.lease = Lease(url, self._read_tagged, self._replace, self._lose)

    def read(self, name: str) -> bytes | None:
        return self._read_tagged(name)[0]

    def write(self, name: str, data: bytes) -> None:
        with self._reaching():
            self._objects.put(name, data)

    def files(self, folder: str) -> dict[str, int]:
        with self._reaching():
            return {found["path"]: found["size"] for found in self._objects.list(folder).collect()}

    def remove(self, name: str) -> None:
        with self._reaching():
            self._objects.delete(list(self.files(name)) or [name])

    def failure(self, where: str, error: Exception) -> Refusal:
        # The library tells a request that failed from a bad file only in its text.
        if "S3 error" in str(error) or "Error performing" in str(error):
            self._has_failed = True
            return unreachable(self.url, error)
        # Of a failure to connect it gives only a dump of its own structures.
        if 'store: "S3"' in str(error):
            self._has_failed = True
            return unreachable(self.url, OSError("its tables could not be listed"))
        return lancedb_failed(where, error)

    def check_reachable(self) -> None:
        if self._has_failed:
            self.read(FORMAT_FILE)
            self._has_failed = False

    def confirm(self) -> None:
        self.lease.confirm()

    @contextmanager
    def flushing(self, revision: int, redo: Callable[[], bytes]) -> Iterator[None]:
        self.lease.note(revision=revision, redo=redo())
        yield
        self.lease.note(redo=b"")

    def _lose(self, refusal: Refusal) -> None:
        self.lost = refusal
        self.on_lost()

    def _read_tagged(self, name: str) -> tuple[bytes | None, str | None]:
        with self._reaching():
            try:
                found = self._objects.get(name)
            except FileNotFoundError:
                return None, None
            tag = found.meta["e_tag"]
            return bytes(found.bytes()), tag

    def _replace(self, name: str, data: bytes, tag: str | None) -> str | None:
        """Returns the new tag, or None if the object no longer has the old one."""
        with self._reaching():
            try:
                mode: Any = "create" if tag is None else {"e_tag": tag}
                return self._objects.put(name, data, mode=mode, use_multipart=False)["e_tag"]
            except (AlreadyExistsError, PreconditionError):
                return None

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            self._has_failed = True
            raise unreachable(self.url, error) from error


def _access(settings: S3Settings) -> dict[str, str]:
    """All of it is spelled out, or the libraries would each ask a cloud's metadata service."""
    env = os.environ.get
    if not env("AWS_ACCESS_KEY_ID") or not env("AWS_SECRET_ACCESS_KEY"):
        raise CannotStart("a store in S3 needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    access = {
        "access_key_id": env("AWS_ACCESS_KEY_ID"),
        "secret_access_key": env("AWS_SECRET_ACCESS_KEY"),
        "session_token": env("AWS_SESSION_TOKEN"),
        "endpoint": settings.endpoint or env("AWS_ENDPOINT_URL") or env("AWS_ENDPOINT"),
        "region": settings.region or env("AWS_REGION") or env("AWS_DEFAULT_REGION") or "us-east-1",
    }
    return {name: value for name, value in access.items() if value}
