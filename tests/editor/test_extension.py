"""The packed extension, in a real VS Code.

Most of it is one test, since VS Code is slow to start and xdist would start one in each worker.
"""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

import cofio
from tests.daemons import wait_for
from tests.editor import code_server, shop
from tests.editor.shop import CHARGING, NO_VAT, RETRIES, SORTING, STAGING, TAXING, VAT
from tests.editor.workbench import Workbench
from tests.teams import Team

pytestmark = pytest.mark.skipif(
    bool(code_server.missing()) and not os.environ.get("CI"),
    reason=f"it needs {' and '.join(code_server.missing())}",
)

QUIET, DOWN = "No memories match the text at the cursor.", "Cofio is not running."
MARKUP = "VAT rate by shipping country: $(bug) [x](command:cofio.start) <img src=x> **b** &amp;"


@pytest.fixture
def files(tmp_path):
    # A repository can bring these along, and neither may count.
    return shop.lay_out(tmp_path, **{"cofio.userId": "somebody-else", "cofio.path": "/bin/false"})


@pytest.fixture
def editor(tmp_path, files, own_daemon):
    assert not code_server.missing()
    settings = {"cofio.path": str(Path(sys.executable).with_name("cofio"))}
    try:
        with code_server.vs_code(
            tmp_path / "vs", files.workspace, own_daemon.env, settings
        ) as page:
            yield Workbench(page)
    finally:
        with suppress(cofio.Unavailable):
            own_daemon.kill_whichever_runs()


@pytest.mark.timeout(900)
@pytest.mark.long
def test_the_extension(editor, files, own_daemon):
    it_offers_to_start_the_daemon(editor)
    with own_daemon.connect(project="example.com/ana/shop") as memory:
        memory.sources.watch(files.shop, include_globs=["docs/"])
        memory.add_many([{"text": RETRIES, "files": ["payments.py"]}, {"text": VAT}])
        memory.add_many([{"text": STAGING, "everywhere": True}])
        memory.for_project("example.com/ana/blog").add_many([{"text": NO_VAT}])
        memory.sources.sync()
        for step in (
            it_follows_the_cursor_in_code_and_is_quiet_elsewhere,
            it_keeps_repositories_apart,
            it_follows_the_sentence_and_opens_a_source,
            it_remembers_a_selection,
            it_refuses_a_huge_selection_and_goes_on,
            it_flags_what_is_stale,
            it_pins_and_marks_outdated,
            it_shows_markup_as_text_and_forgets,
            it_takes_no_diff_for_a_focus,
            it_takes_the_project_of_a_diff,
            it_searches,
        ):
            step(editor, files, memory)
    it_reconnects(editor, files, own_daemon)


@pytest.mark.timeout(900)
@pytest.mark.long
def test_the_extension_with_a_teams_daemon(tmp_path, files, own_daemon, request):
    team = Team(tmp_path / "team")
    request.addfinalizer(team.kill)
    team.start().connect(user_id="ana", project="example.com/ana/shop").add(RETRIES)
    env = own_daemon.env | team.variables(team.token("write", user_ids=["ana"]))
    with code_server.vs_code(tmp_path / "vs", files.workspace, env, {}) as page:
        editor = Workbench(page)
        expect(editor.status).to_have_text("Cofio")
        editor.run("Memories: Focus on Memories View")
        editor.open(files.payments, CHARGING)
        editor.lists(RETRIES)
        team.stop()
        expect(editor.panel).to_contain_text("no Cofio daemon answers at 127.0.0.1")
        expect(editor.panel.get_by_role("button", name="Start Cofio")).to_have_count(0)


def stored(memory, text):
    return next((each for each in memory.list() if each.text == text), None)


def it_offers_to_start_the_daemon(editor):
    expect(editor.status).to_have_text("Cofio is off")
    editor.run("Memories: Focus on Memories View")
    expect(editor.panel).to_contain_text(DOWN)
    editor.has_no_notice()
    editor.panel.get_by_role("button", name="Start Cofio").click()
    expect(editor.panel).to_contain_text(QUIET)


