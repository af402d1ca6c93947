"""Any text can be stored, and found by its words."""

import pytest

NOTES = [
    "明天在大阪开预算会议",
    "C++ (v2) NOT ready: a-b",
    "The bug is in parseHttpHeader",
    "Встреча перенесена на четверг",
    "Straße closed near the CAFÉ",
    "Set max_retry_count to 5",
    "The soup needs more salt",
]


@pytest.fixture
def notes(memory):
    memory.add_many({"text": text} for text in NOTES)
    return memory


@pytest.mark.parametrize(
    ("query", "position"),
    [
        ("预算", 0),
        ("C++ (v2) NOT ready: a-b", 1),
        ("http header", 2),
        ("parsehttpheader", 2),
        ("ЧЕТВЕРГ", 3),
        ("cafe", 4),
        ("retry count", 5),
    ],
)
def test_words_find_their_note(notes, query, position):
    assert [hit.memory.text for hit in notes.search(query, k=1)] == [NOTES[position]]


@pytest.mark.parametrize("query", ['"', "*", "🦀", "' OR 1=1 --", "\0", "(", "\\", "NOT AND"])
def test_no_query_is_syntax(notes, query):
    assert len(notes.search(query, 10, min_relevance=0)) == len(NOTES)
