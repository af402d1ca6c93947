"""One use of all that a client offers. It is played through each SDK, for a user of its own."""

from datetime import UTC, datetime

from cofio import Focus, Link, Message
from tests.typescript.twins import Ask, Options
from tests.upkeep.samples import DEPLOYS, WORDINGS

MARCH = datetime(2026, 3, 1, 9, 30, 15, 250_000, UTC)
#: Keys that must arrive and return as they are.
OWN = {"snake_case": 1, "camelCase": [1.5, None, {"__proto__": {"é": "😀"}}], "constructor": True}


def play(memory, disabled, folder):
    for part in (core, slots, knowledge, experience, plans, graph, talk, tuning, upkeep, admin):
        part(memory.for_project(part.__name__))
    files(memory.for_project("files"), folder)
    without_a_daemon(disabled, folder)
    memory.for_project("core").forget_all()
    memory.stats()


def core(memory):
    port = memory.add(
        "The staging database listens on port 5433",
        scopes=["shop.db"],
        occurred_at=MARCH,
        metadata=OWN,
        evidence=["a_log", 2],
        actor_type="human",
        evidence_type="implicit_inference",
        source_agent="planner",
    )
    memory.add("The wifi password is hunter2-blue", links=[Link(port, "mentions")])
    editor = memory.add_many(
        [
            Options(text="My editor is Vim", key="editor", occurred_at="2026-01-10"),
            Options(text="My editor is Zed", key="editor", occurred_at="2026-05-01"),
        ]
    )[1]
    memory.history(editor)
    memory.search("editor", k=1, as_of="2026-04-01")
    memory.search("where is the staging DB?", scope="shop.*", metadata={"snake_case": 1})
    memory.search("who won the World Cup?", ranking="rrf", min_relevance=0.9)
    memory.update(port, text="The staging database listens on port 6543", evidence=None)
    memory.update(port, importance=0.9, expected_version=1).is_refused("VERSION_MISMATCH")
    for change in ("pin", "unpin", "verify", "archive", "restore", "invalidate", "restore"):
        getattr(memory, change)(port)
    memory.feedback(port, "helpful")
    rival = memory.add("Staging has moved", links=[Link(port, "contradicts")])
    memory.resolve_conflict(keep=port)
    memory.get(rival)
    block = memory.recall("the staging database", run_id="r1", session_id="s1", budget_tokens=300)
    block.counts()
    block.memories[0].text.show()
    memory.recall("the staging database", session_id="s1", only_new=True)
    memory.recalls(run_id="r1")
    memory.stream([Focus("connect to the staging database", "~/db.py")], k=1)
    memory.list(statuses=["active", "superseded"], since=MARCH)
    memory.hot()
    memory.export()
    memory.forget(rival)
    memory.get(rival).is_refused("MEMORY_NOT_FOUND")
    memory.add("Lunch is at noon", importance=7).is_refused("INVALID_FIELD")
    memory.list(as_of="whenever").is_refused("INVALID_FIELD")
    memory.events(after_revision=2**40, follow=False).is_refused("REVISION_UNAVAILABLE")


def slots(memory):
    memory.profile.set("home_town", "Porto", occurred_at=MARCH)
    memory.profile.set("home_town", "Braga")
    memory.profile.set("settings", OWN)
    memory.profile.get()
    memory.profile.history("home_town")
    memory.profile.remove("settings")
    working = memory.working("s", capacity=2, ttl_seconds=600)
    for slot, value in (("first", 1), ("ticket_id", "SHOP-12"), ("__proto__", OWN)):
        working.set(slot, value)
    working.snapshot()
    working.get("__proto__")
    working.get("toString", default="none")
    working.remove("__proto__")
    working.promote("ticket_id")
    working.set("task", "Mend the invoice export")
    working.set("draft", "x", lasting=False)
    memory.end_session("s")
    memory.end_session("s")


def knowledge(memory):
    memory.facts.verify(memory.facts.add("I like my tea strong", preference=True, key="tea"))
    memory.facts.search("tea")
    memory.facts.search("tea", ranking="rrf", peek=True)
    memory.concepts.define_subject("work", "The job", 1)
    memory.concepts.define("shoe_size", "The size of their shoes", subject="work")
    memory.concepts.save("line_length", 100, description="The longest line", subject="work")
    memory.concepts.save("spoken", ["Welsh", "Thai"], description="Languages")
    memory.concepts.load("spoken")
    memory.concepts.list(subject="work")[0].values.show()
    memory.concepts.find("how long may a line be?", k=1)
    memory.semantic.add("Tides follow the moon", topic="sea")
    memory.semantic.ingest("# Whales\n\nWhales sing to each other.", source="whales.md")
    memory.semantic.search("the moon and tides", topic="sea", ranking="rrf", peek=True)
    memory.semantic.search("singing whales", k=1)[0].memory.source.as_text()
    memory.semantic.forget_source("whales.md")


