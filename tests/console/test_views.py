"""What agents get, the pictures, and the profile, goals and decisions."""

from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from tzlocal import get_localzone

from cofio_tray.console.drawing import Branch, draw
from cofio_tray.console.server import Console
from tests.console.browser import Tab

PORT = "The staging database listens on port 5433"
RULE = "Answer in British English"


def test_a_question_shows_the_block_and_what_was_left_out(tab, memory):
    memory.add_many([{"text": RULE, "kind": "rule"}, {"text": PORT}])
    tab.open("Try a question")
    tab.shows("The brief for a new session", RULE)
    tab.search("which port does staging use?")
    tab.shows("all that is relevant fits", PORT)
    shown = tab.main.locator("#block").text_content()
    tab.main.get_by_label("Budget").fill("50")
    tab.lists(PORT, within=tab.section("Left out"))
    assert not memory.recalls() and not any(each.recall_count for each in memory.list())
    assert (
        shown
        == memory.for_user(next(memory.list()).user_id, timezone=get_localzone())
        .recall("which port does staging use?")
        .text
    )


def test_every_page_opens_with_a_members_token(browser, team, user, tmp_path, monkeypatch):
    team.connect(user_id=user).add(PORT)
    variables = team.variables(team.token("write", user_ids=[user])) | {"COFIO_HOME": str(tmp_path)}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with Console() as console, Tab(browser) as tab:
        tab.page.goto(console.link())
        pages = tab.page.locator("nav a").evaluate_all("links => links.map(link => link.href)")
        assert len(pages) > 5
        for page in pages:
            assert tab.page.goto(page).ok, page
        tab.open("Memories")
        tab.lists(PORT)


def test_recent_recalls_are_shown_as_they_were(tab, memory):
    port, rule = memory.add_many([{"text": PORT}, {"text": RULE, "kind": "rule"}])
    tab.open("Recent recalls")
    memory.recall("which port does staging use?", run_id="deploy")
    given = tab.main.locator("#recalled")
    tab.lists(PORT, within=given)
    given.get_by_text("1 memory given with every question").click()
    memory.recall(run_id="standup")
    tab.lists(RULE, within=given)
    memory.update(port, text="The staging database listens on port 6000")
    memory.forget(rule)
    tab.follow("deploy")
    tab.lists(PORT, within=given)
    tab.shows("has changed since", "has been forgotten", within=given)
    tab.follow("Only this run")
    expect(tab.main).not_to_contain_text("standup")


def test_the_graph_is_drawn_around_an_entity(tab, memory):
    memory.graph.add_entity("Priya", type="person", aliases=["Pri"])
    memory.graph.add("Priya", "works_at", "Acme")
    memory.graph.add("Tomasz", "reports_to", "Priya")
    memory.graph.add("Acme", "based_in", "Leeds")
    memory.add_many([{"text": "Had lunch with Priya"}])
    tab.open("Graph")
    tab.search("priya")
    expect(tab.main.locator(".chips a").first).to_have_text("Priya")
    tab.follow("Priya")
    picture = tab.main.locator(".picture")
    drawn = sorted(picture.locator("foreignObject").all_text_contents(), key=str.strip)
    assert [each.strip() for each in drawn] == [
        "Priya",
        "based inLeeds",
        "factHad lunch with Priya",
        "reports to PriyaTomasz",
        "works atAcme",
    ]
    tab.follow("Leeds", picture)
    expect(tab.main.get_by_role("heading", level=1)).to_have_text("Leeds")


@given(st.lists(st.integers(-1, 2), min_size=1, max_size=12))
@settings(derandomize=True, deadline=None)
def test_no_box_of_a_picture_touches_another_or_the_edge(twigs):
    def branch(count):
        return Branch("", "", "", is_memory=count < 0, twigs=[branch(0) for _ in range(count)])

    width, height, boxes = draw("", list(map(branch, twigs)))
    assert len(boxes) == 1 + len(twigs) + sum(count for count in twigs if count > 0)
    for at, one in enumerate(boxes):
        assert 0 < one.x < width - one.width and 0 < one.y < height - one.height
        for other in boxes[:at]:
            beside = one.x > other.x + other.width or other.x > one.x + one.width
            assert beside or abs(one.y - other.y) > one.height


def test_the_counts_and_the_timeline_lead_to_their_memories(tab, memory):
    memory.episodes.record("Planted the tomatoes", when="2024-04-20T12:00")
    memory.archive(memory.episodes.record("Dug the bed", when="2024-04-11T12:00"))
    memory.episodes.record("Picked the tomatoes", when="2024-08-15T12:00")
    memory.add("The shed may be damp", confidence=0.5, occurred_at="2023-06-10T12:00")
    expect(tab.section("By kind").get_by_role("link")).to_have_text(["episode 3", "fact 1"])
    expect(tab.section("By tier").get_by_role("link")).to_have_text(
        ["hot 0", "warm 3", "cold 1", "archive 0"]
    )
    tab.follow("cold")
    tab.lists("The shed may be damp")

    tab.open("Timeline")
    tab.lists("Picked the tomatoes")
    tab.follow("2 memories in Apr 2024")
    tab.lists("Planted the tomatoes", "Dug the bed")
    tab.follow("2023")
    tab.lists("The shed may be damp")


def test_the_profile_goals_and_decisions(tab, memory):
    memory.add(RULE, kind="rule")
    launch = memory.goals.add("Launch the shop", due="2020-01-01")
    memory.goals.update(memory.goals.add("Write the checkout", parent=launch), progress=0.4)
    memory.decisions.record("Queue", chosen="Redis", occurred_at="2024-01-01")
    memory.decisions.supersede("Queue", chosen="Postgres", rationale="one server fewer")
    memory.add("We deploy on Fridays", kind="decision")
    memory.add("Learn Welsh", kind="goal")

    tab.open("Profile")
    tab.press("Set a detail")
    tab.dialog.get_by_label("Detail").fill("location")
    tab.dialog.get_by_label("Value").fill("Ghent")
    tab.does("Save", "Saved", within=tab.dialog)
    tab.lists("Ghent", RULE)
    assert memory.profile.get() == {"location": "Ghent"}

    tab.open("Goals")
    tab.shows("overdue", "40%", "Learn Welsh")
    tab.does("Mark done", "no longer get it", within=tab.main.locator(".row", has_text="checkout"))
    assert [goal.text for goal in memory.goals.list(states=["done"])] == ["Write the checkout"]
    tab.does("Reopen", "Reopened")
    memory.goals.complete(memory.goals.add("Sell the van"))
    tab.lists("Sell the van", within=tab.section("Closed"))

    tab.open("Decisions")
    tab.lists("We deploy on Fridays", "Queue")
    tab.shows("Postgres", "one server fewer", "Before: Redis")
