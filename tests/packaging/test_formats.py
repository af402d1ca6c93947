"""Each file, read by its format's own tools, with a path that holds all that needs escaping."""

import os
import plistlib
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import cofio
from cofio_packaging import desktop, launchd, systemd, task_scheduler, windowless
from cofio_packaging.files import place
from cofio_packaging.launch import Job
from tests.daemons import wait_for
from tests.packaging.programs import StandIn, needs


def written(manager, home):
    place(manager.files(Job.for_home(home), home / "daemon.log"))
    return manager.paths()


def said_by(*command, **env):
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@needs("systemd-analyze")
def test_systemd_reads_the_unit_as_it_was_meant(home, command):
    verify = "systemd-analyze", "--user", "verify", written(systemd, home)[0]
    assert "cofio.service" not in said_by(*verify)
    parsed = said_by(*verify, SYSTEMD_LOG_LEVEL="debug")
    # It prints each command for a shell. `$$` is read later, when the command runs.
    for line, last in zip(re.findall("Command Line: (.*)", parsed), ("stop", "serve"), strict=True):
        words = said_by("sh", "-c", f"printf '%s\\n' {line}").splitlines()
        assert not any("$" in word.replace("$$", "") for word in words)
        said_by(*(word.replace("$$", "$") for word in words))
        assert command.calls[-1] == (last, str(home), "")
    assert f"StandardError=append:{home}/daemon.log" in verify[-1].read_text().replace("%%", "%")


@needs("desktop-file-validate", "gio")
def test_the_menu_entry_is_valid_and_launches_the_tray(home, command):
    entry, *icons = desktop.menu_paths()
    written(systemd, home)
    assert said_by("desktop-file-validate", entry) == ""
    said_by("gio", "launch", entry)
    assert wait_for(lambda: command.calls) == [("tray", str(home), "")]
    assert [icon.stem for icon in icons if icon.stat().st_size] == ["cofio"] * 3


def test_the_launchd_agent_takes_over(home, command):
    (path,) = written(launchd, home)
    agent = plistlib.loads(path.read_bytes())
    assert (agent["Label"], agent["KeepAlive"]) == (path.stem, {"Crashed": True})
    assert agent["StandardErrorPath"] == f"{home}/daemon.log"
    said_by(*agent["ProgramArguments"], **{"COFIO_HOME": ""} | agent["EnvironmentVariables"])
    assert command.calls == [("stop", str(home), ""), ("serve", str(home), "")]


def test_the_windows_task_is_this_users_alone(home, command):
    task = ElementTree.parse(written(task_scheduler, home)[0])
    assert task.findtext(".//{*}LogonTrigger/{*}UserId") == "R&D\\Zoë"
    assert task.findtext(".//{*}Command").endswith('pythonw.exe"')
    said_by(sys.executable, *task.findtext(".//{*}Arguments").split(), COFIO_HOME="")
    assert command.calls == [("stop", str(home), ""), ("serve", str(home), "")]


@pytest.mark.parametrize(("ending", "starts"), [("exit 1", 1), ("exit 3", 1), ("kill -9 $$", 5)])
def test_the_windows_task_restarts_only_a_crash(home, command, ending, starts):
    StandIn(command.path, f'[ "$1" = stop ] || {ending}')
    written(task_scheduler, home)
    assert windowless.main("serve") != 0
    assert command.calls.count(("serve", str(home), "")) == starts


@pytest.mark.parametrize("manager", [systemd, launchd, task_scheduler])
def test_no_file_holds_a_key(manager, home, command, key, monkeypatch):
    for name in ("KEY", "OPENAI_API_KEY", "HF_TOKEN", "HTTPS_PROXY"):
        monkeypatch.setenv(name, key)
    assert not any(key.encode() in path.read_bytes() for path in written(manager, home))


@pytest.mark.parametrize("folder", ["two\nlines", "not\udcffutf-8", "a=b"])
def test_a_path_that_cannot_be_written_down_is_refused(folder, home, monkeypatch):
    monkeypatch.setattr(sys, "argv", [f"/opt/{folder}/cofio"])
    with pytest.raises(cofio.InvalidInput, match="/opt/"):
        written(systemd, home)
