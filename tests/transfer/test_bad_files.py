"""Bad records, bad files, secrets, limits and interruptions."""

import asyncio
import io
import json
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

import cofio
from tests.daemons import settle
from tests.e2e.disk import holders
from tests.transfer.files import (
    TOKEN,
    adds_nothing_again,
    chat,
    exported,
    imported,
    lines,
    records_in,
    texts,
)

FOUR = chat("One", "Two", "Three", "Four")


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize(
    ("good", "bad"),
    [('"Two"', "Two"), ('"Two"', '"Two'), ('"Two"', '{"a": ['), ('"Two"', "7"), ("assistant", "x")],
)
def test_a_bad_record_in_a_pretty_array_is_named_by_its_line(memory, wrapped, good, bad):
    content = json.dumps({"messages": FOUR} if wrapped else FOUR, indent=2).replace(good, bad, 1)
    (problem,) = imported(memory, content).problems
    assert (problem.line, problem.item) == (6 + wrapped, None)
    assert texts(memory) == ["One", "Three", "Four"]


def test_on_one_line_it_is_named_by_its_place(memory):
    (problem,) = imported(memory, json.dumps(FOUR).replace('"Two"', "Two")).problems
    assert str(problem).startswith("line 1, item 2: is not valid JSON (Expecting value at column")
    assert texts(memory) == ["One", "Three", "Four"]


def test_bad_lines(memory):
    deep, long = "[" * 100_000, {"role": "user", "content": "x" * (2**20 + 1)}
    content = lines("oops", FOUR[0], "", "7", {"role": "user"}, deep, long, FOUR[1], '{"role": "us')
    report = imported(memory, content)
    assert [problem.line for problem in report.problems] == [1, 4, 5, 6, 7, 9]
    assert (report.taken, report.skipped, report.done, report.total) == (2, 6, 8, 8)


@pytest.mark.parametrize(
    "end", ['"Three"', ',\n    {\n      "role": "user",\n      "content": "Th']
)
def test_a_file_that_was_cut_short_gives_what_it_has_and_says_so(memory, end):
    content = json.dumps({"messages": FOUR}, indent=2)
    assert len(imported(memory, content[: content.index(end)]).problems) == 1
    assert texts(memory) == ["One", "Two"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {}, "is empty"),
        (bytes(range(256)) * 4, {}, "is not text"),
        (b"PK\x03\x04 and no more", {}, "damaged or locked zip"),
        ("Dear diary,\ntoday", {}, "no CSV column headed text"),
        ([{"a": 1}], {}, "JSON in none of the formats"),
        ('{"role": user}', {}, "line 1: is not valid JSON"),
        (FOUR, {"format": "xml"}, "format: must be one of cofio"),
        (FOUR, {"date_order": "ydm"}, "date_order: must be one of dmy"),
        (FOUR, {"learn": True, "namespace": "team"}, "stays personal"),
        (lines({"record": "header", "format": "cofio", "version": 2}), {}, "version 2 .* upgrade"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(memory, content, options, cause):
    with pytest.raises(cofio.InvalidInput, match=cause):
        imported(memory, content, **options)
    assert texts(memory) == []


def test_the_format_can_be_named(memory):
    assert imported(memory, [{"text": "Likes tea"}], format="mem0").taken == 1


def test_a_file_over_the_limit_is_refused(memory, tmp_path):
    with (tmp_path / "large").open("wb") as large:
        large.truncate(2**40)
    with pytest.raises(cofio.InvalidInput, match="over the limit of 512 MiB") as refusal:
        memory.import_file(tmp_path / "large")
    assert refusal.value.reason == "LIMIT_EXCEEDED"


def test_a_file_that_fails_halfway_stores_nothing(memory):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("the disk has gone")
            return super().read(size)

    with pytest.raises(OSError, match="the disk has gone"):
        memory.import_file(Failing(lines(*FOUR).encode()))
    assert texts(memory) == []


def test_a_token_is_in_no_store_log_report_or_export(daemon, connect, memory):
    memory.add("Ana has a key", metadata={"a": "PLACE"}, files=["PLACE"], evidence="PLACE")
    memory.update(memory.add("Once PLACE"), text="Now PLACE")
    memory.concepts.save("colour", ["PLACE"], description="PLACE")
    memory.concepts.define_subject("home", "PLACE", 1)
    memory.semantic.ingest("Otters swim", source="PLACE")
    memory.add("Keyed", key="PLACE")
    own = exported(memory).decode().replace("PLACE", TOKEN)
    secret = {"role": "user", "content": f"My token is {TOKEN}", "name": TOKEN}
    files = [
        own,
        *(own.replace(f'"{name}": "', f'"{name}": "{TOKEN}') for name in ("id", "kind", "user_id")),
        own.replace('"pinned"', f'"{TOKEN}"'),
        lines(secret, secret | {"date": TOKEN}, secret | {"session_id": TOKEN}, f"{{{TOKEN}"),
        [{"memory": TOKEN, "user_id": TOKEN, "metadata": {TOKEN: TOKEN}, "categories": [TOKEN]}],
        f"text,kind,{TOKEN}\nA {TOKEN},,{TOKEN}\nB,{TOKEN},\nC,fact,\n",
    ]
    redacted = []
    for content in files:
        client = connect(user_id=uuid4().hex)
        try:
            report = imported(client, content)
            redacted.append(report.redacted)
        except cofio.InvalidInput as refusal:
            report = refusal
        assert TOKEN[4:].lower() not in f"{report!r}{exported(client)}".lower()
    assert redacted == [4, 4, 0, 4, 0, 1, 1, 1]
    settle(memory)
    assert holders(daemon, TOKEN) == set()


MANY = lines(*chat(*(f"Message {n}" for n in range(250))))


def test_progress_is_told_and_an_interrupted_import_can_be_run_again(memory):
    def interrupt(report):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        imported(memory, MANY, on_progress=interrupt)
    told = []
    report = imported(memory, MANY, on_progress=told.append)
    assert [(each.done, each.total) for each in told[:3]] == [(100, 250), (200, 250), (250, 250)]
    assert told[-1] == report
    assert texts(memory) == [f"Message {n}" for n in range(250)]


def test_two_imports_at_once_store_it_once(memory):
    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda _: imported(memory, FOUR), range(3)))
    assert (sum(report.taken for report in reports), len(texts(memory))) == (4, 4)