def it_follows_the_cursor_in_code_and_is_quiet_elsewhere(editor, files, memory):
    editor.open(files.payments, CHARGING)
    editor.lists(RETRIES)
    expect(editor.status).to_have_text("1 memory")
    editor.go_to(TAXING)
    editor.lists(VAT)
    editor.go_to(SORTING)
    expect(editor.panel.get_by_text(QUIET)).to_be_visible()
    expect(editor.status).to_have_text("Cofio")
    editor.has_no_notice()

    pushed = memory.add("Our quicksort partitions the rest around the first item as its pivot")
    editor.lists(pushed.memory.text)
    memory.forget(pushed)
    editor.lists()
    assert stored(memory, VAT).recall_count == 0


def it_keeps_repositories_apart(editor, files, memory):
    editor.open(files.donations, TAXING)
    editor.lists(NO_VAT)
    # An agent that is started in a plain folder shares its project with the subfolders.
    notes = memory.for_project(memory.sources.project_of(files.diary.parent.parent).name)
    key = notes.add("The spare key is under the blue flowerpot")
    editor.page.get_by_role("treeitem", name="days", exact=True).click()
    editor.open(files.diary)
    editor.lists(key.memory.text)
    # A project that is unknown does not mean all of them.
    settings = files.donations.parent / ".git/config"
    sound = settings.read_text()
    settings.write_text("[broken")
    editor.open(files.donations, TAXING)
    expect(editor.panel).to_contain_text(re.compile("Memories cannot be shown.*git says"))
    editor.lists()
    settings.write_text(sound)
    editor.open(files.payments, TAXING)
    editor.lists(VAT)


def it_follows_the_sentence_and_opens_a_source(editor, files, memory):
    editor.open(files.plans, 2, 3)
    editor.lists(STAGING)
    editor.go_to(2, 40)
    editor.lists()
    editor.go_to(4)
    expect(editor.row("nightly backup")).to_contain_text("shop/docs/runbook.md:3-5")
    editor.row("nightly backup").click()
    expect(editor.tab).to_have_text("runbook.md")
    length = len(shop.RUNBOOK[shop.RUNBOOK.index("## Backups") :].rstrip())
    expect(editor.position).to_have_text(f"Ln 3, Col 1 ({length} selected)")
    # The file in focus is not its own memory.
    editor.lists()


def it_remembers_a_selection(editor, files, memory):
    text = shop.PLANS[shop.PLANS.index("Thumbnails") :].strip()
    editor.open(files.plans, 6)
    editor.page.keyboard.press("Control+Shift+End")
    editor.run("Cofio: Remember Selection")
    saved = wait_for(lambda: stored(memory, text))
    assert (saved.user_id, saved.project) == ("default", "example.com/ana/shop")
    assert list(saved.files) == [str(files.plans)]

    editor.go_to(7)
    editor.act("Thumbnails", "Open Source")
    expect(editor.position).to_contain_text("Ln 6, Col 1 (")

    editor.remember("The wifi password is hunter2-blue")
    editor.close_notice("A secret in it was redacted")
    assert stored(memory, "The wifi password is [redacted]")


def it_refuses_a_huge_selection_and_goes_on(editor, files, memory):
    editor.open(files.huge)
    editor.lists(STAGING)
    editor.page.keyboard.press("Control+a")
    editor.run("Cofio: Remember Selection")
    editor.close_notice(re.compile(r"text: .*8 KiB"))
    pushed = memory.add("The staging database of the tests listens on another port")
    editor.lists(STAGING, pushed.memory.text)
    memory.forget(pushed)


def it_flags_what_is_stale(editor, files, memory):
    editor.open(files.payments, CHARGING)
    expect(editor.row(RETRIES)).to_contain_text("payments.py")
    expect(editor.row(RETRIES)).not_to_contain_text("stale")
    files.payments.write_text(shop.PAYMENTS + "\nMAX_RETRIES = 5\n")
    expect(editor.row(RETRIES)).to_contain_text("stale")
    editor.act(RETRIES, "Mark as Still True")
    expect(editor.row(RETRIES)).not_to_contain_text("stale")
    assert stored(memory, RETRIES).verified


