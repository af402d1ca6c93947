import io
import json
import os
import subprocess
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

import cofio
from tests.daemons import ROOT
from tests.upkeep.samples import OUTDOORS, add, texts

PORT, DOG = "The staging database listens on port 5433", "My dog is called Biscuit"
ALL = {"min_recalls": 0, "min_age_days": 0}
LOAD = """
import datasets, json, sys
for path in sys.argv[1:]:
    print(json.dumps(datasets.load_dataset("json", data_files=path, split="train").to_list()))
"""


def rows_of(memory, **options):
    dataset = memory.parametric.export_dataset(
        file := io.BytesIO(), format="alpaca", **ALL | options
    )
    return dataset, list(map(json.loads, file.getvalue().splitlines()))


def test_a_candidate_is_often_recalled_and_long_unchanged(daemon, memory):
    often, edited, _ = add(memory, [PORT, DOG, "The ferry leaves from pier nine"])
    for _ in range(3):
        memory.search("staging database", k=1)
        memory.search("my dog", k=1)
    assert not memory.parametric.candidates()
    daemon.set_time(datetime.now(UTC) + timedelta(days=31))
    memory.update(edited, text="My dog is called Crumble")
    assert [m.id for m in memory.parametric.candidates()] == [often.id]
    assert len(memory.parametric.candidates(min_age_days=0)) == 2
    assert len(memory.parametric.candidates(min_recalls=0)) == 2


def test_nothing_passing_doubtful_secret_or_anothers_is_taught(connect):
    team = uuid4().hex
    memory = connect(namespaces=[team])
    memory.add("The staging database listens on port 5432")
    memory.add(PORT)
    memory.episodes.record("Walked the dog in Zorvex")
    memory.conversation("s").add_turn("Is Zorvex far?", "No")
    memory.goals.add("Visit Zorvex")
    memory.working("s").set("task", "Zorvex")
    memory.graph.add("Ana", "lives_in", "Zorvex")
    memory.add("The Zorvex wifi password is hunter2-x9!")
    memory.forget(memory.add("The Zorvex office is in Leeds"))
    memory.archive(memory.add("The Zorvex canteen serves soup"))
    memory.feedback(memory.add("The Zorvex lift is slow"), "outdated")
    memory.add("Zorvex is shut", expires_at="2020-01-01")
    doubted = memory.add("Zorvex has a pool")
    memory.add("Zorvex has a gym", links=[cofio.Link(doubted, "contradicts")])
    memory.add("The Zorvex team meets in Oslo", namespace=team)
    memory.for_user(uuid4().hex).add("The Zorvex manager is Quill")
    connect(agent="x").add("The Zorvex budget is 900 euros", visibility="agent")
    dataset, rows = rows_of(memory)
    assert texts(dataset.memories) == texts(memory.parametric.candidates(**ALL)) == [PORT]
    assert all("5433" in row["output"] and "Zorvex" not in str(row) for row in rows)
    assert texts(rows_of(memory, namespace=team)[0].memories) == ["The Zorvex team meets in Oslo"]


def test_only_its_own_audience_trains_on_a_private_memory_and_nobody_on_one_that_ends(connect):
    agent = connect(agent="x")
    agent.add(PORT, visibility="agent")
    agent.add("The guest room is free", expires_at=datetime.now(UTC) + timedelta(days=2))
    assert texts(agent.parametric.candidates(**ALL)) == [PORT]
    assert not connect(see_all=True).parametric.candidates(**ALL)


def test_what_consolidation_made_is_no_candidate(memory):
    add(memory, OUTDOORS)
    assert memory.consolidate(apply=True).schemas
    assert texts(memory.parametric.candidates(**ALL)) == sorted(OUTDOORS)


def test_each_memory_answers_several_questions_that_do_not_give_it_away(memory):
    add(memory, [PORT, DOG, "明天在大阪开预算会议"])
    dataset, rows = rows_of(memory)
    assert (dataset.rows, texts(dataset.skipped)) == (len(rows), ["明天在大阪开预算会议"])
    for answer in ("5433", "Biscuit"):
        questions = {row["instruction"] for row in rows if answer in row["output"]}
        assert len(questions) >= 3
        assert not any(answer in question for question in questions)


@pytest.mark.long
def test_each_format_loads_in_hugging_face_datasets(memory, tmp_path):
    add(memory, [PORT, 'The café is called "Zoë\'s"\u2028now'])
    paths = [tmp_path / f"{name}.jsonl" for name in ("openai-chat", "sharegpt", "alpaca")]
    for path in paths:
        memory.parametric.export_dataset(path, format=path.stem, **ALL)
        assert path.stat().st_mode & 0o777 == 0o600
    env = os.environ | {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    python = ROOT / ".build/datasets/bin/python"
    printed = subprocess.check_output([python, "-c", LOAD, *paths], env=env)
    chat, sharegpt, alpaca = map(json.loads, printed.splitlines())
    pairs = [(row["instruction"], row["output"]) for row in alpaca if row["input"] == ""]
    assert len(pairs) >= 3
    assert chat == [
        {"messages": [{"role": "user", "content": q}, {"role": "assistant", "content": a}]}
        for q, a in pairs
    ]
    assert sharegpt == [
        {"conversations": [{"from": "human", "value": q}, {"from": "gpt", "value": a}]}
        for q, a in pairs
    ]


def test_an_empty_dataset_is_refused_and_a_refusal_leaves_the_file(memory, tmp_path):
    memory.add(PORT)
    (path := tmp_path / "kept.jsonl").write_text("old")
    with pytest.raises(cofio.Conflict, match="recalled 3 times"):
        memory.parametric.export_dataset(path)
    with pytest.raises(FileNotFoundError, match="missing'"):
        memory.parametric.export_dataset(tmp_path / "missing/rows.jsonl", **ALL)
    with pytest.raises(cofio.InvalidInput, match="format: must be one of openai-chat"):
        memory.parametric.export_dataset(path, format="csv")
    assert path.read_text() == "old"


def test_no_question_has_two_answers_or_half_of_one(connect):
    connect(project="a").add(PORT)
    connect(project="b").add(PORT.replace("5433", "6543"))
    add(connect(), ["I am allergic to penicillin", "I am allergic to peanuts", DOG])
    dataset, rows = rows_of(connect())
    assert len({row["instruction"] for row in rows}) == len(rows)
    assert (texts(dataset.memories), len(dataset.skipped)) == ([DOG], 4)