def test_the_asyncio_client(daemon, tmp_path):
    (tmp_path / "in.json").write_text(json.dumps(FOUR))
    with (tmp_path / "large").open("wb") as large:
        large.truncate(2**40)

    async def run():
        async with cofio.aio.connect(address=daemon.address, user_id=uuid4().hex) as client:
            assert (await client.import_file(tmp_path / "in.json")).taken == 4
            assert (await client.export_file(tmp_path / "out.jsonl")).memories == 4
            # The refusal races the upload.
            for _ in range(30):
                with pytest.raises(cofio.InvalidInput, match="over the limit"):
                    await client.import_file(tmp_path / "large")

    asyncio.run(run())
    assert len(records_in((tmp_path / "out.jsonl").read_bytes(), "memory")) == 4


def test_with_memory_off_nothing_goes_in_or_out():
    assert (imported(cofio.disabled(), FOUR).taken, exported(cofio.disabled())) == (0, b"")


def test_projects_and_namespaces_each_get_their_own(connect, memory):
    name = uuid4().hex
    assert imported(connect(project="p"), FOUR).taken == 4
    assert imported(memory, FOUR, namespace=name).taken == 4
    assert {record.memory.project for record in memory.export()} == {"p"}
    assert len(list(memory.export(namespace=name))) == 4
    adds_nothing_again(memory, FOUR, namespace=name)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[\n  {\n    "role": "user",\n    "content": [\n      {\n"type": "te', "not valid JSON"),
        ('{"role": "user", "content": "', "not valid JSON"),
        ('{\n  "notes": [\n    "boots"\n  ]\n}', "JSON in none of the formats"),
        ("# Trip\n\nPack by Friday.\n\n## Notes\n\nboots\n", "cofio watch"),
        ("# Notes\n\nboots\n", "cofio watch"),
        ("Trip\n\nNotes\n-----\nboots\n", "cofio watch"),
        ("# Trip\nBring boots, notes, a map\nLeave early\n", "cofio watch"),
        ("# Trip\n\n| Day | Notes |\n| --- | --- |\n| 1 | boots |\n", "cofio watch"),
    ],
    ids=range(8),
)
def test_neither_json_nor_a_note_is_taken_for_a_table(memory, content, cause):
    with pytest.raises(cofio.InvalidInput, match=cause):
        imported(memory, content)


def test_a_doubtful_table_is_taken_on_the_users_word(memory):
    imported(memory, "My trip\nNotes:\nboots\n", format="csv")
    assert texts(memory) == ["boots"]


def test_erasing_everything_stops_an_import_and_a_lesser_erasure_does_not(connect, memory):
    def erase(report):
        if report.done == 100:
            memory.forget(memory.add("A slip"))
            connect(project="elsewhere").forget_all()
        elif report.done == 300:
            memory.forget_all()

    content = lines(*chat(*(f"Message {n}" for n in range(3000))))
    with pytest.raises(cofio.InvalidInput, match=r"stopped, because .* erased"):
        imported(memory, content, on_progress=erase)
    assert list(memory.export()) == []
