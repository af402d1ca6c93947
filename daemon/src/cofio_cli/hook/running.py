"""Runs the hook. Whatever happens it exits with 0, since 2 would make Claude Code drop a prompt."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NoReturn

from cofio._endpoint import Endpoint
from cofio._home import find_home
from cofio.errors import CofioError
from cofio_cli.hook.event import ENDS, START, Event, HookError

SUMMARY = "Recall and learn for Claude Code, which sends the event on standard input."

# Leaves the interpreter the rest of a second.
_SECONDS = 0.85
_LOG_FILE, _LOG_BYTES = "hook.log", 1 << 20
_OWED_FOLDER = "briefs-owed"
# The hook runs itself with this, in the background, when the daemon is down or slow.
_ASK_IF_PAUSED = "--ask-if-paused"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise HookError(message)


def run(arguments: Sequence[str]) -> NoReturn:
    deadline = time.monotonic() + _SECONDS
    try:
        options = _parse(arguments)
        event = Event.read(sys.stdin.buffer.read())
        if event.hook_event_name in ENDS:
            _learn(event, options, arguments)
        elif options.ask_if_paused:
            _ask_if_paused(event, options.user)
        else:
            _recall(event, options, deadline)
    except (HookError, CofioError, OSError) as error:
        _leave(str(error))
    except Exception as error:  # noqa: BLE001 - even a bug must let the prompt through
        _leave(f"{type(error).__name__}: {error}")
    _leave()


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = _Parser("cofio hook", description=SUMMARY, allow_abbrev=False)
    parser.add_argument("--user", "-u", metavar="ID", default="default", help="Whose memories.")
    parser.add_argument("--project", "-p", metavar="NAME", help="In place of the folder's project.")
    parser.add_argument(
        "--wait", action="store_true", help="Have no time limit, and do nothing in the background."
    )
    parser.add_argument("--json", action="store_true", help="Changes nothing: it prints JSON.")
    parser.add_argument(_ASK_IF_PAUSED, action="store_true", help=SUPPRESS)
    return parser.parse_args(arguments)


def _learn(event: Event, options: Namespace, arguments: Sequence[str]) -> None:
    if event.hook_event_name == "SessionEnd":
        _owed_brief(event).unlink(missing_ok=True)
    if options.wait:
        from cofio_cli.hook.learning import learn

        learn(event, options.user, options.project)
    else:
        # Claude Code gives the hooks at a session's end a second and a half.
        _detach(event, *arguments, "--wait")


def _ask_if_paused(event: Event, user_id: str) -> None:
    from cofio_cli.hook.learning import is_paused

    if is_paused():
        _withhold(event, user_id)


def _withhold(event: Event, user_id: str) -> None:
    """Keeps the prompt's turn from being learned after the pause."""
    if event.prompt_id:
        from cofio_cli.hook.ledger import ledger_of

        with ledger_of(user_id) as ledger:
            ledger.add([event.prompt_id])


def _recall(event: Event, options: Namespace, deadline: float) -> None:
    endpoint, owed = Endpoint.find(), _owed_brief(event)
    if event.hook_event_name == START:
        # A stopped daemon is not up in time for the brief. A later prompt then brings it.
        endpoint.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        owed.parent.mkdir(exist_ok=True)
        owed.touch()
    # Connecting waits for ever once a hung daemon's queue is full.
    socket.setdefaulttimeout(_SECONDS)
    if options.wait:
        from cofio._client import reach

        reach(endpoint, start=True)
    elif endpoint.remote or endpoint.is_listening():
        threading.Timer(deadline - time.monotonic(), _give_up, [event, options.user]).start()
    else:
        _detach(event, f"--user={options.user}", _ASK_IF_PAUSED)
        return
    from cofio_cli.hook.recalling import recall

    text = recall(endpoint, event, options.user, options.project, with_brief=owed.exists())
    if text:
        output = {"hookEventName": event.hook_event_name, "additionalContext": text}
        print(json.dumps({"hookSpecificOutput": output}), flush=True)
    if text is None:
        _withhold(event, options.user)
    else:
        owed.unlink(missing_ok=True)


def _give_up(event: Event, user_id: str) -> NoReturn:
    try:
        if event.prompt_id:
            _detach(event, f"--user={user_id}", _ASK_IF_PAUSED)
    finally:
        _leave("the daemon did not answer in time, so nothing was recalled; see `cofio status`")


def _owed_brief(event: Event) -> Path:
    """A file that is there from a session's start until it has had its brief."""
    return find_home() / _OWED_FOLDER / f"{event.session_id.encode().hex():.200}.owed"


def _detach(event: Event, *arguments: str) -> None:
    """Claude Code waits for whatever holds the hook's pipes, and kills its process group."""
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "cofio_cli", "hook", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    if process.stdin is not None:
        with process.stdin:
            # A long prompt would fill the pipe, and wait for the new process to read it.
            process.stdin.write(json.dumps(event._replace(prompt="")._asdict()).encode())


def _open_log() -> IO[str]:
    (home := find_home()).mkdir(mode=0o700, parents=True, exist_ok=True)
    (log := home / _LOG_FILE).touch(mode=0o600)
    if log.stat().st_size > _LOG_BYTES:
        os.truncate(log, 0)
    return log.open("a", encoding="utf-8", errors="replace")


def _leave(failure: str | None = None) -> NoReturn:
    """At once and from any thread: a call may be stuck, and a clean exit takes long."""
    try:
        if failure is not None:
            # Claude Code shows a successful hook's standard error only when debugging.
            with suppress(OSError), _open_log() as log:
                print(time.strftime("%Y-%m-%d %H:%M:%S"), failure, file=log)
            print(f"cofio hook: {failure}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)
