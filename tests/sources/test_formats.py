"""Each format is cut along its structure, and cites where it stands."""

import os
import random
import unicodedata
from datetime import UTC, datetime

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from tests.sources import samples
from tests.sources.folder import BIKE, BOILER, KEY

FILLER = "This holds for all staff at every site, and is reviewed once a year. "


def outline(notes, name):
    """The headings on top of each chunk, and its lines."""
    return [
        (chunk.source.heading and chunk.text.split("\n")[0], *cited(chunk))
        for chunk in notes.chunks(name)
    ]


def cited(chunk):
    return chunk.source.first_line, chunk.source.last_line


def test_markdown_is_cut_at_its_headings_and_not_at_a_comment_in_code(notes):
    text = (
        f"Before.\n\n# The *house*\n\n## Keys {{#keys}}\n\n{KEY}\n\n```sh\n# no heading\n```\n\n"
        f"[Heating](heating.md)\n---\n{BOILER}\n\n## Garden\n"
    )
    assert outline(notes.watch({"house.md": text}), "house.md") == [
        (None, 1, 1),
        ("The house > Keys", 5, 11),
        ("The house > Heating", 13, 15),
        ("The house > Garden", 17, 17),
    ]


def test_headings_travel_with_every_chunk_of_a_long_section(notes, memory):
    body = "\n\n".join(f"{FILLER * 4}{number}" for number in range(12))
    notes.watch({"a.md": f"# Handbook\n## Parental leave\n{body}\n\nIt lasts twenty weeks."})
    assert all(chunk.text.startswith("Handbook > Parental leave\n") for chunk in notes.chunks())
    assert "twenty weeks" in memory.search("how many weeks is parental leave?")[0].memory.text


def test_restructured_text_keeps_its_directives_and_reads_no_other_file(notes, tmp_path):
    (tmp_path / "other.rst").write_text("Outside\n=======\n")
    text = (
        f"=====\nHouse\n=====\n\n.. include:: {tmp_path}/other.rst\n\n:mod:`keys` here\n"
        f"----------------\n\n.. function:: find()\n\n   {KEY}\n\nHeating\n-------\n{BOILER}\n"
    )
    notes.watch({"house.rst": text})
    assert outline(notes, "house.rst")[-2:] == [
        ("House > keys here", 7, 12),
        ("House > Heating", 14, 16),
    ]
    assert KEY in notes.texts()["house.rst"]
    assert "Outside" not in notes.texts()["house.rst"]


CODE = {
    "a.py": (
        "import os\n\n\nclass Till:\n    rate = 2\n\n    # Rounds down.\n    @cache\n"
        "    def total(self):\n        return 1\n\n\ndef pay():\n    return 2\n",
        [(None, 1, 1), ("Till", 4, 5), ("Till > total", 7, 10), ("pay", 13, 14)],
    ),
    "a.ts": (
        "/** Adds. */\nexport function pay(a: number) {\n  return a\n}\nconst tip = () => {\n"
        "  return 1\n}\nclass Till {\n  total() {\n    return 1\n  }\n}\n",
        [("pay", 1, 4), ("tip", 5, 7), ("Till", 8, 8), ("Till > total", 9, 11)],
    ),
    "a.js": ("function pay() {\n  return 1\n}\n", [("pay", 1, 3)]),
    "a.tsx": ("function Pay() {\n  return <b>1</b>\n}\n", [("Pay", 1, 3)]),
    "a.go": (
        "package a\n\n// Pay pays.\nfunc (t Till) Pay() {\n\treturn\n}\n",
        [(None, 1, 1), ("Pay", 3, 6)],
    ),
    "a.rs": (
        "impl Till {\n    /// Pays.\n    #[inline]\n    fn pay() {\n        1\n    }\n}\n",
        [("Till", 1, 1), ("Till > pay", 2, 6)],
    ),
    "A.java": (
        "class A {\n  int pay() {\n    return 1;\n  }\n}\n",
        [("A", 1, 1), ("A > pay", 2, 4)],
    ),
    "A.cs": ("class A {\n  int Pay() {\n    return 1;\n  }\n}\n", [("A", 1, 1), ("A > Pay", 2, 4)]),
    "a.c": ("/* Pays. */\nchar *pay(int a)\n{\n  return 0;\n}\n", [("pay", 1, 5)]),
    "a.cpp": ("int Till::pay() {\n  return 0;\n}\n", [("Till::pay", 1, 3)]),
    "a.rb": ("def pay\n  1\nend\n", [("pay", 1, 3)]),
    "a.sql": ("select 1;\n\nselect 2;\n", [(None, 1, 3)]),
    "broken.py": ("def (:\n  ))) pay\n", [(None, 1, 2)]),
}


