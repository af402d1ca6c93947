"""`cofio tray` on a real desktop, by real clicks and keys.

The walk through the menu is one test, since xdist would start a desktop and a daemon for each.
"""

import io
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

import cofio
from cofio_tray.tray.menu import Look
from tests.daemons import wait_for
from tests.tray.desktop import COFIO, Desktop, missing

pytestmark = pytest.mark.skipif(
    bool(missing()) and not os.environ.get("CI"), reason=f"it needs {', '.join(missing())}"
)

ODD = "../b_o <b>&amp;"
GARDEN = [
    "Planted tomatoes and basil in the garden",
    "Watered the tomatoes in the garden and pulled weeds",
    "Harvested 900 grams of tomatoes from the garden",
]
USED = {"ana": "The staging database listens on port 5433", ODD: "The ferry leaves from pier 9"}
UNUSED = {"ana": "The old printer is on the third floor", ODD: "The canteen closes at two"}


@pytest.fixture
def desktop(tmp_path, own_daemon):
    assert not missing()
    with Desktop(tmp_path / "desktop", own_daemon.env) as desktop:
        desktop.start()
        (desktop.folder / "config/user-dirs.dirs").write_text(
            f'XDG_DOWNLOAD_DIR="{tmp_path / "downloads"}"\n'
        )
        browser = tmp_path / "browser"
        browser.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path / "links"}\n')
        browser.chmod(0o700)
        desktop.env["BROWSER"] = str(browser)
        yield desktop
    with suppress(cofio.Unavailable):
        own_daemon.kill_whichever_runs()


def texts(memory, **filters):
    return {each.text for each in memory.list(**filters)}


def wait_for_icon(desktop, look):
    from cofio_tray.tray.icons import icon_of

    icon_of(look).save(expected := io.BytesIO(), "PNG")
    wait_for(lambda: desktop.picture() == expected.getvalue())


def lay_out(daemon, ana):
    daemon.set_time(datetime.now(UTC) - timedelta(days=100))
    for user, unused in UNUSED.items():
        ana.for_user(user).add_many([{"text": USED[user]}, {"text": unused}])
    daemon.set_time(None)
    ana.add_many([{"text": text, "kind": "episode"} for text in GARDEN])


@pytest.mark.timeout(600)
@pytest.mark.long
def test_the_tray(desktop, own_daemon, tmp_path):
    desktop.start_tray()
    desktop.start_notifier()
    with own_daemon.start().connect(user_id="ana") as ana:
        lay_out(own_daemon, ana)
        desktop.start_cofio()
        desktop.entry("Cofio is running")
        desktop.entry("7 memories of 2 users", f"{ODD}: 2")
        it_says_why_there_is_no_dataset(desktop, tmp_path / "downloads")
        for user, used in [*USED.items()] * 3:
            assert [hit.memory.text for hit in ana.for_user(user).search(used, k=1)] == [used]
        it_previews_and_applies_decay(desktop, ana)
        it_outlives_the_daemon(desktop, own_daemon)
        it_undoes_decay(desktop, ana)
        it_consolidates(desktop, ana)
        it_exports_a_file_for_each_user(desktop, tmp_path / "downloads")
        it_sets_the_switches(desktop, ana)
        it_follows_and_removes_a_folder(desktop, ana.for_user(ODD), tmp_path / "my_<i>&notes")
    it_opens_the_console(desktop, tmp_path / "links")
    it_runs_once_for_a_home(desktop)
    desktop.choose("Stop the daemon")
    assert desktop.next_notification()[0] == "Cofio has stopped"
    desktop.choose("Quit")
    assert desktop.cofio.wait(60) == 0
    assert not own_daemon.endpoint.is_listening()
    assert "Traceback" not in desktop.said_by(COFIO)


def it_says_why_there_is_no_dataset(desktop, downloads):
    desktop.choose("Export", "Alpaca")
    title, text = desktop.next_notification()
    assert title == "Nothing to export"
    assert "recalled 3 times and unchanged for 30 days" in text
    assert not list(downloads.iterdir())


def it_previews_and_applies_decay(desktop, ana):
    desktop.choose("Decay", "Preview")
    title, text = desktop.next_notification()
    assert (title, text.partition(".")[0]) == ("Preview of decay", "2 memories to archive")
    assert not texts(ana, statuses=["archived"])
    desktop.entry("Decay", "2 memories to archive")

    desktop.choose("Decay", "Apply now")
    assert desktop.next_notification() == (
        "Decay applied",
        "2 memories archived. The menu can undo it.",
    )
    for user, unused in UNUSED.items():
        assert texts(ana.for_user(user), statuses=["archived"]) == {unused}


def it_outlives_the_daemon(desktop, daemon):
    daemon.kill()
    desktop.entry("Cofio is stopped")
    wait_for_icon(desktop, Look.STOPPED)
    assert not daemon.endpoint.is_listening()
    desktop.choose("Start the daemon")
    assert desktop.next_notification()[0] == "Cofio is running"
    assert daemon.endpoint.is_listening()