def experience(memory):
    memory.episodes.record("Sailed to Sark", when=MARCH, who=["Bo"], outcome="success")
    memory.episodes.record("Lost the anchor", where="Herm", emotion="cross")
    memory.episodes.timeline(outcome="success")
    memory.episodes.recent()
    memory.episodes.recent(outcome="failure")
    release = memory.procedures.add("release", steps=["tag", "push"], when_to_use="shipping")
    memory.procedures.record_outcome(release, success=True)
    memory.procedures.find("shipping a release", k=1)
    memory.procedures.add_rule("Answer in British English")
    memory.skills.add("greet", description="Greets a guest", body="Hello {first_name}")
    memory.skills.render_prompt("greet", {"first_name": "Bo"})
    memory.skills.record_use("greet", success=False, latency_ms=12.5)
    memory.skills.find("greet a guest")
    memory.strategies.reflect("debugging", "bisect the history", "success", lesson="Start early")
    memory.strategies.reflect("debugging", "guess", "failure")
    memory.strategies.recommend("debugging")
    memory.strategies.avoid("debugging")


def plans(memory):
    launch = memory.goals.add("Launch the shop", priority="high", due="2099-01-01")
    part = memory.goals.add("Write the checkout", parent=launch, criteria=["cards work"])
    memory.goals.update(launch, progress=0.5, note="half way", clear_due=True)
    memory.goals.complete(part, note="shipped")
    memory.goals.list(states=["done"])
    memory.goals.tree()
    memory.decisions.record("queue", chosen="Redis", options=["Redis", "NATS"], occurred_at=MARCH)
    memory.decisions.supersede(
        "queue",
        chosen="NATS",
        rationale="It replays",
        options=["Kafka"],
        context="Lost orders",
        state="proposed",
        review_at="2099-01-01",
        importance=0.9,
    )
    memory.decisions.supersede("cache", chosen="none").is_refused("NAME_NOT_FOUND")
    memory.decisions.set_outcome("queue", "It held")
    memory.decisions.get("queue").details.chosen.show()
    memory.kv.prefix(budget_tokens=200).as_text()
    memory.kv.anthropic_system("the queue", base_system="Be brief.", ttl="1h", kinds=["decision"])
    memory.kv.openai_messages(base_system="Be brief.", breakpoint=True, budget_tokens=500)
    memory.kv.stats().prefix.show()
    memory.decisions.revert("queue")
    memory.decisions.chain("queue")


def graph(memory):
    memory.graph.register_vocabulary("vessel", parent="artifact", terms=["ship"])
    memory.graph.register_predicate("sails")
    memory.graph.add_entity("Ngozi", type="person", aliases=["Ngo"])
    old = memory.graph.add("Ngozi", "sails", "Kestrel", occurred_at=MARCH)
    new = memory.graph.add("Ngozi", "sails", "Petrel")
    memory.graph.about("ngo")
    memory.graph.about("nobody")
    memory.graph.entities(type="person")
    memory.graph.neighbors("Ngozi", depth=2)
    memory.graph.path("Ngozi", "Petrel")
    memory.graph.relations(predicate="sails", at="2026-04-01")
    rope, wind = memory.add("the rope is frayed"), memory.add("taxes are due in spring")
    memory.graph.link(rope, wind, type="caused")
    memory.graph.links(rope)
    memory.graph.related(rope, depth=1)
    memory.graph.explain(rope, wind)
    memory.graph.unlink(rope, wind)
    memory.graph.link(old, new)
    memory.graph.relink().compare_shape()


def talk(memory):
    chat = memory.conversation("monday", keep_last=1, summarize_after=1)
    said = chat.add_messages([Message("user", "I work at Acme.", None, MARCH, OWN)])
    chat.add_turn("Where did I leave the spare key?", "Under the blue flowerpot.")
    chat.as_messages(system="Be brief.")
    chat.context(max_tokens=200)
    chat.hand_off()
    memory.conversation("silent").hand_off()
    memory.learn(said)
    memory.learn(["I live in Lisbon.", Message("assistant", "I live in Oslo.")], apply=False)
    memory.record_turn("My name is Ana.", " ")
    memory.sessions()
    memory.forget_session("monday")