def test_code_is_cut_at_its_definitions_with_their_comments(notes, memory):
    notes.watch({name: text for name, (text, _) in CODE.items()})
    assert {name: outline(notes, name) for name in CODE} == {n: c[1] for n, c in CODE.items()}
    assert notes.chunks("a.py")[0].source.language == "python"
    assert memory.stats().entities == 0


def test_html_gives_what_a_browser_shows_and_the_lines_of_its_source(notes):
    page = """<!doctype html><html><head><title>House - Wiki</title>
<style>p { color: red }</style><script>var hidden = 1</script></head>
<body><nav><a href="/">Menu</a></nav><!-- A comment -->
<h1>House<a href="#">¶</a></h1>
<p>The spare <b>key</b> is under
   the blue flowerpot.</p>
<h2>Bills &amp; dates</h2>
<table><tr><th>What</th><th>When</th></tr>
<tr><td>Boiler</td><td>October</td></tr></table><p>Paid<p>in full"""
    chunks = notes.watch({"house.html": page}).chunks()
    assert [(chunk.text, cited(chunk)) for chunk in chunks[-2:]] == [
        (f"House\n{KEY}", (4, 6)),
        ("House > Bills & dates\nWhat | When\n\nBoiler | October\n\nPaid\n\nin full", (7, 9)),
    ]
    assert not {"Menu", "hidden", "color:", "comment"} & set(notes.texts()["house.html"].split())


def test_a_pdf_cites_its_page_and_follows_its_bookmarks(notes, memory):
    wrapped = ["The boiler is serviced every October", "by Hartley and Sons."]
    pages = ["# House", "## Keys", KEY], [], [BIKE, "## Heating", *wrapped]
    notes.watch({"house.pdf": samples.pdf(*pages)})
    assert [(chunk.text, chunk.source.page, *cited(chunk)) for chunk in notes.chunks()] == [
        (f"House > Keys\n{KEY}", 1, None, None),
        (f"House > Keys\n{BIKE}", 3, None, None),
        (f"House > Heating\n{BOILER}", 3, None, None),
    ]
    assert "1 of its 3 pages" in notes.files()["house.pdf"].reason
    assert "notes/house.pdf page 3] House > Heating" in memory.recall("boiler service").text


def test_a_docx_keeps_its_headings_and_the_rows_of_its_tables(notes):
    table = [("What", "When"), ("Boiler", "October")]
    notes.watch({"house.docx": samples.word("# House", "## Keys", KEY, "## Bills", table=table)})
    assert [(chunk.text, chunk.source.heading) for chunk in notes.chunks()] == [
        (f"House > Keys\n{KEY}", "Keys"),
        ("House > Bills\nWhat | When\n\nBoiler | October", "Bills"),
    ]


AWKWARD = {
    "prose.md": "# Long\n" + "\n".join([FILLER] * 40),
    "heading.md": f"# {FILLER * 12}last\n## Short\ntext",
    "deep.md": "".join(
        f"{'#' * n} Level {n} of a rather long-winded outline\n" for n in range(1, 7)
    ),
    "japanese.txt": "日本語の文です。🙂\n" * 120,
    "word.txt": "x" * 20_000,
    "table.py": "ROWS = [\n" + "    (0x1F, 'a_b', 3.14),\n" * 90 + "    'end']\n",
}


def test_each_chunk_fits_the_encoder_and_stands_on_the_lines_that_it_cites(notes):
    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    notes.watch(AWKWARD)
    for name, text in AWKWARD.items():
        lines, bodies = text.split("\n"), []
        for chunk in notes.chunks(name):
            assert len(tokenizer.encode(chunk.text, add_special_tokens=False)) <= 128
            assert len(chunk.text.encode()) <= 8192
            bodies.append(chunk.text.partition("\n")[2] if chunk.source.heading else chunk.text)
            assert bodies[-1] in "\n".join(lines[cited(chunk)[0] - 1 : cited(chunk)[1]])
        if name.endswith(".md"):
            assert set(text.split()) - set(notes.texts()[name].split()) <= {
                "#" * n for n in range(7)
            }
        else:
            assert "".join("".join(bodies).split()) == "".join(text.split())


NOTE = "---\ntitle: Café\ntags: [food]\n---\n# Crème brûlée\n\nIt costs 5 € at José’s – très bon.\n"
AS_SAVED = {
    "bom.md": NOTE.encode("utf-8-sig"),
    "crlf.md": NOTE.replace("\n", "\r\n").encode(),
    "cr.md": NOTE.replace("\n", "\r").encode(),
    "notepad.md": NOTE.replace("\n", "\r\n").encode("utf-16"),
    "big-endian.md": ("\ufeff" + NOTE).encode("utf-16-be"),
    "ansi.md": NOTE.encode("cp1252"),
    "UPPER.MD": NOTE,
    "capitals.md": NOTE.replace("title:", "Title:").replace("tags: [food]", "Tags: '#food'"),
    "toml.md": NOTE.replace("---", "+++")
    .replace(": Café", ' = "Café"')
    .replace(": [food]", '=["food"]'),
    'Zoë\'s "best" 100% [notes].md': NOTE,
    unicodedata.normalize("NFD", "déjà vu/a\nb.md"): NOTE,
}