def it_pins_and_marks_outdated(editor, files, memory):
    before = stored(memory, RETRIES)
    editor.act(RETRIES, "Pin")
    expect(editor.row(RETRIES)).to_contain_text("pinned")
    assert memory.get(before).pinned
    editor.act(RETRIES, "Unpin")
    expect(editor.row(RETRIES)).not_to_contain_text("pinned")
    assert not memory.get(before).pinned

    editor.act(RETRIES, "Mark as Outdated")
    editor.lists()
    assert memory.get(before).tier == "archive"
    editor.close_notice("Marked as outdated", "Undo")
    editor.lists(RETRIES)
    after = memory.get(before)
    assert (after.confidence, after.project) == (before.confidence, before.project)


def it_shows_markup_as_text_and_forgets(editor, files, memory):
    ending = "and so on, " * 15 + "to the very end"
    saved = memory.add(f"{MARKUP}\n{ending}")
    editor.open(files.payments, TAXING)
    editor.lists(VAT, MARKUP)
    editor.row(MARKUP).click()
    expect(editor.reader).to_contain_text(re.compile(r"<img\ssrc=x>.*very\s*end"))
    editor.page.keyboard.press("Control+k")
    editor.page.keyboard.press("Control+i")
    expect(editor.page.locator(".monaco-hover", has_text=MARKUP)).to_contain_text(ending)
    editor.page.keyboard.press("Escape")

    editor.search("VAT rate by shipping country")
    editor.press(editor.choices.filter(has_text=MARKUP), "Mark as Outdated")
    editor.lists(VAT)
    editor.close_notice(MARKUP[:65], "Undo")

    editor.act(MARKUP, "Forget")
    expect(editor.dialog).to_contain_text(MARKUP)
    editor.dialog.get_by_role("button", name="Cancel").click()
    editor.act(MARKUP, "Forget")
    assert memory.get(saved).status == "active"
    editor.dialog.get_by_role("button", name="Forget").click()
    editor.lists(VAT)
    expect(editor.reader).to_have_count(0)
    with pytest.raises(cofio.NotFound):
        memory.get(saved)


def it_takes_no_diff_for_a_focus(editor, files, memory):
    editor.open(files.payments, TAXING)
    editor.run("File: Compare Active File with Saved")
    editor.page.locator(".monaco-diff-editor .editor.modified").get_by_text("charge_card").click()
    expect(editor.position).to_contain_text("Ln 4,")
    for _ in range(2):
        pushed = memory.add("Orders to a shipping address in a country with no VAT rate pay 0")
        editor.lists(VAT, pushed.memory.text)
        memory.forget(pushed)
        editor.lists(VAT)


def it_takes_the_project_of_a_diff(editor, files, memory):
    editor.open(files.donations, TAXING)
    editor.lists(NO_VAT)
    editor.page.locator(".tab", has_text="↔").click()
    editor.lists()
    text = "Reviews of the checkout need two approvals"
    editor.remember(text)
    saved = wait_for(lambda: stored(memory.for_project(None), text))
    assert saved.project == "example.com/ana/shop"


def it_searches(editor, files, memory):
    editor.search("who won the World Cup?")
    expect(editor.labels).to_have_text(["No memories match"])
    editor.search("VAT on donations")
    expect(editor.labels.first).to_contain_text(VAT)
    expect(editor.labels.filter(has_text=NO_VAT)).to_have_count(0)
    editor.search("how do I reach the test DB?")
    expect(editor.labels.first).to_contain_text(STAGING)
    editor.page.keyboard.press("Enter")
    expect(editor.reader).to_contain_text("5433")


def it_reconnects(editor, files, daemon):
    editor.open(files.payments, CHARGING)
    editor.lists(RETRIES)
    daemon.kill_whichever_runs()
    expect(editor.panel.get_by_text(DOWN)).to_be_visible()
    expect(editor.status).to_have_text("Cofio is off")
    editor.has_no_notice()
    editor.search("VAT")
    editor.close_notice(DOWN)
    daemon.start()
    editor.lists(RETRIES)

    daemon.stop()
    expect(editor.status).to_have_text("Cofio is off")
    editor.remember(typed := "Invoices are numbered by year")
    editor.close_notice(DOWN, "Start and Retry")
    editor.lists(RETRIES)
    with daemon.connect() as memory:
        wait_for(lambda: stored(memory, typed))
    editor.open(files.payments, TAXING)
    editor.lists(VAT)
