"""The `[tcp]` table."""

from ipaddress import ip_address
from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from cofio_daemon.settings.table import SettingsTable


class TcpSettings(SettingsTable):
    address: str = Field(
        description="A host and a port, such as `0.0.0.0:7433`. The port 0 takes a free one."
    )
    certificate_file: str | None = Field(
        default=None,
        min_length=1,
        description="A PEM file with its chain: absolute, or from the home. Only on loopback may "
        "it be left out.",
    )
    key_file: str | None = Field(
        default=None, min_length=1, description="The certificate's key, in a PEM file likewise."
    )

    @property
    def host(self) -> str:
        return self.address.rpartition(":")[0]

    @field_validator("address")
    @classmethod
    def _is_a_host_and_port(cls, address: str) -> str:
        try:
            parts = urlsplit(f"//{address}")
            usable = parts.netloc == address and parts.hostname and parts.port is not None
        except ValueError:
            usable = False
        if not usable or "@" in address or " " in address:
            raise ValueError("must be a host and a port, such as 127.0.0.1:7433 or [::]:7433")
        return address

    @model_validator(mode="after")
    def _has_tls_where_needed(self) -> Self:
        if (self.certificate_file is None) != (self.key_file is None):
            raise ValueError("needs both certificate_file and key_file, or neither")
        if self.certificate_file is None and not _is_loopback(self.host):
            raise ValueError(
                f"needs TLS to listen on {self.address}, or tokens and memories would cross the "
                "network in clear; set certificate_file and key_file, or listen on 127.0.0.1"
            )
        return self


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
