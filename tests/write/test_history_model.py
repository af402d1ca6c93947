"""Keys, their history and `as_of`, against a model: the value of the latest date so far."""

from datetime import UTC, datetime
from uuid import uuid4

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

KEYS, VALUES = ("editor", "shell"), ("Vim", "Zed", "Nano")
DAYS = range(1, 7)


def on(day):
    return datetime(2025, 1, day, tzinfo=UTC)


class Keys(RuleBasedStateMachine):
    def __init__(self, client):
        super().__init__()
        self.memory = client.for_user(uuid4().hex)
        #: For each key, the value last written for each day.
        self.written = {}
        self.ids = {}

    def expected(self, key, day):
        days = [at for at in self.written.get(key, ()) if at <= day]
        return [self.written[key][max(days)]] if days else []

    @rule(key=st.sampled_from(KEYS), value=st.sampled_from(VALUES), day=st.sampled_from(DAYS))
    def write(self, key, value, day):
        current = self.expected(key, DAYS[-1])
        saved = self.memory.add(value, key=key, occurred_at=on(day))
        outcome = "duplicate" if current == [value] else "updated" if current else "created"
        assert (saved.outcome, saved.memory.text) == (outcome, value)
        assert self.ids.setdefault(key, saved.memory.id) == saved.memory.id
        self.written.setdefault(key, {})[day] = value

    @precondition(lambda self: self.ids)
    @rule(data=st.data(), importance=st.sampled_from((0.2, 0.9)))
    def change_another_field(self, data, importance):
        key = data.draw(st.sampled_from(sorted(self.ids)))
        self.memory.update(self.ids[key], importance=importance)

    @precondition(lambda self: len(self.ids) > 1)
    @rule(key=st.sampled_from(KEYS))
    def forget(self, key):
        self.memory.forget(self.ids.pop(key))
        del self.written[key]

    @invariant()
    def each_day_has_its_value(self):
        for day in (*DAYS, None):
            held = sorted((m.key, m.text) for m in self.memory.list(as_of=day and on(day)))
            assert held == [(k, value) for k in KEYS for value in self.expected(k, day or 99)]

    @invariant()
    def history_has_every_value_once_numbered(self):
        for key, memory_id in self.ids.items():
            versions = self.memory.history(memory_id)
            assert sorted(m.version for m in versions) == list(range(1, len(versions) + 1))
            assert {m.text for m in versions} >= set(self.written[key].values())
            assert [versions[-1].text] == self.expected(key, DAYS[-1])


def test_keys_history_and_as_of_follow_the_model(memory):
    run_state_machine_as_test(
        lambda: Keys(memory),
        settings=settings(
            max_examples=15,
            stateful_step_count=14,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
