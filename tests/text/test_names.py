import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cofio_daemon.text.names import MOST_NAMES, name_key, names_in


def cases(table):
    rows = [line.strip().split(" => ") for line in table.strip().splitlines()]
    return [(text, names.split("|")) for text, names in rows]


NAMED = cases("""
    Zorvex reports to Quill => Zorvex|Quill
    Marit Olsen leads Atlas at Bank of America => Marit Olsen|Atlas|Bank of America
    Bank of America hired Marit => Bank of America|Marit
    Marit of Acme called => Marit|Acme
    OPS-7311 blocks Atlas OPS-7312 => OPS-7311|Atlas|OPS-7312
    FIX OPS-7311 RIGHT NOW => OPS-7311
    Quill's dog likes Marit’s Volvo => Quill|Marit|Volvo
    The Hague is where the Atlas team met The Beatles => Hague|Atlas|Beatles
    Ask Marit about Atlas, then ask MARIT again => Marit|Atlas
    Yesterday Quill flew to New York on Monday => Quill|New York
    On Friday Quill left => Quill
    I met Marit Monday morning => Marit
    New York is loud => New York
    Will Marit come? => Marit
    Émile Zoë moved to São Paulo. Łukasz stayed. => Émile Zoë|São Paulo|Łukasz
    She plays Ludwig van Beethoven in Rio de Janeiro => Ludwig van Beethoven|Rio de Janeiro
    Dr. O'Brien reads J.K. Rowling in St. Louis => O'Brien|J.K. Rowling|St. Louis
    I take vitamin D. If it helps, tell Jean-Luc => Jean-Luc
    GitHub issues about the iPhone go to IBM => GitHub|iPhone|IBM
    We use Node.js, C++ and the Stripe API => Node.js|C++|Stripe
    An Oslo-based firm bought Crate & Barrel => Oslo|Crate & Barrel
    Acme acquired Globex. Carol chairs the board. => Acme|Globex|Carol
    Lunch with Nadia on Friday => Nadia
    Customer Acme Corp uses VS Code => Acme Corp|VS Code
    iPhone and iPad => iPhone|iPad
    Manager: Quill => Quill
    1. Zorvex owns billing 2. Deploy on Fridays => Zorvex
    Marit, Quill and Zorvex met => Marit|Quill|Zorvex
    Quill, our designer, also prefers tea => Quill
    Postgres 16 is the database => Postgres
    James works at Target with my friend Hope => James|Target|Hope
    April leads the Platform team until June => April|Platform
    Max Planck lived in the US => Max Planck|US
    Marit Olsen => Marit Olsen
    We chose Postgres/Redis for Atlas => Postgres|Redis|Atlas
    We call it "Zorvex" for now => Zorvex
    She works at "Acme" => Acme
    The owner is **Quill** => Quill
""")

NAMELESS = [
    "",
    "Staging listens on port 5433",
    "User likes tea",
    "User's timezone is UTC",
    "Run 41 took 93 s",
    "Always quote the order number",
    "Caching is enabled",
    "Retries are capped. Max retries is 3. Backups run nightly.",
    "Note: Deploys fail on Monday, in January and from November-March",
    "OK, I think I'm done and I'll go",
    "The API returns a URL, two IDs and some JSON in UTF-8 with SHA-256",
    "The key is [redacted]",
    "See https://example.com/Atlas/Quill or example.com/Zorvex, or write to Marit@Example.com",
    r"Open /Users/Marit/Atlas, C:\Users\Quill and README.md",
    "It raises ValueError when DATABASE_URL is unset in `Zorvex`",
    "```\nclass Zorvex(Quill): ...\n```",
    "Getting Started With The New Build System",
    "## Tips for Better Sleep\nGo to bed early",
    "1. **Use Natural Light**: it helps",
    "NEVER DEPLOY ON FRIDAYS WITHOUT ZORVEX",
    "Please do NOT EVER FROBNICATE the cache, it is VERY slow",
    "She is a Senior Product Manager and speaks French",
    "It is in Chapter 3, due in Q3",
    "Kombucha recipes are fun",
    "Step 2: Run Migrations in Room B, please",
    "Re-running fixed it",
]


@pytest.mark.parametrize(("text", "names"), NAMED)
def test_names_are_found(text, names):
    assert names_in(text) == names


@pytest.mark.parametrize("text", NAMELESS)
def test_lookalikes_are_not_names(text):
    assert names_in(text) == []


def test_an_accent_may_be_a_character_of_its_own():
    assert names_in(unicodedata.normalize("NFD", "Zoë Ångström left")) == ["Zoë Ångström"]


def test_only_the_first_names_are_given():
    tickets = [f"OPS-{number}" for number in range(40)]
    assert names_in(" ".join(tickets)) == tickets[:MOST_NAMES]


@pytest.mark.parametrize(
    "spellings",
    [
        ["The Hague", "hague", " the\xa0 HAGUE "],
        ["Zoë", "ZOE\u0308", "Ｚｏë"],
        ["O'Brien", "o’brien"],
        ["Straße", "STRASSE"],
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(map(name_key, spellings))) == 1


def test_different_names_keep_their_keys():
    assert len(set(map(name_key, ["Theo", "o", "The", "", "Peña", "Pena", "C", "C++"]))) == 8


@pytest.mark.parametrize(
    "unit", ["A", "The ", "Aa-", "A. ", "`", "[redacted", "a/", "Bank of ", "\n"]
)
def test_a_huge_repetitive_text_is_read(unit):
    assert names_in(unit * (200_000 // len(unit)) + "x") == []


PIECES = re.split(
    "/", "Marit/The/of/Bank/'s/-/./,/:/Dr./A/I/OPS-1/NOT/é/É/\n/**/&/van/e/-based/New"
)


@given(st.lists(st.sampled_from([*PIECES, " ", " ", " "])).map("".join) | st.text())
def test_every_name_is_distinct_and_stands_in_the_text(text):
    names = names_in(text)
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    assert all(name and name in plain for name in names)
    assert len(set(map(name_key, names))) == len(names)