def test_files_as_people_save_them_read_like_clean_ones(notes):
    notes.watch(AS_SAVED)
    for name in AS_SAVED:
        (chunk,) = notes.chunks(name)
        assert chunk.text == "Café > Crème brûlée\nIt costs 5 € at José’s – très bon.", name
        assert (cited(chunk), chunk.metadata) == ((5, 7), {"title": "Café", "tags": ["food"]})


RUSSIAN = "Запасной ключ лежит под синим цветочным горшком у двери.\n"
UNREADABLE = {
    "binary.md": (random.Random(1).randbytes(4000), "skipped", "binary"),
    "zeros.txt": (bytes(100), "skipped", "binary"),
    "empty.md": ("", "skipped", "no text"),
    "russian.txt": (RUSSIAN.encode("cp1251"), "failed", "cannot be decoded"),
    "cut.pdf": (samples.pdf([KEY])[:300], "failed", "broken"),
    "locked.pdf": (samples.pdf([KEY], password="opening"), "failed", "encrypted"),
    "scan.pdf": (samples.pdf([]), "skipped", "scanned"),
    "text.docx": (KEY, "failed", "broken"),
    "locked.docx": (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "failed", "encrypted"),
    "bomb.docx": (samples.zip_of_spaces(60), "skipped", "too large"),
    "photo.jpg": (b"\xff\xd8\xff", "skipped", "type"),
}


def test_what_cannot_be_read_is_listed_with_its_reason_and_the_rest_is_indexed(notes):
    os.truncate(notes.write("huge.md", KEY), 51 << 20)
    os.mkfifo(notes / "pipe.md")
    notes.write(os.fsdecode(b"caf\xe9.md"), KEY)
    good = {"a.md": KEY, "b.md": BOILER, "c.md": BIKE}
    notes.watch(good | {name: content for name, (content, _, _) in UNREADABLE.items()})
    assert notes.texts() == good
    expected = UNREADABLE | {
        "huge.md": (..., "skipped", "too large"),
        "pipe.md": (..., "skipped", "type"),
        "caf\ufffd.md": (..., "skipped", "not UTF-8"),
    }
    files = notes.files()
    assert files.keys() == {*good, *expected}
    for name, (_, state, word) in expected.items():
        assert (files[name].state, word in files[name].reason) == (state, True), files[name]


@pytest.mark.parametrize(
    "front", ["title: [unclosed\nsort: spare", "a: b: c", "a: &x [spare]\nb: *x"]
)
def test_a_note_with_broken_front_matter_is_searchable_and_untouched(notes, memory, front):
    file = notes.write("a.md", content := f"---\n{front}\n---\n{KEY}\n")
    before = file.stat().st_mtime_ns
    notes.watch()
    assert KEY in memory.search("where is the spare key?")[0].memory.text
    assert front in notes.texts()["a.md"]
    assert "front matter" in notes.files()["a.md"].reason
    assert (file.read_text(), file.stat().st_mtime_ns) == (content, before)
    assert list(notes.path.iterdir()) == [file]


def test_front_matter_and_tags_become_metadata_that_filters_and_finds(notes, memory):
    front = "---\nstatus: draft\nfloor: 3\ntags: home, todo\naliases: [Zanzibar]\n---\n"
    notes.watch({"a.md": f"{front}{KEY} #urgent `#code` #12 #ff0000 a#b", "b.md": BOILER})
    (chunk,) = memory.list(kinds=["semantic"], metadata={"status": "draft", "floor": 3})
    assert chunk.metadata["tags"] == ["home", "todo", "urgent"]
    assert [memory.search(word)[0].memory.id for word in ("todo", "Zanzibar")] == [chunk.id] * 2


def test_a_note_is_found_by_its_name(notes, memory):
    notes.watch({"Sourdough starter.md": "Feed it twice a day.", "b.md": "Feed it once a week."})
    hit = memory.search("how often do I feed the sourdough?")[0]
    assert hit.memory.source.name == "notes/Sourdough starter.md"


