"""The log rotates, and holds no user's text."""

import json
import socket
import stat
import subprocess
import sys

import pytest

import cofio
from cofio_daemon.log import FILE_BYTES, OLD_FILES
from tests.access.walking import NAME, SECRET, Walker, furnish
from tests.cli.conftest import Cli
from tests.teams import PLAIN, TLS, Team

LOGGING = """
import logging, sys
from pathlib import Path
from cofio_daemon.log import logging_to

with logging_to(Path(sys.argv[1]), as_json=True):
    for number in range(300):
        logging.getLogger("cofio_daemon.test").info("%d %s", number, "x" * 100_000)
"""


def test_no_call_refusal_or_failure_leaves_a_users_text_in_the_log(tmp_path, request):
    team = Team(tmp_path / "home", tls=False)
    request.addfinalizer(team.kill)
    team.start("tests.operation.serve_with_a_bug")
    memory = team.connect(user_id=SECRET, project=SECRET)
    ids, token = furnish(memory), team.token("write", user_ids=[SECRET])
    (folder := tmp_path / SECRET).mkdir()
    (folder / f"{SECRET}.pdf").write_text(f"%PDF-1.7 {SECRET}")
    memory.sources.watch(folder)
    assert memory.sources.sync()[0].failed == 1

    for bearer in (token, team.token("read", user_ids=["bo"]), SECRET):
        walker = Walker(team, bearer)
        walker.walk(ids, user_id=SECRET, timezone=SECRET)
        walker.walk(ids, user_id=SECRET)
        walker.send(f"/cofio.v1.{SECRET}/{SECRET}", b"")
        for rpc in ("Search", "StreamRecall"):
            # A caller whose user id is not UTF-8.
            unreadable = b"\x0a\x09\x0a\x07\xff" + SECRET.encode()
            assert walker.send(f"/cofio.v1.RecallService/{rpc}", unreadable).code != "OK"
    with pytest.raises(cofio.CofioError, match="failed with ValueError, which is a bug") as caught:
        memory.search(f"fail {SECRET}")
    assert SECRET not in str(caught.value)
    assert team.stop() == 0

    for log in (team.home / "daemon.log", team.log):
        said = log.read_text()
        assert not [word for word in (SECRET, NAME, token) if word in said.lower()], said
        for kept in ("Traceback of ValueError", "its cause, KeyError", "in failing"):
            assert kept in said
        assert "some.library logged something" in said and "Nothing caught this" in said


def test_only_the_last_few_files_are_kept(tmp_path):
    command = [sys.executable, "-c", LOGGING, tmp_path / "daemon.log"]
    subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
    files = sorted(tmp_path.iterdir(), reverse=True)
    assert len(files) == 1 + OLD_FILES
    assert all(file.stat().st_size <= FILE_BYTES for file in files)
    records = (json.loads(line) for file in files for line in file.read_text().splitlines())
    numbers = [int(record["message"].split()[0]) for record in records]
    assert numbers == list(range(numbers[0], 300))


@pytest.mark.long
def test_a_started_daemons_log_rotates_and_goes_on_after_a_restart(own_daemon, request):
    cli, log = Cli(own_daemon), own_daemon.home / "daemon.log"
    request.addfinalizer(lambda: cli("stop"))
    own_daemon.configure("")
    log.write_bytes(full := b"." * (FILE_BYTES - 1) + b"\n")
    before = cli.json("start")
    assert stat.S_IMODE(log.stat().st_mode) == 0o600

    for unfit, said in ("no_such_setting = 1\n", "no_such_setting"), (TLS, "cannot be read"):
        own_daemon.configure(unfit)
        assert said in cli("restart", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        own_daemon.configure(f"[tcp]\naddress = '127.0.0.1:{taken.getsockname()[1]}'")
        assert "cannot listen on" in cli("restart", status=1).stderr
    assert cli.json("status")["started_at"] == before["started_at"]
    own_daemon.configure(PLAIN)
    after = cli.json("restart")
    assert after["pid"] == before["pid"] and after["tcp_address"].startswith("127.0.0.1:")
    assert log.read_text().count("Serving") == 2
    assert log.with_suffix(".log.1").read_bytes() == full
    own_daemon.configure(f"[tcp]\naddress = '{after['tcp_address']}'")
    assert cli.json("restart")["tcp_address"] == after["tcp_address"]
