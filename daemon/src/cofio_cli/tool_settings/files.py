"""Where each tool keeps its user's settings, and the reading and writing of them."""

import os
import stat
from codecs import BOM_UTF8
from collections.abc import Callable
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from cofio._files import written_whole
from cofio_cli.tool_settings.document import Document, Unfit
from cofio_cli.tool_settings.entries import Hooks, Launch, Server
from cofio_cli.tool_settings.json_document import JsoncDocument, JsonDocument


class Change(NamedTuple):
    #: Of Cofio's entries alone, since the lines around them may hold other servers' secrets.
    diff: str
    content: bytes


class SettingsFile(NamedTuple):
    path: Path
    format: Callable[[str], Document]
    entry: Server | Hooks

    def change(self, launch: Launch | None) -> Change | None:
        """What it takes to add Cofio, or with no launch to remove it. None if nothing."""
        old = self.path.read_bytes() if self.path.exists() else b""
        try:
            document = self.format(old.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise Unfit("it is not UTF-8") from None
        before = self.entry.own(document)
        if launch is None:
            self.entry.remove(document)
        else:
            self.entry.add(document, launch)
        if (after := self.entry.own(document)) == before:
            return None
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise Unfit("it is read-only")
        was, now = (document.render(own).splitlines() if own else [] for own in (before, after))
        diff = "\n".join(unified_diff(was, now, str(self.path), str(self.path), lineterm=""))
        return Change(diff, BOM_UTF8 * old.startswith(BOM_UTF8) + document.text.encode())

    def write(self, content: bytes) -> None:
        """Whole or not at all, and through a symbolic link rather than over it."""
        self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
        with written_whole(self.path) as file:
            file.write(content)
            if self.path.is_file():
                os.fchmod(file.fileno(), stat.S_IMODE(self.path.stat().st_mode))


def _claude_code() -> list[SettingsFile]:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    state, folder = Path(moved or Path.home()), Path(moved or Path.home() / ".claude")
    return [
        SettingsFile(state / ".claude.json", JsonDocument, Server("mcpServers")),
        SettingsFile(folder / "settings.json", JsonDocument, Hooks()),
    ]


def _cursor() -> list[SettingsFile]:
    path = Path.home() / ".cursor/mcp.json"
    return [SettingsFile(path, JsoncDocument, Server("mcpServers", keeps_key=True))]


def _vscode() -> list[SettingsFile]:
    from platformdirs import user_config_path

    path = user_config_path("Code", appauthor=False, roaming=True) / "User/mcp.json"
    return [SettingsFile(path, JsoncDocument, Server("servers", keeps_key=True))]


def _codex() -> list[SettingsFile]:
    # Or every command would wait for tomlkit's import.
    from cofio_cli.tool_settings.toml_document import TomlDocument

    path = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml"
    return [SettingsFile(path, TomlDocument, Server("mcp_servers", has_type=False))]


class Tool(NamedTuple):
    title: str
    files: Callable[[], list[SettingsFile]]


TOOLS = {
    "claude-code": Tool("Claude Code", _claude_code),
    "cursor": Tool("Cursor", _cursor),
    "vscode": Tool("VS Code", _vscode),
    "codex": Tool("Codex", _codex),
}