def tuning(memory):
    memory.parametric.register_model("mini", base_model="smol")
    fact = memory.add("The staging database listens on port 5433")
    memory.parametric.candidates(min_recalls=0, min_age_days=0).compare_shape()
    memory.update(fact, text="The staging database listens on port 6543")
    memory.parametric.mark_consolidated([fact], model="mini")
    memory.parametric.mark_consolidated(fact.memory.id, model="mini")
    memory.parametric.known("mini")
    memory.parametric.probe("mini", Ask("It listens on port 6543."))
    memory.parametric.models()
    memory.parametric.remove_model("mini")


def upkeep(memory):
    for day, text in enumerate(DEPLOYS, 1):
        memory.episodes.record(text, when=f"2026-03-0{day}")
    memory.add_many([Options(text=text) for text in WORDINGS])
    memory.consolidate("billing")
    memory.schemas.list()
    memory.undo(memory.decay(older_than_days=0, kinds=["episode"])).is_refused("INVALID_FIELD")
    applied = memory.cleanup(kinds=["episode"], apply=True)
    memory.operations()
    memory.undo(applied)


def admin(memory):
    memory.admin.status().encoder.show()
    memory.admin.settings()
    memory.admin.users().compare_shape()
    memory.admin.alias_source("twin-agent", shown_as="twin-agent")
    before = memory.admin.pause()
    memory.learn("I live in Lisbon.")
    memory.admin.resume()
    memory.admin.schedule(decay=True, consolidation=False)
    memory.admin.schedule(
        decay=before.scheduled_decay, consolidation=before.scheduled_consolidation
    )
    made = memory.admin.create_token(
        "twin", role="write", user_ids=["ana"], read_namespaces=["ops"], agent="coder"
    )
    made.token.user_ids.show()
    memory.admin.revoke_token("twin").read_namespaces.show()
    memory.admin.tokens().compare_shape()
    memory.admin.create_token("boss", role="admin", user_ids=["ana"]).is_refused("INVALID_FIELD")


def files(memory, folder):
    (folder / "notes").mkdir()
    (folder / "notes/house.md").write_text("# House\n\nThe spare key is under the flowerpot.\n")
    (folder / "facts.csv").write_text("text,date\nThe boiler is new,2026-03-01\nBad,never\n")
    memory.sources.project_of(folder / "notes")
    memory.sources.watch(folder / "notes", include_globs=["*.md"]).path.show()
    memory.sources.sync()
    memory.sources.files(memory.sources.list()[0])
    everywhere = memory.for_project(None).sources.watch(folder / "notes", index=False)
    everywhere.id.show()
    memory.sources.unwatch(everywhere)
    memory.sources.unwatch(folder / "notes")
    memory.import_file(folder / "facts.csv").problems[0].as_text()
    memory.export_file(folder / "all.jsonl")
    memory.export_file(f"{folder}/new/").is_refused("INVALID_FIELD")
    memory.admin.create_backup(f"{folder}/new/.").is_refused("INVALID_FIELD")
    memory.parametric.export_dataset(f"{folder}/new/").is_refused("INVALID_FIELD")
    memory.import_file(folder / "all.jsonl", format="cofio")
    memory.parametric.export_dataset(folder / "rows.jsonl", min_recalls=0, min_age_days=0)
    memory.parametric.export_dataset(folder / "rows.jsonl", format="prose").is_refused(
        "INVALID_FIELD"
    )


def without_a_daemon(disabled, folder):
    memory = disabled.for_user("ana")
    saved = memory.add("Not kept", kind="rule")
    memory.add_many([Options(text="a")])
    memory.conversation("s").add_messages([Message("user", "Hi", "Ana")])
    memory.update(saved, text="New")
    for read in ("search", "recall", "learn", "forget"):
        getattr(memory, read)("x")
    memory.stream(["x"])
    memory.get(saved).is_refused("MEMORY_NOT_FOUND")
    for read in (memory.list, memory.events, memory.stats, memory.decay, memory.profile.get):
        read()
    memory.graph.about("x")
    memory.kv.anthropic_system("x")
    memory.kv.anthropic_system("x", base_system="Be kind")
    memory.kv.openai_messages("x", base_system="Be kind")
    memory.conversation("s").as_messages(system="Be kind")
    memory.conversation("s").hand_off()
    memory.admin.status().is_refused("NO_DAEMON")
    # Not for the daemon that other tests share.
    memory.admin.compact()
    memory.admin.check_store()
    memory.admin.reembed()
    memory.admin.create_backup(folder / "nothing.backup")
    memory.admin.shutdown(restart=True)
