"""Finding, understanding and changing memories."""

import re
import socket

import pytest
from playwright.sync_api import expect

import cofio
from cofio_tray.console.server import Console
from tests.console.browser import Tab
from tests.daemons import wait_for

PORT = "The staging database listens on port 5433"
KEY = "The spare key is under the blue flowerpot"
TEA = "I prefer green tea in the morning"


def test_each_empty_page_says_what_to_do_next(tab):
    tab.shows("Nothing is remembered yet", "cofio connect")
    for name, advice in {
        "Memories": "watch a folder",
        "Conflicts": "browse what is remembered",
        "Graph": "Add a memory",
        "Timeline": "cofio import",
        "Try a question": "Type a question",
        "Recent recalls": "cofio connect",
        "Profile": "Set a detail",
        "Goals": "add a memory",
        "Decisions": "add a memory",
        "Folders": "Type a path above",
        "Upkeep": "Preview one of the two",
        "Dataset": "Lower the two numbers",
    }.items():
        tab.open(name)
        tab.shows(advice)


def test_it_searches_and_filters_without_counting_a_recall(tab, memory):
    memory.add_many(
        [
            {"text": PORT, "scopes": ["shop.db"], "occurred_at": "2024-03-05"},
            {"text": KEY, "pinned": True},
            {"text": TEA, "kind": "preference"},
        ]
    )
    memory.archive(memory.add("The old office was on Mill Lane"))
    tab.open("Memories")
    tab.lists(TEA, KEY, PORT)
    tab.search("which port does staging use?")
    tab.lists(PORT)
    tab.search("who won the World Cup?")
    tab.shows("Nothing relevant")
    tab.follow("see the weak matches")
    expect(tab.main.locator("[data-row]")).to_have_count(3)

    field = tab.main.locator(".asking").get_by_label
    tab.open("Memories")
    field("Kind").select_option("preference")
    tab.lists(TEA)
    tab.follow(TEA)
    tab.follow("Memories")
    tab.lists(TEA)
    field("Status").select_option("archived")
    tab.shows("No memory passes")
    field("Kind").select_option("")
    tab.lists("The old office was on Mill Lane")
    tab.open("Memories")
    field("Pinned").check()
    tab.lists(KEY)
    field("Pinned").uncheck()
    field("To", exact=True).fill("2024-03-05")
    tab.lists(PORT)
    tab.main.get_by_text("More filters").click()
    field("Scope").fill("shop..")
    tab.shows("scope:")
    field("Scope").fill("shop.*")
    tab.lists(PORT)
    tab.page.reload()
    expect(field("Scope")).to_have_value("shop.*")
    assert [each.recall_count for each in memory.list()] == [0, 0, 0]


def test_a_long_list_has_pages(tab, memory):
    memory.add_many({"text": f"Lap {n}", "kind": "episode"} for n in range(52))
    tab.open("Memories")
    tab.follow("Next")
    tab.lists("Lap 1", "Lap 0")


def test_a_page_tells_where_a_memory_came_from_and_why_it_ranks(tab, memory):
    said = "The staging database listens on port 5434."
    memory.add(PORT)
    (learned,) = memory.record_turn(said, "Noted.", session_id="monday")
    memory.update(learned, text="The staging database listens on port 5435")
    memory.add_many([{"text": KEY}])
    tab.open("Memories")
    tab.main.locator(".asking").get_by_label("Kind").select_option("fact")
    tab.search("which port does staging use?")
    tab.lists("The staging database listens on port 5435")
    tab.follow("5435")
    tab.shows("monday", f"Learned from“{said}”", within=tab.section("Where it came from"))
    tab.shows("Version 2", "Changed: text", "5434", within=tab.section("History"))
    tab.shows("Replaces", PORT, within=tab.section("Links"))
    (hit,) = memory.search("which port does staging use?", k=50, kinds=["fact"])
    rank = tab.section("Why it ranks")
    tab.shows(
        f"Number 1, with a score of {hit.score:.2f}", f"{hit.signals['words']:+.2f}", within=rank
    )
    tab.search("where is the spare key?")
    tab.shows("Number 2", "an agent would not get it", within=rank)


