"""Mem0's exports and CSV."""

import random
from datetime import UTC, datetime

import pytest

import cofio
from tests.transfer.files import (
    adds_nothing_again,
    exported,
    imported,
    lines,
    records_in,
    stored,
    texts,
)

MARCH = datetime(2024, 3, 1, tzinfo=UTC)
TEA = {
    "id": "6f1c",
    "memory": "Likes green tea",
    "hash": "9e1",
    "user_id": "alice",
    "role": "user",
    "metadata": {"cups": 3},
    "categories": ["food"],
    "created_at": "2024-02-29T16:00:00.000000-08:00",
    "updated_at": None,
}


@pytest.mark.parametrize("content", [[TEA], {"count": 1, "results": [TEA]}, lines(TEA)])
def test_mem0(memory, content):
    report = imported(memory, content)
    (tea,) = stored(memory)
    assert (report.format, tea.kind, tea.text, tea.occurred_at) == (
        ("mem0", "fact", "Likes green tea", MARCH)
    )
    assert tea.metadata == {"categories": ["food"], "cups": 3}
    assert "'alice'" in report.notes[0]
    adds_nothing_again(memory, content)


def test_open_memory(memory):
    rows = [
        {"content": f"Was {state}", "state": state, "user_id": "u1", "category_ids": ["c1"]}
        for state in ("active", "archived", "deleted")
    ]
    backup = {
        "user": {"id": "u1", "user_id": "alice"},
        "categories": [{"id": "c1", "name": "food"}],
        "memories": rows,
    }
    assert imported(memory, backup, from_user="alice").skipped_by_reason == {"deleted": 1}
    assert [(m.status, m.metadata["categories"]) for m in stored(memory)] == [
        ("active", ["food"]),
        ("archived", ["food"]),
    ]
    adds_nothing_again(memory, lines(*rows))


def test_two_users_are_never_mixed(memory):
    content = [TEA, TEA | {"memory": "Likes rum", "user_id": "bob"}]
    with pytest.raises(cofio.InvalidInput, match=r"from_user: .*2 users \('alice', 'bob'\)"):
        imported(memory, content)
    with pytest.raises(cofio.InvalidInput, match="is not a user in the file"):
        imported(memory, content, from_user="cy")
    assert imported(memory, content, from_user="bob").skipped_by_reason == {"other_user": 1}
    assert texts(memory) == ["Likes rum"]


CLEAN = (
    'text,date,who\n"Zoë said ""yes"", twice\nover",2024-03-01,Ana\nThe café shuts,2024-03-13,Bo\n'
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"```csv\n{CLEAN}```\n",
        "sep=;\n" + CLEAN.replace(",", ";").replace("; twice", ", twice"),
        CLEAN.replace(",", "\t").replace("\t twice", ", twice"),
        "Notes,,\n[exported today]\n,,\n" + CLEAN.replace("text,date", " Content , Created At "),
        CLEAN.replace("Ana\n", "Ana,,\n\n,,\ntext,date,who\n"),
        CLEAN.replace("2024-03-01", "01/03/2024").replace("2024-03-13", "13/03/2024"),
        CLEAN.replace("2024-03-01", "3/1/24 12:00 AM").replace("2024-03-13", "3/13/24"),
        CLEAN.replace("2024-03-01", '"March 1, 2024"').replace("2024-03-13", "13-Mar-24"),
        CLEAN.replace("2024-03-01", "45352").replace("2024-03-13", "2024/03/13 01:00 GMT+0100"),
    ],
    ids=range(12),
)
def test_a_csv_as_people_save_it(memory, content):
    report = imported(memory, content)
    assert (report.format, report.skipped) == ("csv", 0)
    assert [(m.text, m.occurred_at, m.metadata) for m in stored(memory)] == [
        ('Zoë said "yes", twice\nover', MARCH, {"who": "Ana"}),
        ("The café shuts", MARCH.replace(day=13), {"who": "Bo"}),
    ]


