"""`cofio service install` and `uninstall`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from click import group

import cofio
from cofio._endpoint import Endpoint
from cofio._home import LOG_FILE, find_home
from cofio_cli import options
from cofio_cli.connecting import working
from cofio_cli.output import report, table
from cofio_packaging.variables import read_variables, variables_file


@group
def service() -> None:
    """Have the system run the daemon: from login on, and again after a crash."""


@service.command
@options.as_json
def install(as_json: bool) -> None:
    """Install the service for this home, and start it. It replaces any earlier one."""
    # Or every command would wait for this import.
    import cofio_packaging.service

    home = find_home()
    with _working("Installing the service"):
        files = cofio_packaging.service.install(home)
        warnings = list(_key_warnings(home))
    facts = {"home": str(home), "log": str(home / LOG_FILE)}
    said = ["Installed. The daemon is running, and starts when you log in."]
    said += table(facts | {"service": str(files[0])}) + [f"Warning: {w.message}" for w in warnings]
    written = {"files": [*map(str, files)], "warnings": warnings}
    report(as_json, {"installed": True, **facts, **written}, said)


@service.command
@options.as_json
def uninstall(as_json: bool) -> None:
    """Stop the service, and remove it. Memories stay."""
    import cofio_packaging.service

    with _working("Removing the service"):
        files = [*map(str, cofio_packaging.service.uninstall())]
    said = "Removed the service. Your memories stay." if files else "No service is installed."
    report(as_json, {"installed": False, "was_installed": bool(files), "files": files}, said)


@contextmanager
def _working(what: str) -> Iterator[None]:
    try:
        with working(what):
            yield
    except OSError as error:
        raise cofio.Unavailable(f"{what.lower()} failed: {error}", "SERVICE_FAILED") from error


def _key_warnings(home: Path) -> Iterator[cofio.HealthWarning]:
    with cofio.connect(address=Endpoint.of(home).address) as client:
        name = client.admin.settings().values.get("language_model", {}).get("api_key_env")
    if name and name not in read_variables():
        path = variables_file()
        message = (
            f"The language model needs {name}, and a service does not see your shell's variables. "
            f"Put a line {name}=... in {path}, which only you should be able to read, and run "
            "this again."
        )
        yield cofio.HealthWarning(code="service_lacks_key", message=message)
