"""The `[tcp]` table."""

from cofio_daemon.settings.table import SettingsTable


class TcpSettings(SettingsTable):
    address: str