def test_an_ambiguous_date_is_not_guessed(memory):
    content = "text,date\nPaid the rent,01/02/2024\nFed the cat,2024-03-01\n"
    (problem,) = imported(memory, content).problems
    assert str(problem).startswith("line 2: date: '01/02/2024' could be more than one day")
    assert "--date-order" in problem.message
    assert imported(memory, content, date_order="dmy").taken == 1
    assert stored(memory)[1].occurred_at == MARCH.replace(month=2)


def test_bad_rows_are_named_by_their_lines(memory):
    content = (
        'text,date,kind\n"One\nmore",,\n"Never closed,,\nTwo,yesterday,\n,2024-01-01,\n'
        f'"Three",,Rule\nFour,,nonsense\nFive,,,and more\n{"long " * 2000},,\nSix,31/02/2024,\n'
    )
    report = imported(memory, content)
    assert [(problem.line, problem.message.split()[0]) for problem in report.problems] == [
        (4, "has"),
        (5, "date:"),
        (6, "text:"),
        (8, "kind:"),
        (9, "has"),
        (10, "text:"),
        (11, "date:"),
    ]
    assert [(m.text, m.kind) for m in stored(memory)] == [("One\nmore", "fact"), ("Three", "rule")]


def test_columns_that_cofio_knows(memory):
    content = (
        "Idea;Date;Time;Scopes;Importance;Key;Role\nUse tabs;2024-03-01;9:30;a.b, c;0,9;k;Chef\n"
    )
    with pytest.raises(cofio.InvalidInput, match="--text-column"):
        imported(memory, content)
    imported(memory, content, text_column="idea")
    (idea,) = stored(memory)
    assert (idea.scopes, idea.importance, idea.key) == (["a.b", "c"], 0.9, "k")
    assert (idea.occurred_at.hour, idea.metadata) == (9, {"Role": "Chef"})


@pytest.mark.parametrize("format", [None, "csv"])
@pytest.mark.parametrize("above", ["", "Exported:,2024-03-01\n\n"])
@pytest.mark.parametrize("sort", ["note", "fact", "text"])
def test_a_row_is_not_taken_for_the_header(memory, sort, above, format):
    content = f"{above}Idea,Type\nBuy milk,task\nUse tabs,{sort}\nCall Bo,task\nPay Cy,task\n"
    with pytest.raises(cofio.InvalidInput, match="--text-column"):
        imported(memory, content, format=format)
    imported(memory, content, text_column="Idea")
    assert texts(memory) == ["Buy milk", "Use tabs", "Call Bo", "Pay Cy"]


@pytest.mark.parametrize(
    "top", ["Author:,Ana\nNote,Who", "From Ana, in March\nNote,Date", "Ideas,\nNote,Who"]
)
def test_a_title_as_wide_as_the_table_is_no_header(memory, top):
    imported(memory, f"{top}\nBuy milk,2024-03-01\nCall Bo,2024-03-02\n")
    assert texts(memory) == ["Buy milk", "Call Bo"]


def test_a_cell_that_fills_no_field_goes_into_metadata(memory):
    imported(memory, "text,date,Time,metadata\nFed the cat,,9:30,nullable\nPaid Bo,,,null\n")
    assert [m.metadata for m in stored(memory)] == [{"Time": "9:30", "metadata": "nullable"}, {}]


def test_one_column_keeps_its_commas_and_roles_make_a_chat(memory):
    imported(memory, "text\nTea, then toast\n")
    imported(memory, "role,text\nuser,Hi\nassistant,Hello\nuser,Hi\n")
    assert texts(memory) == ["Tea, then toast", "Hi", "Hello", "Hi"]
    assert [session.messages for session in memory.sessions()] == [3]


def test_a_second_import_brings_back_nothing_that_was_retired(memory):
    memory.add("Ana lives in Porto")
    content = "text\nAna lives in Porto\nAna lives in Lisbon\nThe gate is green\n"
    assert imported(memory, content).taken == 2
    memory.archive(stored(memory)[2])
    assert [m.status for m in stored(memory)] == ["superseded", "active", "archived"]
    adds_nothing_again(memory, content)