def test_a_memory_is_added_edited_marked_and_forgotten(tab, memory):
    tab.press("New memory")
    tab.dialog.get_by_label("Text").fill("The wifi password is hunter2-blue")
    tab.does("Save", "A secret in it was redacted", within=tab.dialog)
    (saved,) = memory.list()

    tab.press("Edit")
    tab.dialog.get_by_label("Text").fill(f"{KEY}\nsince May")
    tab.dialog.get_by_label("Scopes").fill("house, not/valid")
    tab.press("Save", tab.dialog)
    tab.shows("scopes", within=tab.dialog.get_by_role("alert"))
    tab.dialog.get_by_label("Scopes").fill("house, keys")
    tab.does("Save", "Saved.", within=tab.dialog)
    tab.shows("since May")
    assert (memory.get(saved).text, memory.get(saved).scopes) == (
        f"{KEY}\nsince May",
        ["house", "keys"],
    )

    for button, notice, field, value in (
        ("Pin", "Pinned", "pinned", True),
        ("Unpin", "Unpinned", "pinned", False),
        ("Verify", "Marked as true", "verified", True),
        ("Archive", "Archived", "status", "archived"),
        ("Restore", "Restored", "status", "active"),
    ):
        tab.does(button, notice)
        assert getattr(memory.get(saved), field) == value

    # The page that follows an action comes late, when something has been typed.
    held = []
    tab.page.route(tab.page.url, lambda route: held.append(route))
    with tab.page.expect_request(tab.page.url):
        tab.press("Pin")
    tab.press("Edit")
    tab.dialog.get_by_label("Text").fill("What I typed")
    tab.page.unroute_all(behavior="ignoreErrors")
    expect(tab.notice).to_contain_text("Pinned")
    expect(tab.dialog.get_by_label("Text")).to_have_value("What I typed")
    tab.press("Cancel", tab.dialog)
    # A second click would land on the button that has taken the first one's place.
    tab.main.get_by_role("button", name="Unpin").click(click_count=2, delay=400)
    expect(tab.notice).to_have_text("Unpinned.")
    assert not memory.get(saved).pinned

    tab.press("Forget")
    tab.press("Cancel", tab.dialog)
    assert memory.get(saved)
    tab.press("Forget")
    tab.does("Forget for good", "Erased 1 memory", within=tab.dialog)
    with pytest.raises(cofio.NotFound):
        memory.get(saved)


def test_forgetting_can_take_the_message_along(tab, memory):
    memory.record_turn(f"{PORT}.", None, session_id="monday")
    tab.open_memory("5433")
    tab.press("Forget")
    tab.dialog.get_by_label("Also erase").check()
    tab.does("Forget for good", "Erased 2 memories", within=tab.dialog)
    assert not memory.search("5433", min_relevance=0)


def test_a_long_message_is_shown_from_its_start_and_is_not_cut_by_an_edit(tab, memory):
    (message,) = memory.record_turn("<b>A line</b>\n" * 2000 + "The end", None).messages
    tab.open("Timeline")
    tab.follow("A line")
    expect(tab.main).not_to_contain_text("The end")
    tab.press("Edit")
    tab.dialog.get_by_label("Scopes").fill("logs")
    tab.page.keyboard.press("Control+Enter")
    expect(tab.notice).to_have_text("Saved.")
    assert memory.get(message).scopes == ["logs"]
    tab.follow("Read all")
    assert tab.page.locator("pre").text_content() == message.text


def test_an_edit_does_not_overwrite_a_change_that_it_has_not_seen(tab, memory):
    saved = memory.add(PORT)
    tab.open_memory(PORT)
    tab.press("Edit")
    tab.dialog.get_by_label("Text").fill("What I typed")
    memory.update(saved, text="What an agent wrote")
    tab.shows("What an agent wrote", within=tab.section("History"))
    fetched = []
    tab.page.on("request", lambda request: fetched.append(request.url))

    def is_quiet_for_two_beats():
        fetched.clear()
        for _ in range(2):
            tab.page.wait_for_event("requestfinished", lambda sent: sent.url.endswith("/pulse"))
        return tab.page.url not in fetched

    # The part that waits for the dialog is not fetched on every beat.
    wait_for(is_quiet_for_two_beats)
    tab.press("Save", tab.dialog)
    tab.shows("changed while you were editing", within=tab.dialog.get_by_role("alert"))
    expect(tab.dialog.get_by_label("Text")).to_have_value("What I typed")
    tab.press("Cancel", tab.dialog)
    tab.shows("What an agent wrote", within=tab.main.get_by_role("article"))


def test_conflicts_are_settled_side_by_side(tab, memory):
    def conflict(older, newer):
        pair = memory.add(older, kind="episode"), memory.add(newer, kind="episode")
        memory.graph.link(*pair, "contradicts")
        return pair

    lunch = conflict("Lunch was in the canteen", "Lunch was in the park")
    tab.open("Conflicts")
    older, newer, _ = tab.main.locator(".pair form").all()
    assert older.bounding_box()["y"] == newer.bounding_box()["y"]
    expect(tab.main.locator("mark")).to_have_text(["canteen", "park"])
    tab.does("Keep this one", "replaces the other", within=newer)
    assert [memory.get(each).status for each in lunch] == ["superseded", "active"]
    tab.shows("No conflicts")

    talk = conflict("The talk was on Monday", "The talk was on Friday")
    tab.does("Both are true", "Both are kept")
    assert [memory.get(each).status for each in talk] == ["active", "active"]