def it_undoes_decay(desktop, ana):
    desktop.choose("Decay", "Undo")
    assert desktop.next_notification() == ("Decay undone", "Put back 2 memories.")
    for user, unused in UNUSED.items():
        assert unused in texts(ana.for_user(user))
    desktop.entry("Decay", "Nothing to undo")


def it_consolidates(desktop, ana):
    desktop.choose("Consolidation", "Preview")
    assert "3 episodes to become 1 summary" in desktop.next_notification()[1]
    assert texts(ana, kinds=["episode"]) == set(GARDEN)

    desktop.choose("Consolidation", "Apply now")
    assert "3 episodes became 1 summary" in desktop.next_notification()[1]
    assert texts(ana, statuses=["archived"]) == set(GARDEN)
    (summary,) = texts(ana, kinds=["summary"])
    assert GARDEN[0] in summary


def it_exports_a_file_for_each_user(desktop, downloads):
    desktop.choose("Export", "ShareGPT")
    title, text = desktop.next_notification()
    assert (title, str(downloads) in text) == ("2 datasets exported", True)
    odd, anas = sorted(downloads.iterdir())
    for file, fact in (anas, USED["ana"]), (odd, USED[ODD]):
        rows = map(json.loads, file.read_text().splitlines())
        assert {row["conversations"][1]["value"] for row in rows} == {f"{fact}."}
        assert file.stat().st_mode & 0o077 == 0

    anas.write_text("edited")
    desktop.choose("Export", "ShareGPT")
    assert desktop.next_notification()[0] == "2 datasets exported"
    assert (len(list(downloads.iterdir())), anas.read_text()) == (4, "edited")


def it_sets_the_switches(desktop, ana):
    for path in ("Pause",), ("Consolidation", "Apply daily"), ("Start at login",):
        desktop.choose(*path)
        wait_for(lambda: desktop.entry(*path).checked)  # noqa: B023
    assert ana.admin.status().switches == cofio.Switches(
        paused=True, scheduled_decay=False, scheduled_consolidation=True
    )
    assert list((desktop.folder / "config/autostart").iterdir())
    wait_for_icon(desktop, Look.PAUSED)


def it_follows_and_removes_a_folder(desktop, memory, folder):
    folder.mkdir()
    (folder / "house.md").write_text("# House\n\nThe spare key is under the blue pot.\n")
    memory.sources.watch(folder)

    def label():
        return desktop.entry("Watched folders", "/").label

    wait_for(lambda: label().endswith("/my_<i>&notes (paused at 0%)"))
    waiting = desktop.entry("Watched folders", "/", "1 waiting")
    (folder / "car.md").write_text("# Car\n\nThe winter tyres are in the cellar.\n")
    assert desktop.entry("Watched folders", "/", "2 waiting").id == waiting.id

    desktop.choose("Pause")
    wait_for(lambda: label().endswith("(2 files)"))

    desktop.choose("Watched folders", "/", "Stop watching", "Stop, and erase its 2 chunks")
    title, text = desktop.next_notification()
    assert title == "Folder removed"
    assert text.endswith("_&lt;i&gt;&amp;notes is no longer watched. Erased 2 chunks from memory.")
    assert not memory.sources.list()
    assert not texts(memory, kinds=["semantic"])


def it_opens_the_console(desktop, links):
    desktop.choose("Watched folders", "Add a folder")
    link = wait_for(lambda: links.exists() and links.read_text().strip())
    with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(link) as page:
        assert "/folders" in page.url + page.read().decode()


def it_runs_once_for_a_home(desktop):
    assert "a tray is already running" in refusal(desktop.env)


def refusal(env, *without):
    """What `cofio tray` says as it gives up, with these modules not installed."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({without}))"
    command = [sys.executable, "-c", f"{hide}; import cofio_cli.__main__", "tray"]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr


def test_it_says_what_is_missing(desktop, own_daemon):
    for said, advice in (
        (refusal(desktop.env, "pystray"), "pip install '.[tray]'"),
        (refusal(desktop.env, "gi"), "pip install 'PyGObject"),
        (refusal(desktop.env | {"DISPLAY": "", "GDK_BACKEND": "x11"}), "needs a desktop"),
    ):
        assert advice in said
        assert "cofio console" in said
    assert not own_daemon.home.exists()

    # With neither a tray nor a notifier, and a daemon that cannot start.
    own_daemon.configure("colour = 1")
    desktop.start_cofio("--json")
    advice = wait_for(lambda: re.search(".*extension-appindicator.*\n", desktop.said_by(COFIO)))
    assert json.loads(advice[0]).keys() == {"at", "level", "message"}
    why = desktop.entry("Latest: Starting the daemon failed").entries
    assert "colour" in " ".join(line.label for line in why)
    desktop.start_tray()
    desktop.choose("Quit")
    assert desktop.cofio.wait(60) == 0
    assert "Traceback" not in desktop.said_by(COFIO)
