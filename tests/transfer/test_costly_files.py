"""Files whose reading would take time or memory out of proportion to their size."""

import io
import json
import zipfile

import pytest

import cofio
from tests.transfer.files import chat, imported, lines, texts

ONE, TWO = chat("One", "Two")


def problems(report):
    return [problem.message for problem in report.problems]


@pytest.mark.parametrize("field", ["title", "id"])
def test_a_long_name_of_a_conversation_is_one_problem_and_not_one_a_message(memory, field):
    report = imported(memory, lines({field: "t" * 4097, "messages": [ONE] * 3}, TWO))
    assert problems(report) == [f"{field}: 4,097 characters is over the limit of 4096; shorten it"]
    assert texts(memory) == ["Two"]


def test_a_date_lost_in_blanks_is_no_date(memory):
    dated = ({"date": "2024-03-01".center(size), "messages": [ONE]} for size in (256, 257))
    (problem,) = imported(memory, lines(*dated)).problems
    assert (problem.line, problem.message[:22]) == (2, "date: it is not a date")


def test_categories_cannot_multiply(memory):
    backup = {
        "categories": [{"id": "long", "name": "x" * 257}, {"id": "short", "name": "x" * 256}],
        "memories": [
            {"memory": "Likes tea", "categories": ["long"]},
            {"memory": "Has a cat", "categories": ["short"] * 101},
            {"memory": "Owns a bike", "categories": ["short"] * 100},
        ],
    }
    assert problems(imported(memory, backup)) == [
        "categories: 257 characters is over the limit of 256; shorten it",
        "categories: 101 is over the limit of 100; remove some",
    ]
    assert texts(memory) == ["Owns a bike"]


def test_a_heading_may_have_a_thousand_characters(memory):
    with pytest.raises(cofio.InvalidInput, match="heading: 1,001 characters is over the limit"):
        imported(memory, f"text,{'h' * 1001}\nLikes tea,yes\n")
    assert imported(memory, f"text,{'h' * 1000}\nLikes tea,yes\n").taken == 1


@pytest.mark.parametrize(("faults", "kept"), [(999, ["One", "Two"]), (1000, ["One"])])
def test_a_document_is_read_up_to_its_thousandth_syntax_error(memory, faults, kept):
    report = imported(memory, f"[{json.dumps(ONE)}{',{x}' * faults},{json.dumps(TWO)}]")
    assert problems(report)[-1].endswith("nothing after it was read") == (faults == 1000)
    assert texts(memory) == kept


@pytest.mark.parametrize(
    "content",
    [
        f"[\n{json.dumps(ONE)},\n" + '{"a":\n' * 100 + "[" + "1," * 50_000,
        "text,b\nOne,\n" + 'a","\n' * 100 + "x" * 100_000 + '"x\n',
    ],
    ids=["json", "csv"],
)
def test_bad_records_that_each_run_to_the_end_are_not_all_followed(memory, content):
    *earlier, last = problems(imported(memory, content))
    assert len(earlier) < 12
    assert last.endswith("nothing after it was read")
    assert texts(memory) == ["One"]


def zipped(method, listed=1):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("memories.json", json.dumps([{"memory": "Likes tea"}]) + " " * 1000)
        archive.filelist *= listed
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [zipped(zipfile.ZIP_BZIP2), zipped(zipfile.ZIP_LZMA), zipped(zipfile.ZIP_STORED, listed=2)],
    ids=["bzip2", "lzma", "overlapping"],
)
def test_an_archive_whose_sizes_cannot_be_trusted_is_refused(memory, content):
    with pytest.raises(cofio.InvalidInput, match="packed in an unusual way; unzip it"):
        imported(memory, content)
    assert imported(memory, zipped(zipfile.ZIP_STORED)).taken == 1
