"""What every table of the settings has in common."""

from typing import Any

from pydantic import BaseModel, ConfigDict, SerializerFunctionWrapHandler, model_serializer


class SettingsTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)

    @model_serializer(mode="wrap")
    def _as_in_the_file(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        # TOML has no null, and what `cofio config` prints must be valid as the file.
        return {name: value for name, value in dump(self).items() if value is not None}
