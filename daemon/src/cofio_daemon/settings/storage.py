"""Where the store is kept, and how it is encrypted. No secret is ever a setting."""

from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from cofio_daemon.settings.table import S3Url, SettingsTable, Variable

_Name = Annotated[str, StringConstraints(min_length=1)]


class EncryptionSettings(SettingsTable):
    key_file: _Name | None = Field(default=None, description="A file: absolute, or from the home.")
    key_env: Variable | None = Field(
        default=None, description="The name of an environment variable."
    )
    key_keyring: _Name | None = Field(
        default=None,
        description="The name of an entry of the service `cofio` in the system's keyring.",
    )

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError("must have exactly one of key_file, key_env and key_keyring")
        return self


class S3Settings(SettingsTable):
    endpoint: S3Url | None = Field(
        default=None,
        description="The URL of a server other than Amazon's. Left out: `AWS_ENDPOINT_URL`.",
    )
    region: str | None = Field(
        default=None, min_length=1, description="Left out: `AWS_REGION`, or else `us-east-1`."
    )
