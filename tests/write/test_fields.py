"""What a new memory holds: the defaults, and what its writer sent."""

from dataclasses import FrozenInstanceError
from datetime import UTC, date, datetime, timedelta, timezone
from pathlib import Path
from types import MappingProxyType

import pytest

import cofio

FREE_FORM = ("trigger_event", "evidence", "alternatives_rejected", "decided_by")
VALUES = [0, 1.0, -(2**70), False, "", "7", [], {}, {"é\0": [1, None, {"n": 2.5}], "a": "😀"}]
PROVENANCE = {
    "key": "db.port",
    "session_id": "s 1",
    "run_id": "r/1",
    "source_agent": "code-review",
    "source_phase": "plan_2",
    "captured_by": "Zoë",
    "actor_id": "ana@example.com",
    "actor_type": "human",
}


def test_defaults(connect):
    before = datetime.now(UTC)
    saved = connect(user_id="fields defaults").add("The kettle is blue")
    fields = {name: value for name, value in vars(saved.memory).items() if value}
    assert (saved.outcome, saved.redactions) == ("created", [])
    for name in ("occurred_at", "created_at", "updated_at"):
        assert before <= fields.pop(name) <= datetime.now(UTC)
    assert len(fields.pop("id")) == 20
    assert fields == {
        "text": "The kettle is blue",
        "kind": "fact",
        "user_id": "fields defaults",
        "captured_by": "fields defaults",
        "importance": 0.5,
        "confidence": 0.88,
        "evidence_type": "explicit_statement",
        "status": "active",
        "tier": "hot",
        "visibility": "all",
        "version": 1,
    }
    with pytest.raises(FrozenInstanceError):
        saved.memory.text = "red"


def test_each_kind_has_its_importance_and_window(memory):
    importance = {
        0.9: "rule",
        0.8: "profile decision",
        0.75: "reflection",
        0.7: "goal preference lesson pattern insight",
        0.6: "procedure skill strategy rejection correction handoff",
        0.5: "working summary fact episode message semantic seed entity relation",
        0.4: "drift",
    }
    days = {"lesson": 365, "pattern": 365, "insight": 180, "rejection": 180}
    days |= {"correction": 90, "drift": 90, "working": 0.25}
    expected = {k: (n, days.get(k)) for n, kinds in importance.items() for k in kinds.split()}
    assert expected.keys() == set(cofio.Kind) - {"schema"}
    saved = memory.add_many({"text": "a", "kind": kind, "session_id": "s"} for kind in expected)
    assert expected == {
        m.kind: (m.importance, m.expires_at and (m.expires_at - m.occurred_at) / timedelta(days=1))
        for m in (each.memory for each in saved)
    }


@pytest.mark.parametrize(
    ("fields", "confidence", "tier"),
    [
        ({"evidence_type": "implicit_inference"}, 0.6, "cold"),
        ({"evidence_type": "behavioral_signal"}, 0.45, "cold"),
        ({"kind": "episodic"}, 0.75, "warm"),
        ({"kind": "procedure"}, 0.7, "warm"),
        ({"confidence": 0.85}, 0.85, "warm"),
        ({"confidence": 0.4}, 0.4, "cold"),
        ({"confidence": 0.39}, 0.39, "archive"),
        ({"confidence": 0, "importance": 0}, 0, "archive"),
    ],
)
def test_confidence_and_tier(memory, fields, confidence, tier):
    stored = memory.add("It rained", **fields).memory
    assert (stored.confidence, stored.tier) == (confidence, tier)
    assert list(memory.list()) == ([] if tier == "archive" else [stored])
    assert list(memory.list(tiers=[tier])) == [stored]


def test_every_field_comes_back_as_sent_also_after_a_restart(own_daemon):
    sent = [
        {"text": f" Ünïcode\0 ⟨{n}⟩\r\n", "metadata": {"v": value}}
        | dict.fromkeys(FREE_FORM, value)
        for n, value in enumerate(VALUES)
    ]
    sent.append(
        PROVENANCE
        | {"text": "All set", "scopes": ["b.c", "a"], "files": ["a b.md"], "importance": 0.123}
        | {"pinned": True, "verified": True, "occurred_at": datetime(1066, 10, 14, tzinfo=UTC)}
    )
    with own_daemon.start().connect() as client:
        stored = [saved.memory for saved in client.add_many(sent)]
    for fields, memory in zip(sent, stored, strict=True):
        # By repr, for 1, 1.0 and True are equal.
        got = {name: getattr(memory, name) for name in fields}
        assert repr(got | {"actor_type": None}) == repr(fields | {"actor_type": None})
    assert own_daemon.stop() == 0
    with own_daemon.start().connect() as client:
        assert [repr(vars(r.memory)) for r in client.export()] == [repr(vars(m)) for m in stored]


def test_arguments_take_the_types_that_they_name(memory):
    stored = memory.add(
        "Typed",
        kind=cofio.Kind.RULE,
        scopes="one.path",
        files=[Path("a/b.py")],
        metadata=MappingProxyType({"pair": (1, 2)}),
    ).memory
    assert (stored.kind, stored.scopes, stored.files) == ("rule", ["one.path"], ["a/b.py"])
    assert stored.metadata == {"pair": [1, 2]}


@pytest.mark.parametrize(("name", "value"), PROVENANCE.items())
def test_provenance_filters(memory, name, value):
    wanted = memory.add("The port is open", **{name: value}).memory
    memory.add("The port has a crane")
    assert list(memory.list(**{name: value})) == [wanted]
    assert [hit.memory.id for hit in memory.search("port", **{name: value})] == [wanted.id]


def test_metadata_filters_by_json_equality(memory):
    values = [1, True, "1", None, [1], {"a": 1}]
    memory.add_many({"text": repr(v), "metadata": {"v": v, "all": 0}} for v in values)
    memory.add("No metadata")
    for value in values:
        assert [m.text for m in memory.list(metadata={"v": value, "all": 0})] == [repr(value)]


@pytest.mark.parametrize(
    ("zone", "written", "utc"),
    [
        ("Asia/Tokyo", "2026-03-01T00:30", "2026-02-28T15:30"),
        ("Asia/Tokyo", "2026-03-01T00:30Z", "2026-03-01T00:30"),
        ("Asia/Tokyo", date(2026, 3, 1), "2026-02-28T15:00"),
        ("Asia/Tokyo", " 1 March 2026 ", "2026-02-28T15:00"),
        ("Asia/Tokyo", "Yesterday", "2030-06-09T15:00"),
        ("America/New_York", datetime.fromisoformat("2026-07-01T08:00"), "2026-07-01T12:00"),
        (timezone(timedelta(hours=-3, minutes=-30), "NST"), "2026-03-01", "2026-03-01T03:30"),
        (UTC, "2026-03-01 09:30:00.000001", "2026-03-01T09:30:00.000001"),
    ],
)
def test_times_are_read_in_the_clients_zone(connect, daemon, zone, written, utc):
    daemon.set_time(datetime(2030, 6, 10, 20, tzinfo=UTC))
    stored = connect(timezone=zone).add("It happened", occurred_at=written).memory
    assert stored.occurred_at == datetime.fromisoformat(utc + "Z")
    assert stored.created_at.year == 2030


def test_a_day_is_the_clients_day(connect):
    connect().add("Launch", occurred_at="2026-03-01T00:30+09:00")
    day = {"since": date(2026, 3, 1), "until": date(2026, 3, 1)}
    assert [m.text for m in connect(timezone="Asia/Tokyo").list(**day)] == ["Launch"]
    assert list(connect(timezone="UTC").list(**day)) == []