def test_the_date_is_the_front_matters_or_else_the_files(notes, connect):
    dates = {"iso": "2024-03-01", "words": "1 March 2024", "zoned": "2024-03-01T09:00:00+01:00"}
    dates |= {"ambiguous": "01/02/2024", "none": ""}
    for name, written in dates.items():
        os.utime(notes.write(f"{name}.md", f"---\ndate: {written}\n---\n{KEY}"), (0, 1e9))
    connect(timezone="Asia/Tokyo").sources.watch(notes.path)
    found = {name: notes.sync().chunks(f"{name}.md")[0].occurred_at for name in dates}
    assert found["iso"] == found["words"] == datetime(2024, 2, 29, 15, tzinfo=UTC)
    assert found["zoned"] == datetime(2024, 3, 1, 8, tzinfo=UTC)
    assert found["ambiguous"] == found["none"] == datetime.fromtimestamp(1e9, UTC)
    assert "ambiguous" in notes.files()["ambiguous.md"].reason


def test_secrets_are_redacted_in_every_format_and_talk_about_them_is_not(notes, memory):
    token, commit = "ghp_" + "q7R2x9K4mZ" * 3 + "a1B2c3", "3f786850e387550fdab836ed7e6dc881de23001b"
    label, body = "PRIVATE KEY-----", "MIIEv9Kx4mZq7R2" * 4
    key = [f"-----BEGIN {label}", body, body, f"-----END {label}"]
    talk = f"Rotate the password monthly, since {commit}."
    notes.watch(
        {
            "a.md": f"---\nnote: {token}\ntitle: {token}\n---\n# {token}\n{token}\n\n{talk}",
            "a.py": f"TOKEN = '{token}'",
            "a.html": f"<p>{token}</p>",
            "a.pdf": samples.pdf([token, *key]),
            "a.docx": samples.word(token, *key),
            f"{token}.md": KEY,
        }
    )
    stored = repr([vars(record.memory) for record in memory.export()])
    assert (token in stored, body in stored, talk in stored) == (False, False, True)
    assert len(notes.indexed()) == 5


def test_a_secret_under_its_heading_or_beside_its_name_is_redacted(notes):
    notes.watch(
        {
            "a.md": "## Wifi password:\nhunter2xyz9",
            "b.md": "| A | B |\n| - | - |\n| Password | hunter2xyz9 |\n| secret | Uint8Array |",
            "c.html": "<table><tr><td>Password:</td><td>hunter2xyz9</td></tr></table>",
        }
    )
    assert [text.count("[redacted]") for text in notes.texts().values()] == [1, 1, 1]
    assert "hunter" not in repr(notes.texts())


def test_front_matter_keeps_its_values_as_written(notes):
    kept = {"zip": "01234", "time": "12:30", "no": "NO", "v": "1.10", "due": "2024-02-30"}
    lines = "".join(f"{key}: {value}\n" for key, value in kept.items())
    notes.watch({"a.md": f"---\n{lines}n: 3\nx: 0.5\ndone: true\nnone:\n---\n{KEY}"})
    assert notes.chunks()[0].metadata == kept | {"n": 3, "x": 0.5, "done": True, "none": None}


def test_a_note_is_found_by_one_tag_its_description_and_the_day_in_its_name(notes, memory):
    front = "---\ntags: [home, todo]\ndescription: my levain\n---\n"
    (chunk, _) = notes.watch({"2024-01-15.md": front + KEY, "b.md": BOILER}).chunks()
    assert [found.id for found in memory.list(path=notes.path, metadata={"tags": "todo"})] == [
        chunk.id
    ]
    for query in ("levain", "what did I do on 15 January 2024?"):
        assert memory.search(query)[0].memory.id == chunk.id


def test_a_long_document_leaves_a_place_for_another(notes, memory):
    manual = "".join(f"# Step {number}\n{BOILER}\n" for number in range(12))
    notes.watch({"a.md": f"# Step 12 of the heating\n{BOILER}", "manual.md": manual})
    hits = memory.search("when is the boiler serviced?", k=4)
    assert {hit.memory.source.name for hit in hits} == {"notes/a.md", "notes/manual.md"}
    assert hits[-1].signals["crowding"] < 0


def test_a_tag_of_several_lines_moves_the_lines_after_it(notes):
    notes.watch({"a.html": f'<p><a\n  href="a>b"\n  title=it\'s\n>{KEY}</a></p>'})
    assert cited(notes.chunks()[0]) == (4, 4)


def test_code_that_is_cut_within_a_function_keeps_its_indentation(notes):
    notes.watch({"a.py": "def fill():\n" + "    total = total + weight * 2\n" * 60})
    assert all(chunk.text.startswith("fill\n    total") for chunk in notes.chunks()[1:])
    assert len(notes.chunks()) > 2


def test_utf8_is_not_taken_for_a_code_page_and_a_code_page_is_named(notes):
    text = "Old pages say charset=windows-1252 for a café."
    notes.watch({"a.md": text, "b.md": text.encode("cp1252")})
    assert notes.texts() == {"a.md": text, "b.md": text}
    assert notes.files()["a.md"].reason is None
    assert "read as cp1252" in notes.files()["b.md"].reason
