"""What the committed stores hold: some of everything."""

from datetime import UTC, datetime, timedelta

from cofio import Link, Message
from tests.upkeep.samples import GARDEN, OUTDOORS

WRITTEN_AT = datetime(2026, 9, 1, 9, tzinfo=UTC)
#: The kinds that have no operations of their own.
PLAIN = {
    "lesson": "Never migrate a schema on a Friday",
    "pattern": "Flaky builds follow each upgrade of the compiler",
    "insight": "Most refunds come from one supplier",
    "rejection": "A mobile app was turned down as too costly",
    "correction": "The invoice prefix is INV, not IN",
    "drift": "Reviews have been skipped since summer",
    "reflection": "The first quarter was spent too much on tooling",
    "seed": "Water boils at a lower temperature on a mountain",
}


def furnish(daemon, notes):
    """Returns the secret of a token."""
    with daemon.connect(user_id="ana") as ana:
        for part in (statuses, fields, slots, knowledge, experience, plans, graph, talk, upkeep):
            part(ana)
        folder(ana, notes)
        bo = ana.for_user("bo")
        bo.add("The puppy barks at the postman")
        bo.add("My bicycle is green", key="bicycle")
        bo.add("The locker is number 41", key="locker")
        bo.add("The pager rota changes on Mondays", namespace="ops")
        ana.admin.alias_source("planner", shown_as="architect")
        ana.admin.schedule(decay=True)
        ana.admin.revoke_token(ana.admin.create_token("lost", role="admin").token.name)
        bounds = {"user_ids": ["bo"], "read_namespaces": ["ops"], "agent": "coder"}
        return ana.admin.create_token("laptop", role="write", **bounds).secret


def write_last(daemon):
    """For the journal: a new memory, a new version, and an erasure."""
    with daemon.connect(user_id="bo") as bo:
        bo.add("Taxes are due in April")
        bo.add("My bicycle is red", key="bicycle")
        bo.forget(next(bo.list(key="locker")))


def statuses(memory):
    memory.add("My editor is Vim", key="editor", occurred_at="2026-01-10")
    memory.add("My editor is Zed", key="editor", occurred_at="2026-05-01")
    memory.archive(memory.add("The office has a fax machine"))
    memory.invalidate(memory.add("Penguins live in the Arctic"))
    memory.add("The lift is out of order", expires_at=WRITTEN_AT + timedelta(minutes=30))
    monday = memory.add("Stand-up comes first thing in the week")
    memory.add("There are no meetings before Tuesday", links=[Link(monday, "contradicts")])
    for kind, text in PLAIN.items():
        memory.add(text, kind=kind)


def fields(memory):
    shop = memory.for_project("shop")
    port = shop.add(
        "The staging database listens on port 5433",
        importance=0.9,
        confidence=0.8,
        evidence_type="implicit_inference",
        scopes=["shop.db"],
        occurred_at="2026-03-01T09:30:15.250+01:00",
        session_id="monday",
        run_id="first",
        source_agent="planner",
        source_phase="design",
        captured_by="hook",
        actor_id="ana",
        actor_type="human",
        trigger_event={"type": "incident"},
        evidence=["a log", 2],
        alternatives_rejected=["5432"],
        decided_by="the team",
        metadata={"ticket": 7, "nested": [1.5, None, {"é": "😀"}]},
    )
    shop.update(port, text="The staging database listens on port 6543")
    shop.verify(shop.pin(port))
    shop.recall("the staging database", run_id="second", session_id="tuesday")
    memory.parametric.register_model("mini", base_model="smol", model_type="lora")
    shop.parametric.mark_consolidated([port.memory.id], model="mini")


def slots(memory):
    memory.profile.set("location", "Ghent", occurred_at="2025-01-01")
    memory.profile.set("location", "Porto")
    memory.profile.set("languages", ["Welsh", "Thai"])
    memory.working("tuesday").set("task", {"ticket": "SHOP-12"}, lasting=False)


def knowledge(memory):
    memory.facts.add("I like my tea strong", preference=True)
    memory.concepts.define_subject("work", "The job", 1)
    memory.concepts.define("shoe_size", "The size of their shoes", subject="work")
    memory.concepts.save("line_length", 100, description="The longest line", subject="work")
    memory.semantic.add("Tides follow the moon", topic="sea")
    memory.semantic.ingest("# Whales\n\nWhales sing to each other.", source="whales.md")


def experience(memory):
    how = {"where": "Sark", "who": ["Bo"], "outcome": "success", "emotion": "glad"}
    memory.episodes.record("Sailed to an island", when="2026-07-04", **how)
    how = {"when_to_use": "shipping", "preconditions": ["tests pass"], "tools": ["git"]}
    memory.procedures.add("release", steps=["tag", "push"], **how)
    memory.procedures.record_outcome("release", success=True)
    memory.procedures.add_rule("Answer in British English")
    memory.skills.add("greet", description="Greets a guest", body="Hello {name}", inputs=["name"])
    memory.skills.record_use("greet", success=False, latency_ms=12.5)
    memory.strategies.reflect("debugging", "bisect the history", "success", lesson="Start early")


def plans(memory):
    launch = memory.goals.add("Launch the shop", priority="high", due="2027-01-01", reason="Rent")
    part = memory.goals.add("Write the checkout", parent=launch, criteria=["cards work"])
    memory.goals.update(launch, progress=0.5, note="half way")
    memory.goals.complete(part, note="shipped")
    how = {"options": ["Redis", "NATS"], "context": "Orders get lost", "review_at": "2027-01-01"}
    memory.decisions.record("queue", chosen="Redis", occurred_at="2026-02-01", **how)
    memory.decisions.supersede("queue", chosen="NATS", rationale="It replays")
    memory.decisions.set_outcome("queue", "It held")


def graph(memory):
    memory.graph.register_vocabulary("vessel", parent="artifact", terms=["ship"])
    memory.graph.register_predicate("sails")
    memory.graph.add_entity("Ngozi", type="person", aliases=["Ngo"])
    memory.graph.add("Ngozi", "sails", "Kestrel", occurred_at="2026-03-01")
    memory.graph.add("Ngozi", "sails", "Petrel")
    memory.graph.link(memory.add("The rope is frayed"), memory.add("The mast fell"), "caused")


def talk(memory):
    chat = memory.conversation("monday", keep_last=1, summarize_after=1)
    memory.learn(chat.add_messages([Message("user", "I work at Acme.", "Ana")]))
    chat.add_turn("Please help me mend the invoice export.", "The date column is wrong.")
    chat.hand_off()


def upkeep(memory):
    for day, text in enumerate(GARDEN, 1):
        memory.episodes.record(text, when=f"2026-08-0{day}")
    memory.add_many({"text": text} for text in OUTDOORS)
    memory.consolidate(apply=True)
    memory.add("An old scrap", key="scrap")
    memory.cleanup(key="scrap", apply=True)


def folder(memory, notes):
    (note := notes / "boiler.md").write_text("# Boiler\n\nThe valve sticks.\n")
    memory.sources.watch(notes, scopes=["house"], include_globs=["*.md"])
    memory.sources.sync()
    memory.add("The plumber has read the note", files=[note])
    note.write_text("# Boiler\n\nThe valve was replaced in May.\n")
    memory.sources.sync()
