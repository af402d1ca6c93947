"""The checks of `cofio doctor`. Those of the model and the store are the daemon's own."""

import os
import shlex
import shutil
import signal
import stat
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path

from click import ClickException

import cofio
from cofio._client import stop
from cofio._endpoint import POLL_SECONDS, Endpoint
from cofio_cli.connecting import Caller
from cofio_cli.local_daemon import offline

_LIBRARIES = "grpc", "numpy", "onnxruntime", "tokenizers", "lancedb", "cryptography"
_LEAST_FREE_BYTES = 200e6
_MODEL_SECONDS = 20
_UNSETTLED = cofio.EncoderState.LOADING, cofio.EncoderState.DOWNLOADING
_REPAIRABLE = "cofio doctor --repair"
#: A repair stops the daemon, which may have the last copy of the key.
_MUST_RUN = "The daemon could not start again"


@dataclass
class Check:
    name: str
    #: What was seen, for when nothing is wrong.
    found: str = ""
    #: Each with its fix.
    problems: list[str] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)
    #: What the repairs could not keep.
    lost: list[str] = field(default_factory=list)


def examine(endpoint: Endpoint, *, repair: bool) -> Iterator[Check]:
    yield _install()
    yield _permissions([endpoint.home, endpoint.socket.parent], repair)
    yield _disk(endpoint.home)
    checks = _of_the_daemon()
    wrong = " ".join(problem for check in checks for problem in check.problems)
    if repair and _REPAIRABLE in wrong and _MUST_RUN in wrong:
        checks[-1].problems.append("Nothing is repaired until the daemon can start again.")
    elif repair and _REPAIRABLE in wrong:
        mended = _repair(endpoint)
        checks = _of_the_daemon()
        checks[-1].repairs, checks[-1].lost = mended.repairs, mended.lost
        checks[-1].problems += mended.problems
    yield from checks


def _install() -> Check:
    check = Check("install", f"Cofio {cofio.__version__} in {sys.prefix}")
    if any(distributions(name="cofio")) and any(distributions(name="cofio-sdk")):
        check.problems.append(
            "cofio and cofio-sdk are both installed, and share their files, so removing one breaks "
            "the other. Uninstall both, then install cofio alone: it has the SDK."
        )
    # In another process, which a library that the CPU cannot run would end.
    imports = [sys.executable, "-P", "-c", f"import {', '.join(_LIBRARIES)}"]
    tried = subprocess.run(imports, capture_output=True, text=True, check=False)
    if tried.returncode == -signal.SIGILL:
        check.problems.append(
            "This CPU lacks instructions that LanceDB needs (AVX2). Run the daemon on another "
            "machine, or have the virtual machine pass its host's CPU through."
        )
    elif tried.returncode:
        cause = tried.stderr.strip().rpartition("\n")[2]
        check.problems.append(f"A library does not load ({cause}). Install Cofio again.")
    return check


def _permissions(private: list[Path], repair: bool) -> Check:
    check = Check("permissions", f"only you can open {private[0]}")
    for path in filter(Path.exists, private):
        facts, quoted = path.stat(), shlex.quote(str(path))
        if facts.st_uid != os.getuid():
            fix = f"Run Cofio as that user, or run: sudo chown -R {os.getuid()} {quoted}"
            check.problems.append(f"{path} belongs to another user. {fix}")
        elif (mode := stat.S_IMODE(facts.st_mode) & 0o777) != 0o700 and repair:
            path.chmod(0o700)
            check.repairs.append(f"{path} had the mode {mode:o}, and now has 700.")
        elif mode != 0o700:
            check.problems.append(f"{path} has the mode {mode:o}. Run: chmod 700 {quoted}")
    return check


def _disk(home: Path) -> Check:
    free = shutil.disk_usage(next(filter(Path.exists, (home, *home.parents)))).free
    check = Check("disk", f"{free / 1e9:,.1f} GB free")
    if free < _LEAST_FREE_BYTES:
        check.problems.append(f"The disk of {home} has {free / 1e6:.0f} MB free. Make room.")
    return check


def _of_the_daemon() -> list[Check]:
    try:
        with Caller().connect() as client:
            checked, deadline = client.admin.check_store(), time.monotonic() + _MODEL_SECONDS
            status = client.admin.status()
            while status.encoder.state in _UNSETTLED and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
                status = client.admin.status()
    except cofio.CofioError as error:
        return [Check("daemon", problems=[str(error)])]
    daemon = Check("daemon", f"process {status.pid}")
    model = _model(status.encoder)
    if status.version != cofio.__version__:
        daemon.problems.append(
            f"The daemon is Cofio {status.version}, and this command is {cofio.__version__}. Run "
            "`cofio stop`, then `cofio start`."
        )
    # The store's own line has the damage.
    for warning in (warning for warning in status.warnings if warning.code != "store_damaged"):
        (model if warning.code.startswith("encoder") else daemon).problems.append(warning.message)
    return [daemon, model, Check("store", f"{checked.rows:,} rows read", checked.problems)]


def _model(encoder: cofio.EncoderStatus) -> Check:
    check = Check("model", f"{encoder.model} ({encoder.state})")
    if encoder.state in _UNSETTLED:
        check.problems.append(
            f"{encoder.model} is still {encoder.state}, so search matches words only. Run "
            "`cofio doctor` again later; if `cofio status` shows no progress, check the network."
        )
    return check


def _repair(endpoint: Endpoint) -> Check:
    if endpoint.is_listening():
        with cofio.connect() as client:
            stop(client)
    try:
        with offline() as daemon:
            done = daemon.repair(endpoint.home)
    except ClickException as failure:
        return Check("store", problems=[f"The repair failed: {failure.message}"])
    lost = [one.lost for one in done if one.lost]
    return Check("store", repairs=[one.said for one in done], lost=lost)