def test_a_choice_settles_only_the_pair_that_it_stands_by(tab, memory):
    days = "Monday", "Friday", "Sunday", "Saturday"
    places = None, None, None, "shop"
    talks = [
        memory.for_project(project).add(f"The talk was on {day}", kind="episode")
        for day, project in zip(days, places, strict=True)
    ]
    for other in talks[1:]:
        memory.graph.link(talks[0], other, "contradicts")

    def statuses():
        return " ".join(memory.get(each).status for each in talks)

    tab.open("Conflicts")
    tab.does("Both are true", "Both are kept", within=tab.main.locator(".pair", has_text="Friday"))
    assert statuses() == "conflicted active conflicted conflicted"
    monday = tab.main.locator(".pair", has_text="Sunday").locator("form").first
    tab.does("Keep this one", "replaces the other", within=monday)
    # What holds everywhere is not flagged by what one project says.
    assert statuses() == "active active superseded conflicted"
    shop = tab.main.locator(".pair form", has_text="Saturday")
    tab.shows("archives it everywhere", within=shop)
    tab.does("Keep this one", "is archived", within=shop)
    assert statuses() == "archived active superseded active"


def test_it_follows_changes_and_keeps_the_focus(tab, memory):
    port = memory.add(PORT)
    tab.open("Memories")
    tab.page.keyboard.press("j")
    # As when a laptop wakes, or changes networks.
    with tab.page.expect_event("requestfailed"):
        tab.page.route("**/pulse", lambda route: route.abort(), times=1)
    memory.add(KEY)
    tab.lists(KEY, PORT)
    expect(tab.main.get_by_role("link", name=PORT)).to_be_focused()
    tab.follow(PORT)
    memory.forget(port)
    tab.shows("There is no such memory")
    assert "5433" not in tab.page.content()


def test_it_works_by_keyboard(tab, memory):
    memory.add_many([{"text": PORT}, {"text": KEY}])
    keys = tab.page.keyboard
    keys.press("Tab")
    expect(tab.page.get_by_role("link", name="Skip to the page")).to_be_focused()
    with tab.page.expect_navigation():
        keys.press("/")
    expect(tab.page.get_by_role("searchbox")).to_be_focused()
    keys.type("spare key")
    tab.lists(KEY)
    keys.press("ArrowDown")
    with tab.page.expect_navigation():
        keys.press("Enter")
    for key in "Tab", "Enter", "Tab", "Tab", "Enter":
        keys.press(key)
    expect(tab.dialog.get_by_label("Text")).to_be_focused()
    keys.type("Since May: ")
    keys.press("Control+Enter")
    expect(tab.notice).to_have_text("Saved.")
    expect(tab.main.get_by_role("button", name="Edit")).to_be_focused()
    assert next(memory.list()).text == f"Since May: {KEY}"


def test_it_switches_user_and_project_and_opens_as_it_was_left(browser, tab, memory, user):
    other = memory.for_user(f"{user}-other")
    memory.add(TEA)
    other.for_project("shop").add(PORT)
    other.for_project("house").add(KEY)
    tab.follow(user, tab.side)
    tab.search(user)
    tab.lists(user, f"{user}-other", "All projects")
    tab.follow(f"{user}-other")
    tab.lists(KEY, PORT)
    tab.follow(user, tab.side)
    tab.follow("shop")
    tab.lists(PORT)

    light = tab.page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    tab.press("Dark", tab.side)
    expect(tab.page.locator("body")).not_to_have_css("background-color", light)
    with Console() as later, Tab(browser) as again:
        again.page.goto(later.link())
        again.lists(PORT)
        expect(again.page.locator("body")).not_to_have_css("background-color", light)
        again.press("System", again.side)
        expect(again.page.locator("body")).to_have_css("background-color", light)
        again.page.emulate_media(color_scheme="dark")
        expect(again.page.locator("body")).not_to_have_css("background-color", light)


def test_a_daemon_elsewhere_that_does_not_answer_is_named_and_not_offered_a_start(tab, monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        monkeypatch.setenv("COFIO_TOKEN", "sk-cofio-none")
        monkeypatch.setenv("COFIO_ADDRESS", address := f"127.0.0.1:{unused.getsockname()[1]}")
        tab.page.reload()
        tab.shows(f"no Cofio daemon answers at {address}")
        expect(tab.main.get_by_role("button")).to_have_count(0)


@pytest.mark.long
def test_it_outlives_the_daemon_and_can_start_pause_and_schedule_it(
    browser, own_daemon, monkeypatch
):
    monkeypatch.setenv("COFIO_HOME", str(own_daemon.home))
    with Console() as console, Tab(browser) as tab:
        tab.page.goto(console.link("memories"))
        tab.does("Start Cofio", "Cofio is running")
        with own_daemon.connect() as memory:
            try:
                memory.add(PORT)
                tab.lists(PORT)
                tab.does("Pause", "Paused", within=tab.side)
                assert memory.admin.status().switches.paused
                tab.does("Resume", "Resumed", within=tab.side)
                tab.open("Upkeep")
                tab.main.get_by_role("switch").last.click()
                expect(tab.main.get_by_role("switch").last).to_be_checked()
                assert memory.admin.status().switches == cofio.Switches(
                    paused=False, scheduled_decay=False, scheduled_consolidation=True
                )
                tab.open("Memories")
            finally:
                memory.admin.shutdown()
        tab.shows("Cofio is not running")
        own_daemon.endpoint.wait_until_stopped()
        own_daemon.start()
        tab.lists(PORT)
        console.close()
        expect(tab.notice).to_have_text(re.compile("The console has stopped"))
