"""`cofio connect`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from click import Choice, argument, command, confirm, option

from cofio import InvalidInput
from cofio_cli import options
from cofio_cli.output import note, report, say
from cofio_cli.tool_settings.document import Unfit
from cofio_cli.tool_settings.entries import Launch
from cofio_cli.tool_settings.files import TOOLS, SettingsFile


@command
@argument("tool", type=Choice([*TOOLS], case_sensitive=False))
@option("--remove", is_flag=True, help="Take Cofio out of its settings. Memories stay.")
@option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.user
@options.as_json
def connect(tool: str, remove: bool, yes: bool, user_id: str, as_json: bool) -> None:
    """Add Cofio to a coding agent's settings. It shows the change, and asks."""
    title, launch = TOOLS[tool].title, None if remove else Launch.of_this_process(user_id)
    diffs = {}
    for file in TOOLS[tool].files():
        with _naming(file):
            if change := file.change(launch):
                diffs[file] = change.diff
    if diffs and not (yes and as_json):
        (note if as_json else say)("\n".join(diffs.values()))
    if diffs and not yes:
        confirm("Make this change?", abort=True, err=True)
    for file in diffs:
        # Read again, since a tool that is running may have written it during the question.
        with _naming(file):
            if change := file.change(launch):
                file.write(change.content)
    if diffs:
        said = f"{'Disconnected' if remove else 'Connected'} {title}. Restart it if it is open."
    else:
        said = f"{title} is {'not' if remove else 'already'} connected."
    if launch and os.environ.get("COFIO_TOKEN") and "COFIO_TOKEN_FILE" not in launch.env:
        note(
            f"Your token is not written there, and {title} may not see COFIO_TOKEN. Put it in a "
            "file, name that in COFIO_TOKEN_FILE, and run this again."
        )
    changes = [{"path": str(file.path), "diff": diff} for file, diff in diffs.items()]
    report(as_json, {"tool": tool, "connected": not remove, "changes": changes}, said)


@contextmanager
def _naming(file: SettingsFile) -> Iterator[None]:
    try:
        yield
    except (Unfit, OSError) as error:
        raise InvalidInput(f"{file.path} was left as it is: {error}", "BAD_SETTINGS") from error
