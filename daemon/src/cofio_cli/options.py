"""The options that several commands share. Each is named after the SDK's argument that it sets."""

import json
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from click import BadParameter, Context, Parameter, Path, argument, option

from cofio_cli.connecting import Caller

Action = Callable[..., None]
Decorator = Callable[[Action], Action]

# Well past the longest memory, so that the daemon refuses it, and an endless pipe ends.
_MOST_CHARS = 2 << 20
_ABSOLUTE = Path(resolve_path=True, readable=False)


class FileToWrite(Path):
    """Or - for standard output."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, readable=False, allow_dash=True)

    def convert(self, value: Any, param: Parameter | None, ctx: Context | None) -> Any:
        # pathlib would drop the ending, and a file would get the folder's name.
        if str(value).endswith(("/", "/.")):
            self.fail(f"{value!r} names a folder; add the file's name.", param, ctx)
        return super().convert(value, param, ctx)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(action: Action) -> Action:
        for decorator in reversed(decorators):
            action = decorator(action)
        return action

    return decorate


def _as_caller(action: Action) -> Action:
    @wraps(action)
    def command(user_id: str, project: str | None, namespace: str | None, **others: Any) -> None:
        action(caller=Caller(user_id, project, namespace), **others)

    return command


def _read_text(ctx: Context, parameter: Parameter, text: str | None) -> str | None:
    if text != "-":
        return text
    try:
        with open(sys.stdin.fileno(), encoding="utf-8-sig", closefd=False) as piped:
            return piped.read(_MOST_CHARS).strip()
    except UnicodeDecodeError:
        raise BadParameter("standard input is not UTF-8; convert it first") from None


def _read_metadata(ctx: Context, parameter: Parameter, text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadParameter(f'must be a JSON object such as {{"ticket": 7}} ({error})') from None


def text(*, required: bool) -> Decorator:
    return argument("text", required=required, callback=_read_text)


memory_id: Decorator = argument("memory_id", metavar="ID")
user: Decorator = option(
    "--user", "-u", "user_id", metavar="ID", default="default", help="Whose memories."
)
as_json: Decorator = option("--json", "as_json", is_flag=True, help="Print JSON.")
session: Decorator = option("--session", "session_id", metavar="ID", help="The conversation.")

#: Gives a command its `caller` and `as_json`.
common = _together(
    user,
    option("--project", "-p", metavar="NAME", help="Write to this project, and read no other's."),
    option("--namespace", metavar="NAME", help="Add to this shared namespace, or read it too."),
    as_json,
    _as_caller,
)

fields = _together(
    option("--kind", metavar="KIND", help="Such as fact, preference, rule, decision or episode."),
    option("--key", metavar="NAME", help="A slot with one current value."),
    option("--scope", "scopes", metavar="PATH", multiple=True, help="File it here. Repeatable."),
    option("--importance", metavar="0..1", type=float, help="How much it counts in ranking."),
    option("--confidence", metavar="0..1", type=float, help="How sure it is."),
    option("--occurred-at", metavar="TIME", help="When it happened or became true."),
    option("--expires-at", metavar="TIME", help="When it stops being true."),
    option("--metadata", metavar="JSON", callback=_read_metadata, help="Your own fields."),
    option(
        "--file",
        "files",
        metavar="PATH",
        multiple=True,
        type=_ABSOLUTE,
        help="A file that it is about. Repeatable.",
    ),
)

filters = _together(
    option("--kind", "kinds", metavar="KIND", multiple=True, help="Only this kind. Repeatable."),
    option("--scope", metavar="PATH", help="Only this scope, or those below it, as in 'shop.*'."),
    option("--key", metavar="NAME", help="Only this slot."),
    option(
        "--path", metavar="PATH", type=_ABSOLUTE, help="Only from or about this file or folder."
    ),
    option("--since", metavar="TIME", help="From a date, or from words such as 'last week'."),
    option("--until", metavar="TIME", help="Up to this time, or the end of this day."),
    option("--as-of", metavar="TIME", help="What was true at this time."),
    option(
        "--status",
        "statuses",
        metavar="STATUS",
        multiple=True,
        help="Only this status, such as archived. Repeatable.",
    ),
    option("--metadata", metavar="JSON", callback=_read_metadata, help="Only with these fields."),
    session,
)
