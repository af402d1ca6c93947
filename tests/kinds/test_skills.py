import pytest

import cofio
from tests.kinds.checks import KIB, lines_under, refused

SUMMARY = {"description": "Summarise a text", "body": "Summarise {text} in {{words}} words."}


def test_a_prompts_inputs_are_its_placeholders(memory):
    skill = memory.skills.add("Summary", **SUMMARY).memory
    assert (skill.details.skill_type, skill.details.inputs) == ("prompt", ["text", "words"])
    for named in (skill, "summary"):
        filled = memory.skills.render_prompt(named, {"text": "{words} \\1", "words": 20})
        assert filled == "Summarise {words} \\1 in 20 words."


def test_other_braces_and_placeholders_for_secrets_stay_as_they_are(memory):
    body = 'Log in with password: {password} and api_key={{key}}. Reply {"ok": true} or {other}.'
    memory.skills.add("Login", body=body, inputs=["password", "key"])
    assert memory.skills.render_prompt("Login", {"password": "a", "key": "b"}) == (
        'Log in with password: a and api_key=b. Reply {"ok": true} or {other}.'
    )


@pytest.mark.parametrize("skill_type", ["tool", "code", "workflow"])
def test_a_body_is_kept_as_text_and_never_run(memory, tmp_path, skill_type):
    body = f"open({str(tmp_path / 'ran')!r}, 'w').write(f'{{name}}')\n"
    skill = memory.skills.add("Touch", body=body, skill_type=skill_type)
    assert memory.skills.render_prompt(skill) == body
    assert memory.skills.record_use(skill, success=True).details.skill_type == skill_type
    assert list(tmp_path.iterdir()) == []


def test_uses_are_counted_and_the_timed_ones_averaged(memory):
    memory.skills.add("Summary", occurred_at="2026-03-02", **SUMMARY)
    for success, latency_ms in ((True, 0), (False, None), (True, 300)):
        used = memory.skills.record_use("Summary", success=success, latency_ms=latency_ms).details
    assert (used.successes, used.failures, used.timed_uses, used.mean_latency_ms) == (2, 1, 2, 150)
    assert lines_under("Skills", memory.recall("summarise this")) == [
        "[2026-03-02, worked 2 of 3] Summary (prompt): Summarise a text. Inputs: text, words."
    ]


def test_the_record_belongs_to_the_body(memory):
    memory.skills.record_use(memory.skills.add("Summary", **SUMMARY), success=True)
    assert memory.skills.add("Summary", **SUMMARY).outcome == "duplicate"
    described = SUMMARY | {"description": "Shorten a text"}
    assert memory.skills.add("Summary", **described).memory.details.successes == 1
    new = memory.skills.add("Summary", **described | {"body": "{text} in {words}"}).memory
    assert (new.version, new.details.successes) == (3, 0)


def test_the_score_is_relevance_times_the_wilson_bound_and_the_untried_are_found(memory):
    records = {
        "failing": [False] * 3,
        "untried": [],
        "once": [True],
        "proven": [True] * 9 + [False],
    }
    for name, uses in records.items():
        memory.skills.add(name, description="Translate a text into French")
        for success in uses:
            memory.skills.record_use(name, success=success)
    hits = memory.skills.find("translate into French")
    shares = {hit.memory.details.name: hit.score / hit.relevance for hit in hits}
    assert list(shares) == ["proven", "once", "untried", "failing"]
    assert [shares["proven"], shares["once"]] == pytest.approx([0.5958, 0.2065], abs=1e-4)
    assert sum(hits[0].signals.values()) == pytest.approx(hits[0].score, abs=1e-4)


REFUSALS = [
    ("name", lambda s: s.add("")),
    ("skill_type", lambda s: s.add("x", skill_type="macro")),
    ("body", lambda s: s.add("x", body="b" * (64 * KIB + 1))),
    ("description", lambda s: s.add("x", description="d" * 8 * KIB, body="b" * 9 * KIB)),
    ("inputs", lambda s: s.render_prompt("Echo")),
    ("inputs", lambda s: s.render_prompt("Echo", {"text": "a", "txet": "b"})),
    ("inputs", lambda s: s.render_prompt("Echo", ["text"])),
    ("inputs", lambda s: s.render_prompt("Echo", {"text": "t" * 60 * KIB})),
    ("name", lambda s: s.render_prompt(s.add("Bare"))),
    ("success", lambda s: s.record_use("Echo", success=None)),
    ("latency_ms", lambda s: s.record_use("Echo", success=True, latency_ms=-1)),
    ("latency_ms", lambda s: s.record_use("Echo", success=True, latency_ms=float("nan"))),
]


@pytest.mark.parametrize(("field", "call"), REFUSALS)
def test_refusals(memory, field, call):
    skill = memory.skills.add("Echo", body="{text} " * 20).memory
    with refused(field):
        call(memory.skills)
    assert memory.get(skill) == skill


def test_an_unknown_skill_is_not_found(memory):
    with refused("name", cofio.NotFound):
        memory.skills.render_prompt("Echo")
    with refused("name", cofio.NotFound):
        memory.skills.record_use("Echo", success=True)
