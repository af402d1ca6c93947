"""The settings in `cofio.toml`. An unknown key is an error, so that a typo cannot pass unseen."""

import codecs
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError, field_validator

from cofio_daemon.domain.errors import CannotStart
from cofio_daemon.settings.storage import EncryptionSettings, S3Settings
from cofio_daemon.settings.table import BaseUrl, SettingsTable, Variable
from cofio_daemon.settings.tcp import TcpSettings

SETTINGS_FILE = "cofio.toml"
#: The settings of the encoder whose vectors are in use, which a change to another outlasts.
SERVING_FILE = "encoder.json"


class EncoderSettings(SettingsTable):
    model: str = Field(
        default="Xenova/all-MiniLM-L6-v2",
        min_length=1,
        description="A name on the Hugging Face hub, or a folder: absolute, or from the home.",
    )
    file: str = Field(
        default="onnx/model_quantized.onnx",
        description="The ONNX file within it. `tokenizer.json` must stand at its top.",
    )
    pooling: Literal["mean", "cls"] = Field(
        default="mean", description="A text's vector is the mean of its tokens', or the first one."
    )
    query_prefix: str = Field(default="", description="Put before each query, as E5 models need.")
    passage_prefix: str = Field(default="", description="Put before each passage that is stored.")
    passage_tokens: int = Field(
        default=128,
        ge=32,
        le=8192,
        description="A longer text is cut into passages of at most this many tokens.",
    )


class LanguageModelSettings(SettingsTable):
    url: BaseUrl = Field(
        description="The base of an OpenAI-compatible API, such as `http://localhost:11434/v1`."
    )
    model: str = Field(min_length=1, description="Its name there.")
    api_key_env: Variable | None = Field(
        default=None, description="The name of the environment variable that holds the key."
    )
    timeout_seconds: float = Field(
        default=60, gt=0, le=3600, description="For one whole call, retries included."
    )

    @field_validator("url")
    @classmethod
    def _without_the_call(cls, url: str) -> str:
        return url.removesuffix("/chat/completions")


class Settings(SettingsTable):
    ram_budget_mb: int = Field(
        default=2048,
        ge=1,
        description="Past this in all, the indexes of users who were not active lately leave RAM.",
    )
    encodings: list[str] = Field(
        default=[],
        description="What a watched or imported file may be in, beside UTF-8, UTF-16 and "
        "Windows-1252. Such as `cp1251`.",
    )
    store: str | None = Field(
        default=None,
        description="A path in a bucket for the tables, such as `s3://bucket/cofio`, in place of "
        "the home.",
    )
    encoder: EncoderSettings = Field(
        default=EncoderSettings(),
        description="The model that embeds texts. After a change, run `cofio reembed`.",
    )
    language_model: LanguageModelSettings | None = Field(
        default=None,
        description="A model that adds to learning and rewords summaries. Without this table, "
        "rules alone do both, and no text is sent to a model.",
    )
    tcp: TcpSettings | None = Field(
        default=None,
        description="A port for clients that have a token. Without this table, the daemon listens "
        "on its socket alone.",
    )
    encryption: EncryptionSettings | None = Field(
        default=None,
        description="Where the store's key is: give exactly one of these. Without this table, the "
        "store is not encrypted.",
    )
    s3: S3Settings | None = Field(
        default=None, description="The server of the bucket that `store` names."
    )

    @field_validator("store")
    @classmethod
    def _is_in_a_bucket(cls, url: str) -> str:
        url = url.rstrip("/")
        if not re.fullmatch(r"s3://[a-z0-9.-]+(/[\w-][\w.=-]*)*", url, re.ASCII):
            shape = "such as s3://bucket/cofio, of ASCII letters, digits, '-', '_' and '.'"
            raise ValueError(f"must be a path in a bucket, {shape}; COFIO_HOME moves a local store")
        return url

    @field_validator("encodings")
    @classmethod
    def _are_known(cls, names: list[str]) -> list[str]:
        try:
            return [codecs.lookup(name).name for name in names]
        except LookupError as error:
            raise ValueError(f"has an {error}; use names such as cp1251 or shift_jis") from None


def load_settings(home: Path) -> Settings:
    path = home / SETTINGS_FILE
    if not path.exists():
        return Settings()
    try:
        return Settings.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors()))
        raise CannotStart(f"{path}: {problems}") from error
    except UnicodeDecodeError as error:
        raise CannotStart(f"{path} is not UTF-8, which TOML requires; save it as UTF-8") from error
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise CannotStart(f"{path} cannot be read: {error}") from error


def serving_encoder(home: Path) -> EncoderSettings | None:
    path = home / SERVING_FILE
    try:
        return EncoderSettings.model_validate_json(path.read_bytes()) if path.exists() else None
    except ValidationError:
        raise CannotStart(f"{path} is damaged; delete it, which loses no memory") from None


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key} is not a setting"
    if problem["type"] == "model_type":
        return f"{key} must be a table, headed [{key}]"
    if problem["type"] == "value_error":
        return f"{key} {problem['ctx']['error']}"
    return f"{key}: {problem['msg']}"