def test_near_wordings_reinforce_once_and_are_erased_together(memory):
    content = "text\nThe staging database listens on port 5433\n"
    first = memory.add("the staging database listens on port 5433.").memory
    imported(memory, content)
    assert memory.get(first).confidence > first.confidence
    adds_nothing_again(memory, content)
    memory.forget(first)
    assert texts(memory) == []


@pytest.mark.parametrize("seed", [1, 3, 28, 34])
def test_any_file_of_facts_changes_nothing_the_second_time(memory, seed):
    pick = random.Random(seed).choice
    wordings = ["Ana lives in {}", "ana lives in {}.", "Ana no longer lives in {}"]
    dates = ["", "2021-01-01", "2022-01-01", "2023-01-01"]

    def row():
        text = pick(wordings).format(pick(["Porto", "Lisbon", "Faro"]))
        return f"{text},{pick(dates)},{pick(['', '', 'home'])},{pick(['fact'] * 5 + ['episode'])}"

    for _ in range(2):
        content = lines("text,date,key,kind", *(row() for _ in range(15)))
        assert imported(memory, content).problems == []
        assert records_in(exported(memory), "memory")
        adds_nothing_again(memory, content)


def test_a_column_that_means_something_else_goes_into_metadata(memory):
    content = "Text,Kind,Importance,Confidence\nBuy milk,shopping,high,4\nCall Bo,phone,low,5\n"
    report = imported(memory, content)
    assert [note.split()[1] for note in report.notes] == ["kind", "importance", "confidence"]
    assert report.taken == 2
    assert stored(memory)[0].metadata == {
        "Kind": "shopping",
        "Importance": "high",
        "Confidence": "4",
    }


def test_a_guessed_code_page_is_named(memory):
    (note,) = imported(memory, CLEAN.encode("cp1252")).notes
    assert "read as cp1252" in note
    assert imported(memory, CLEAN).notes == []


def test_a_date_of_digits_alone_is_read_right_or_refused(memory):
    good = "202403011230", "20240301123000", "20240301123000000", "202403011330+0100"
    good += "1709296200", "1709296200000", "1709296200000000"
    bad = "2024030112", "20240301123", "202413011230", "130320241230", "240301"
    rows = (f"Ran,episode,{date}" for date in (*good, *bad))
    report = imported(memory, lines("text,kind,date", *rows))
    assert [m.occurred_at for m in stored(memory)] == [MARCH.replace(hour=12, minute=30)] * 7
    assert [problem.line for problem in report.problems] == [9, 10, 11, 12, 13]


def test_a_fact_at_several_dates_loses_no_row_in_silence(memory):
    rows = [f"Paid the rent,2024-{month:02}-01,{900 + month}" for month in (1, 2, 3)]
    content = lines("text,date,amount", *rows, "Paid the rent,2024-03-01,15")
    report = imported(memory, content)
    assert (report.taken, report.skipped_by_reason) == (3, {"already_stored": 1})
    assert [note.split(":")[0] for note in report.notes] == ["Line 3 and 1 more", "Line 5"]
    assert [(m.occurred_at.month, m.metadata["amount"], m.status) for m in stored(memory)] == [
        (1, "901", "active"),
        (2, "902", "superseded"),
        (3, "903", "superseded"),
    ]
    adds_nothing_again(memory, content)
    memory.forget(stored(memory)[0])
    assert texts(memory) == []


def test_a_long_run_of_repeats_still_gives_way_to_a_later_fact(memory):
    rows = [f"Ana lives in Porto,{year}-01-01" for year in range(1980, 2020)]
    content = lines("text,date", *rows, "Ana lives in Faro,2020-01-01")
    assert imported(memory, content).taken == 41
    assert [m.text for m in memory.list()] == ["Ana lives in Faro"]
    adds_nothing_again(memory, content)
