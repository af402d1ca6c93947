"""What the tables of the settings have in common."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    SerializerFunctionWrapHandler,
    model_serializer,
)


class SettingsTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_serializer(mode="wrap")
    def _as_in_the_file(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        # TOML has no null, and what `cofio config` prints must be valid as the file.
        return {name: value for name, value in dump(self).items() if value is not None}


def _base_url(url: str, example: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or " " in url or not url.isprintable():
        raise ValueError(f"must be an http or https URL, such as {example}")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("must hold no password, query or fragment; a key goes in the environment")
    return url.rstrip("/")


def _variable(name: str) -> str:
    # Capitals only: many keys (hf_..., gsk_...) would pass for a name in mixed case.
    if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
        raise ValueError(
            "must be the name of an environment variable, in capitals, such as MY_KEY;"
            " put the key itself in that variable"
        )
    return name


BaseUrl = Annotated[str, AfterValidator(lambda url: _base_url(url, "http://localhost:11434/v1"))]
S3Url = Annotated[str, AfterValidator(lambda url: _base_url(url, "https://s3.example.com"))]
Variable = Annotated[str, AfterValidator(_variable)]
