"""What Cofio puts into a tool's settings: its MCP server, and Claude Code's hooks."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from cofio_cli.hook.event import EVENTS
from cofio_cli.tool_settings.document import Document, Place, Unfit
from cofio_packaging.launch import client_variables, program

_NAME = "cofio"
_VARIABLES = ("COFIO_HOME", "COFIO_ADDRESS", "COFIO_TOKEN_FILE", "COFIO_CA_FILE")
_OWN_HOOK = re.compile(
    r"(COFIO_\w+=\S* )*(\S*/)?(cofio|\S+( -P)? -m cofio_cli) hook( [^\s;&|<>]+)*"
)


class Launch(NamedTuple):
    """How a tool runs this Cofio, whatever PATH and variables it has itself."""

    program: list[str]
    options: list[str]
    env: dict[str, str]

    @classmethod
    def of_this_process(cls, user_id: str) -> "Launch":
        options = [] if user_id == "default" else [f"--user={user_id}"]
        return cls(program(), options, client_variables())

    def words(self, command: str) -> list[str]:
        words = [*self.program, command, *self.options]
        for word in (*words, *self.env.values()):
            if "${" in word or not word.isprintable():
                raise Unfit(f"{word!r} would not reach Cofio as it is; rename it")
        return words


@dataclass(frozen=True)
class Server:
    #: The key that holds the tool's servers.
    key: str
    has_type: bool = True
    #: The file is for nothing but servers, and the tool expects the key in it.
    keeps_key: bool = False

    def own(self, document: Document) -> dict[str, Any]:
        """As the diff shows it. A server of this name that is no command is somebody else's."""
        if "command" not in (entry := document.get((self.key, _NAME), dict)):
            return {}
        # The user may have added a variable, such as a language model's key.
        env = document.get((self.key, _NAME, "env"), dict)
        shown = {name: env[name] if name in _VARIABLES else "..." for name in env}
        return {self.key: {_NAME: entry | ({"env": shown} if "env" in entry else {})}}

    def add(self, document: Document, launch: Launch) -> None:
        place = self.key, _NAME
        command, *arguments = launch.words("mcp")
        wanted: dict[str, Any] = {"type": "stdio"} if self.has_type else {}
        wanted |= {"command": command, "args": arguments}
        if not (entry := document.get(place, dict)):
            document.put(place, wanted | ({"env": launch.env} if launch.env else {}))
            return
        if "command" not in entry:
            raise Unfit(f"it has a server named {_NAME!r} that is no command; rename or remove it")
        # Whatever else the user has set on the entry stays.
        _update(document, place, wanted)
        _update(document, (*place, "env"), {name: launch.env.get(name) for name in _VARIABLES})

    def remove(self, document: Document) -> None:
        if self.own(document):
            document.drop((self.key, _NAME))
            if not self.keeps_key:
                document.drop_if_empty((self.key,))


class Hooks:
    def own(self, document: Document) -> dict[str, Any]:
        events: dict[str, Any] = {}
        for event in EVENTS:
            if hooks := [document.get(place, dict) for place in self._places(document, event)]:
                events[event] = [{"hooks": hooks}]
        return {"hooks": events} if events else {}

    def add(self, document: Document, launch: Launch) -> None:
        assignments = [f"{name}={shlex.quote(value)}" for name, value in launch.env.items()]
        command = " ".join([*assignments, shlex.join(launch.words("hook"))])
        hook = {"type": "command", "command": command}
        for event in EVENTS:
            if places := list(self._places(document, event)):
                _update(document, places[0], hook)
            else:
                groups = document.get(("hooks", event), list)
                document.put(("hooks", event, len(groups)), {"hooks": [hook]})

    def remove(self, document: Document) -> None:
        for event in EVENTS:
            for place in reversed(list(self._places(document, event))):
                group = place[:3]
                document.drop(group if len(document.get(place[:4], list)) == 1 else place)
                document.drop_if_empty(("hooks", event))
                document.drop_if_empty(("hooks",))

    def _places(self, document: Document, event: str) -> Iterator[Place]:
        for group in range(len(document.get(("hooks", event), list))):
            for index, hook in enumerate(document.get(("hooks", event, group, "hooks"), list)):
                if isinstance(hook, dict) and _is_own(hook.get("command")):
                    yield "hooks", event, group, "hooks", index


def _is_own(command: object) -> bool:
    """Of any installation. A script of the user's that also runs the hook is theirs."""
    try:
        words = shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return False
    return bool(_OWN_HOOK.fullmatch(" ".join(re.sub(r"\s", "_", word) for word in words)))


def _update(document: Document, place: Place, wanted: dict[str, Any]) -> None:
    """None removes a key."""
    for name, value in wanted.items():
        if document.get(place, dict).get(name) == value:
            continue
        if value is None:
            document.drop((*place, name))
        else:
            document.put((*place, name), value)
