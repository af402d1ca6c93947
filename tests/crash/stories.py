"""Every kind of write, in short stories. Each step changes what `view` shows.

A story yields its calls unsent, and is sent each one's answer.
"""

import io
import json
import re
from functools import partial as step

import cofio

NOTE = "# Boiler\n\nThe valve sticks in winter.\n"


def _once(reason, call, *arguments, request_id, **options):
    """For a call whose retry is refused, since its answer cannot be given twice."""
    try:
        call(*arguments, request_id=request_id, **options)
    except cofio.CofioError as error:
        if error.reason != reason:
            raise


def life(c, folder):
    saved = yield step(c.add, "The staging database listens on port 5433")
    yield step(c.pin, saved)
    yield step(c.update, saved, metadata={"checked": "twice"})
    yield step(c.feedback, saved, "unhelpful")
    yield step(c.verify, saved)
    yield step(c.archive, saved)
    yield step(c.restore, saved)
    yield step(c.add, "The staging database listens on port 5434")
    yield step(c.forget, saved)
    yield step(c.forget_all)


def conflict(c, folder):
    one, other = yield step(c.add_many, [{"text": "Tea is at four"}, {"text": "We bake no cake"}])
    yield step(c.graph.link, one, other, "supports")
    yield step(c.graph.unlink, one, other, "supports")
    yield step(c.graph.link, one, other, "contradicts")
    yield step(c.resolve_conflict, keep=one)


def chat(c, folder):
    asked = cofio.Message("user", "Please move the billing job from cron to the queue")
    told = cofio.Message("assistant", "I moved the billing job. Its retries are still to do.")
    yield step(c.conversation("monday").add_messages, [asked, told])
    yield step(c.record_turn, "I live in Ghent.", "Noted.", session_id="monday")
    yield step(c.learn, "I prefer window seats.")
    yield step(c.conversation("monday").hand_off)
    yield step(c.forget_session, "monday")


def task(c, folder):
    slots = c.working("monday")
    yield step(slots.set, "ticket", "shop-12")
    yield step(slots.set, "cursor", 40)
    yield step(slots.set, "branch", "main")
    yield step(slots.remove, "cursor")
    yield step(slots.promote, "ticket")
    yield step(c.end_session, "monday")


def person(c, folder):
    yield step(c.profile.set, "location", "Ghent")
    yield step(c.profile.set, "location", "Porto")
    yield step(c.concepts.define_subject, "work", "Business trips", 1)
    yield step(c.concepts.define, "cabin", "The class to book")
    yield step(c.concepts.save, "cabin", "business", subject="work")
    yield step(c.profile.remove, "location")


def knowledge(c, folder):
    yield step(c.semantic.add, "Water boils at 100 C", topic="physics")
    yield step(c.semantic.ingest, NOTE, source="handbook.md")
    yield step(c.semantic.forget_source, "handbook.md")
    table = b"text\nThe attic leaks\nOur bins go out on the eve of market day\n"
    yield lambda request_id: c.import_file(io.BytesIO(table), format="csv")


def know_how(c, folder):
    yield step(c.procedures.add, "Roll back", steps=["Revert"], when_to_use="The site is down")
    yield step(c.procedures.record_outcome, "Roll back", success=True)
    skill = yield step(c.skills.add, "Translate", description="Into Greek", body="Say {text}.")
    yield step(c.skills.record_use, skill, success=True)
    yield step(c.strategies.reflect, "migration", "Small batches", "success")


def plans(c, folder):
    goal = yield step(c.goals.add, "Ship the manual")
    yield step(c.goals.update, goal, progress=0.4)
    yield step(c.decisions.record, "Job queue", chosen="redis")
    yield step(c.decisions.supersede, "Job queue", chosen="sqs")
    yield step(c.decisions.set_outcome, "Job queue", "No job was lost")


def graph(c, folder):
    yield step(c.graph.register_vocabulary, "project", parent="artifact", terms=["Atlas"])
    yield step(c.graph.register_predicate, "reports_to")
    marit = yield step(c.graph.add_entity, "Marit", type="person")
    yield step(c.graph.add, "Marit", "reports_to", "Quill", occurred_at="2020-01-01")
    yield step(c.graph.add, "Marit", "reports_to", "Zorvex", occurred_at="2024-01-01")
    yield step(c.forget, marit)


def upkeep(c, folder):
    for day, what in enumerate(("Planted", "Watered", "Picked"), 1):
        yield step(c.episodes.record, f"{what} tomatoes in the garden", when=f"2020-05-0{day}")
    done = yield step(c.consolidate, apply=True)
    yield step(c.undo, done)
    yield step(c.add, "The old gate creaks", occurred_at="2020-01-01")
    yield step(c.decay, older_than_days=0, kinds=["fact"], apply=True)
    yield step(c.cleanup, kinds=["episode"], erase=True, apply=True)


def tuning(c, folder):
    saved = yield step(c.add, "The staging database listens on port 5433")
    yield step(c.parametric.register_model, "smol", base_model="base", model_type="lora")
    yield step(c.parametric.mark_consolidated, [saved.memory], model="smol")
    yield step(_once, "REQUEST_ID_REUSED", c.parametric.probe, "smol", lambda question: "No idea.")
    yield step(c.parametric.remove_model, "smol")


def watching(c, folder):
    yield step(c.sources.watch, folder)
    yield step(c.sources.unwatch, folder)


def administering(c, folder):
    yield step(c.add, "The review is done", source_agent="reveiw")
    yield step(c.admin.alias_source, "reveiw", shown_as="review")
    yield step(_once, "SECRET_ALREADY_SHOWN", c.admin.create_token, "laptop", role="admin")
    yield step(c.admin.schedule, decay=True)
    yield step(c.admin.revoke_token, "laptop")
    yield step(c.admin.schedule, decay=False)
    yield step(c.admin.alias_source, "reveiw", shown_as="reveiw")


#: They touch nothing but their user, and may be left at any step.
PRIVATE = life, conflict, chat, task, person, knowledge, know_how, plans, graph, upkeep, tuning
#: They are told to their end, and by one client at a time.
SHARED = watching, administering

_VARYING = re.compile(r"\d{4}-\d\d-\d\d(T[\d:.]+(Z|\+00:00)?)?|[0-9a-f]{8}[0-9a-f-]{8,}")


def view(client, story):
    """All that the user has, less the ids and times that differ from one telling to the next."""
    if story is watching:
        client.sources.sync()
    client.export_file(file := io.BytesIO())
    lines = [json.loads(line) for line in file.getvalue().splitlines()]
    shown = [
        _steady(line) for line in lines if line["record"] != "header" and "used_at" not in line
    ]
    shown += [f"{done.name} {done.undone}" for done in client.operations()]
    shown += [str(folder.path) for folder in client.sources.list()]
    if story is administering:
        shown += [token.name for token in client.admin.tokens() if not token.revoked_at]
        shown += [str(memory.source_agent) for memory in client.list()]
        shown.append(str(client.admin.status().switches.scheduled_decay))
    return sorted(shown)


def _steady(line):
    line = {name: value for name, value in line.items() if name not in ("sequence", "restated")}
    line["history"] = list(map(_steady, line.get("history", ())))
    return _VARYING.sub("?", json.dumps(line, sort_keys=True))
