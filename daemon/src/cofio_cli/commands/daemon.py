"""`cofio start`, `stop`, `restart`, `pause`, `resume`, `status` and `config`."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from click import command

import cofio
from cofio._client import stop as stop_daemon
from cofio._endpoint import Endpoint
from cofio_cli import local_daemon, options
from cofio_cli.connecting import Caller, working
from cofio_cli.output import report, table

# JSON has them all.
_MOST_LATENCIES = 8


@command
@options.as_json
def start(as_json: bool) -> None:
    """Start the daemon in the background, unless it runs."""
    _report_status(Caller().connect().admin.status(), as_json)


@command
@options.as_json
def stop(as_json: bool) -> None:
    """Stop the daemon. The calls under way get five seconds to finish."""
    endpoint = Endpoint.find()
    if running := endpoint.is_listening():
        with working("Stopping the daemon"), cofio.connect() as client:
            stop_daemon(client)
    said = "Stopped." if running else "The daemon is not running."
    report(as_json, {"running": False, "was_running": running}, said)


@command
@options.as_json
def restart(as_json: bool) -> None:
    """Start the daemon again, so that it reads its settings."""
    with working("Restarting the daemon"):
        status = local_daemon.restart()
    _report_status(status, as_json)


@command
@options.as_json
def pause(as_json: bool) -> None:
    """Stop indexing folders and learning, until `cofio resume`."""
    said = "Paused. Saving and recall still work. `cofio resume` goes on."
    report(as_json, Caller().connect().admin.pause(), said)


@command
@options.as_json
def resume(as_json: bool) -> None:
    """Go on after a pause. Folders catch up."""
    report(as_json, Caller().connect().admin.resume(), "Resumed.")


@command
@options.as_json
def status(as_json: bool) -> None:
    """Say how the daemon is. The exit status is 1 if it is not running."""
    endpoint = Endpoint.find()
    if not endpoint.is_listening():
        where = {"running": False, "home": str(endpoint.home), "address": endpoint.address}
        said = "The daemon is not running. Start it with `cofio start`."
        there = f"No daemon answers at {endpoint.address}."
        report(as_json, where, there if endpoint.remote else said)
        sys.exit(1)
    _report_status(cofio.connect().admin.status(), as_json)


@command
@options.as_json
def config(as_json: bool) -> None:
    """Print the settings in force, and where their file is."""
    settings = Caller().connect().admin.settings()
    heading = f"# {settings.path} (read when the daemon starts)"
    report(as_json, settings, [heading, *_toml(settings.values)])


def _report_status(daemon: cofio.DaemonStatus, as_json: bool) -> None:
    switches, change = daemon.switches, daemon.reembedding
    daily = {"decay": switches.scheduled_decay, "consolidation": switches.scheduled_consolidation}
    facts = {
        "process": daemon.pid,
        "since": daemon.started_at,
        "home": daemon.home,
        "address": daemon.address,
        "tcp": daemon.tcp_address,
        "token": daemon.token and f"{daemon.token.name} ({daemon.token.role})",
        "model": _model(daemon.encoder),
        "changing to": change and f"{_model(change.encoder)}, {change.done:,} of {change.total:,}",
        "daily": [name for name, on in daily.items() if on],
        "files to index": daemon.pending_files or None,
        "to embed": daemon.pending_embeddings or None,
        "to flush": daemon.pending_writes or None,
        "jobs": daemon.pending_jobs or None,
        "queues": list(map(_depth, daemon.queues)),
    }
    warnings = [f"Warning: {warning.message}" for warning in daemon.warnings]
    paused = ", but paused: run `cofio resume` to index and learn again" * switches.paused
    lines = [f"Cofio {daemon.version} is running{paused}.", *table(facts)]
    lines += [*_latencies(daemon.latencies[:_MOST_LATENCIES]), *warnings]
    report(as_json, {"running": True, **vars(daemon)}, lines)


def _model(encoder: cofio.EncoderStatus) -> str:
    state: str = encoder.state
    if state == cofio.EncoderState.DOWNLOADING:
        state += f", {encoder.downloaded_bytes / 1e6:.0f} of {encoder.total_bytes / 1e6:.0f} MB"
    return f"{encoder.model} ({state})"


def _depth(queue: cofio.Queue) -> str:
    refused = f" ({queue.refused:,} refused)" if queue.refused else ""
    return f"{queue.name} {queue.depth}/{queue.limit}{refused}"


def _latencies(latencies: Sequence[cofio.Latency]) -> Iterator[str]:
    if latencies:
        width = max(len(each.rpc) for each in latencies)
        yield f"\n{'':<{width}} {'calls':>9} {'median ms':>10} {'95th ms':>10}"
        for each in latencies:
            yield f"{each.rpc:<{width}} {each.calls:>9,} {each.p50_ms:>10.1f} {each.p95_ms:>10.1f}"


def _toml(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in sorted(values.items(), key=lambda entry: isinstance(entry[1], dict)):
        if isinstance(value, dict):
            yield f"\n[{name}]"
            yield from _toml(value)
        else:
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"
