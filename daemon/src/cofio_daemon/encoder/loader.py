"""Finds the model in the background, so that the daemon serves whether or not there is one."""

import io
import logging
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cofio_daemon.domain.health import Health
from cofio_daemon.encoder.counting import TokenLimit
from cofio_daemon.settings import SETTINGS_FILE, EncoderSettings

if TYPE_CHECKING:
    from cofio_daemon.encoder.model import Encoder

log = logging.getLogger(__name__)

#: Work that promises search by meaning waits this long for the model.
FIRST_START_SECONDS = 60.0

_WARNING = "encoder_missing"
_RETRY_SECONDS = 60


class EncoderState(StrEnum):
    LOADING = "loading"
    DOWNLOADING = "downloading"
    READY = "ready"
    MISSING = "missing"


@dataclass(frozen=True, slots=True)
class EncoderStatus:
    state: EncoderState
    model: str
    downloaded_bytes: int = 0
    total_bytes: int = 0


class EncoderLoader:
    def __init__(self, settings: EncoderSettings, home: Path, health: Health) -> None:
        self.status = EncoderStatus(EncoderState.LOADING, settings.model)
        self.encoder: Encoder | None = None
        self.settings = settings
        self._home = home
        self._health = health
        #: Why it is missing.
        self.failure = ""
        self._users: list[Callable[[Encoder], None]] = []
        self._attempt = threading.Lock()
        self._failed_at: float | None = None
        self._settled = threading.Event()

    def start(self) -> None:
        if self._attempt.acquire(blocking=False):
            threading.Thread(target=self._load, name="cofio-model", daemon=True).start()

    def when_ready(self, use: "Callable[[Encoder], None]") -> None:
        """Now if there is an encoder, and whenever one arrives. It may be called twice for one."""
        self._users.append(use)
        if self.encoder is not None:
            self._tell(use, self.encoder)

    def take_over(self, other: "EncoderLoader") -> None:
        """Nobody may be using the encoder meanwhile. Call `announce` afterwards."""
        with self._attempt:
            self.settings, self.encoder, self.status = other.settings, other.encoder, other.status
            self._health.clear(_WARNING)

    def announce(self) -> None:
        if (encoder := self.encoder) is not None:
            for use in list(self._users):
                self._tell(use, encoder)

    def wait(self, seconds: float) -> "Encoder | None":
        """The encoder, if it is there or arrives in time. Use is what prompts another try."""
        if self.encoder is None:
            if self._failed_at is not None and time.monotonic() > self._failed_at + _RETRY_SECONDS:
                self.start()
            self._settled.wait(seconds)
        return self.encoder

    def token_limit(self) -> tuple[TokenLimit, str | None]:
        """What to cut a document to, and the fingerprint of the encoder whose limit that is."""
        if (encoder := self.wait(FIRST_START_SECONDS)) is None:
            return TokenLimit(self.settings.passage_tokens), None
        return encoder.limit, encoder.fingerprint

    def _load(self) -> None:
        try:
            # Imported here so that its half second is not spent before the daemon listens.
            from cofio_daemon.encoder.model import Encoder

            files = self._find(self.settings.file), self._find("tokenizer.json")
            encoder = Encoder(*files, self.settings)
        except Exception as error:  # noqa: BLE001 - three libraries, and no common base class
            self._report_missing(error)
        else:
            self.encoder = encoder
            self._health.clear(_WARNING)
            log.info("The model %s is ready", self.settings.model)
            self.status = EncoderStatus(EncoderState.READY, self.settings.model)
        finally:
            self._settled.set()
            self._attempt.release()
        self.announce()

    def _tell(self, use: "Callable[[Encoder], None]", encoder: "Encoder") -> None:
        try:
            use(encoder)
        except Exception:
            # Such as a full disk, which must not keep the daemon from serving.
            log.exception("The encoder could not be taken into use everywhere")

    def _report_missing(self, error: Exception) -> None:
        self._failed_at = time.monotonic()
        self.failure = " ".join(str(error).split())[:300]
        self._health.warn(
            _WARNING,
            f"The model {self.settings.model} could not be loaded, so search matches words only. "
            f"Check the network, or set encoder.model in {self._home / SETTINGS_FILE} to a folder "
            f"that holds it and run `cofio reembed`. The cause: {self.failure}",
        )
        self.status = EncoderStatus(EncoderState.MISSING, self.settings.model)

    def _find(self, name: str) -> Path:
        model = self.settings.model
        folder = self._home / Path(model).expanduser()
        if folder.is_dir() or Path(model).is_absolute() or model.startswith((".", "~")):
            if not (folder / name).is_file():
                raise FileNotFoundError(f"there is no file {folder / name}")
            return folder / name
        return self._from_hub(model, name)

    def _from_hub(self, model: str, name: str) -> Path:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import huggingface_hub as hub
        from tqdm import tqdm

        # A plain download would ask the hub for news at every start.
        if isinstance(cached := hub.try_to_load_from_cache(model, name), str):
            return Path(cached)
        log.info("Fetching %s of %s from the hub", name, model)
        # This fails at once, and with the cause, where a download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(model, name))
        # Progress moves once a chunk. At the library's 10 MB, a slow line would look stalled.
        hub.constants.DOWNLOAD_CHUNK_SIZE = 64 * 1024
        loader = self

        class Progress(tqdm):  # type: ignore[type-arg]
            monitor_interval = 0  # Or a thread would wake every ten seconds for ever.

            def __init__(self, *args: Any, **options: Any) -> None:
                options.update(file=io.StringIO(), disable=False)
                super().__init__(*args, **options)

            def display(self, *args: Any, **options: Any) -> None:
                loader.status = replace(
                    loader.status,
                    state=EncoderState.DOWNLOADING,
                    downloaded_bytes=int(self.n),
                    total_bytes=int(self.total or 0),
                )

        return Path(hub.hf_hub_download(model, name, tqdm_class=Progress))
