"""The pairs are model-labelled: `dup` says the same, `con` contradicts, and `dis` both hold."""

from collections import Counter
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cofio_daemon.claims.comparing import Verdict, compare, disagree_by_meaning
from cofio_daemon.claims.reading import read_claim
from cofio_daemon.text.words import terms

SAME, REPLACES, MAY_DISAGREE, DISTINCT = Verdict


def pairs(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines]


def verdict(stored, new):
    claims = read_claim(stored), read_claim(new)
    return compare(*claims) if all(claims) else DISTINCT


@pytest.mark.parametrize(("name", "caught"), [("pairs.tsv", 0.95), ("pairs_harder.tsv", 0.8)])
def test_labelled_pairs_meet_the_targets(name, caught):
    dup, con, dis = (
        Counter(verdict(stored, new) for label, stored, new in pairs(name) if label == wanted)
        for wanted in ("dup", "con", "dis")
    )
    assert con[SAME] == dis[SAME] == 0
    assert dis[REPLACES] <= 0.02 * dis.total()
    assert dis[MAY_DISAGREE] <= 0.15 * dis.total()
    assert con[REPLACES] + con[MAY_DISAGREE] >= caught * con.total()
    assert dup[MAY_DISAGREE] <= 0.1 * dup.total()


def test_a_paraphrase_replaces_only_where_two_names_are_one_thing():
    rows = pairs("pairs.tsv") + pairs("pairs_harder.tsv")
    lost = {old for label, old, new in rows if label == "dup" and verdict(old, new) is REPLACES}
    assert lost <= {"User works at Meta"}


@pytest.mark.parametrize(
    ("stored", "new", "expected"),
    [
        ("I live in Tallinn", "The user lives in Tallinn.", SAME),
        ("User has 2 children", "I have two kids", SAME),
        ("I like jazz", "I really like jazz", SAME),
        ("I don't like jazz", "I honestly don't like jazz", SAME),
        ("My son wants a bike", "My son definitely wants a bike", SAME),
        ("I prefer tabs to spaces", "I prefer tabs over spaces", SAME),
        ("Ana prefers cycling to driving", "Ana prefers cycling rather than driving", SAME),
        ("I use Vim", "I'm using Vim", SAME),
        ("We don't use Jira", "We aren't using Jira", SAME),
        ("Bo works at Canva", "Bo is working at Canva", SAME),
        ("I don't like jazz", "I don't really like jazz", DISTINCT),
        ("I use Vim", "I upgraded to the Plus plan", DISTINCT),
        ("I'm allergic to nuts", "I'm really allergic to nuts", DISTINCT),
        ("I prefer calls to Bo", "I prefer calls over Bo", DISTINCT),
        ("I use Vim", "I was using Vim", DISTINCT),
        ("I use Vim", "I'm using Vim today", DISTINCT),
        ("I use Vim", "I'm not using Vim", REPLACES),
        ("I prefer tabs to spaces", "I prefer spaces over tabs", REPLACES),
        ("The boiler is serviced in October", "The boiler is serviced in March", MAY_DISAGREE),
        ("The car gets inspected in May", "The car gets inspected in July", MAY_DISAGREE),
        ("We pay the bonus in December", "We pay the bonus in April", MAY_DISAGREE),
        ("The boiler was serviced in October", "The boiler was serviced in March", DISTINCT),
        ("The boiler is serviced in October", "The boiler is also serviced in March", DISTINCT),
        ("The office is cold in January", "The office is cold in February", DISTINCT),
        ("I ski in January", "I ski in March", DISTINCT),
        ("The app runs on Linux", "The app runs on macOS", DISTINCT),
        ("User likes opera", "User loves opera", DISTINCT),
        ("I prefer Python for scripting", "I prefer pytest to unittest", DISTINCT),
        ("I prefer trains to planes", "I prefer tea in the morning", DISTINCT),
        ("User lives in Munich", "User lives in Munich, Germany", DISTINCT),
        ("The heap is 512 MB", "The heap is 512 MiB", DISTINCT),
        ("Staging listens on port 5433", "Staging listens on port 5434", REPLACES),
        ("User lives in Leeds", "I moved to Porto", REPLACES),
        ("User works at Canva", "User left Canva", REPLACES),
        ("User left Canva", "User works at Canva again", REPLACES),
        ("User lives in Graz and works at AVL", "User lives in Linz", MAY_DISAGREE),
        ("User likes chess and poker", "User no longer likes poker", MAY_DISAGREE),
        ("The review is on Monday at 10am", "The review is at 3pm", MAY_DISAGREE),
        ("User also works at Lidl", "User works at Maersk", DISTINCT),
        ("User works from home", "User doesn't always work from home", DISTINCT),
        ("User is from Glasgow", "User moved to Lisbon", DISTINCT),
        ("User lives in Leeds", "User switched to Helix", DISTINCT),
        ("User's manager is Marit", "User's manager is Norwegian", MAY_DISAGREE),
        ("Our developers work at Google", "Our developers work at Meta", MAY_DISAGREE),
        ("User works at Siemens", "User works for Berlin clients", DISTINCT),
        ("The budget is tight", "The budget is secret", DISTINCT),
        ("We store sessions in Redis", "Sessions now live in Postgres", MAY_DISAGREE),
        ("3 replicas serve the index", "5 replicas serve the index", MAY_DISAGREE),
        ("Port 5433 is used for staging", "Port 5434 is used for staging", MAY_DISAGREE),
        ("The 2025 budget is 40k", "The 2026 budget is 55k", DISTINCT),
        ("Order 1001 shipped to Ghent", "Order 1002 shipped to Porto", DISTINCT),
        ("User is on the basic plan", "User upgraded to the plus plan last week", REPLACES),
        ("User is on the basic plan", "User is on the plus plan", MAY_DISAGREE),
        ("User is on the Netflix family plan", "User is on the Spotify student plan", DISTINCT),
        ("User lives at 12 Alder Row, Northby", "User's address is 9 elm close", REPLACES),
        ("User lives at 7 Quay St", "User's address is 7 Quay Street, Southport", DISTINCT),
        ("User's phone number is 07700 900123", "User's number is now 07700 900456", REPLACES),
        ("User's phone is +44 7700 900123", "User's number is 07700 900123", DISTINCT),
        ("User's home phone is 01632 960123", "User's phone is 07700 900123", DISTINCT),
        ("Do not phone the user", "Feel free to phone the user", REPLACES),
        ("The locker number is 12", "Bo's locker number is 13", DISTINCT),
    ],
)
def test_verdict(stored, new, expected):
    assert verdict(stored, new) is expected


@pytest.mark.parametrize(
    "template",
    [
        "note {}",
        "Note {}.",
        "fact number {} about volcanoes",
        "memory {} from writer 2",
        "memory 3 from writer {}",
        "This is test memory {}",
        "Run {} has an accuracy of 0.9",
        "User likes item {}",
        "User ran {} km",
        "The user has note {}",
        "Message {} of 500",
        "write {}",
        "Remember item {}",
        "Service {0} listens on port 80{0}",
        "The answer to question {0} is {0}",
        "Always check rule {}",
        "writer 3 item {}",
        "Worker {} owns the lock",
        "Item {} is the best",
        "Host {} is for testing",
    ],
)
def test_numbered_texts_stay_distinct(template):
    texts = [template.format(number) for number in (1, 2, 17, 2024)]
    assert {verdict(*two) for two in permutations(texts, 2)} == {DISTINCT}


@pytest.mark.parametrize("text", ["Where do I live?", "def f(x): return x", "word " * 100, " ", ""])
def test_what_claims_nothing_is_not_read(text):
    assert read_claim(text) is None


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Ana is based in Oslo", "Ana moved to Lisbon"),
        ("Ana relocated to Oslo", "Ana lives in Lisbon"),
        ("Ana's employer is Bosch", "Ana works at Nokia"),
        ("Ana's boss is Kim", "Ana reports to Lee"),
        ("Ana is married", "Ana is divorced"),
        ("Ana is vegan", "Ana eats cheese"),
        ("Ana's address is 12 Alder Row", "Ana moved to 9 Elm Close"),
        ("Ana is on the free tier", "Ana upgraded to the pro plan"),
        ("I'm 29", "I just turned 30"),
        ("I'm a teacher", "I'm a nurse"),
    ],
)
def test_search_terms_reach_other_wordings(stored, new):
    assert set(read_claim(new).search_terms) & set(terms(stored)) - {"ana"}


def test_a_caught_contradiction_is_found_by_more_than_the_word_user():
    unfound = {
        stored
        for label, stored, new in pairs("pairs.tsv") + pairs("pairs_harder.tsv")
        if label == "con"
        and verdict(stored, new) is not DISTINCT
        and set(terms(stored)) & set(read_claim(new).search_terms) <= {"user"}
    }
    assert unfound <= {"User is a designer at Canva"}


def test_closeness_counts_only_with_an_announced_change():
    stored = read_claim("The API is in beta")
    changed = read_claim("The API is now generally available")
    assert disagree_by_meaning(stored, changed, 0.78)
    assert not disagree_by_meaning(stored, changed, 0.3)
    assert not disagree_by_meaning(stored, read_claim("The API is documented"), 0.99)
    assert not disagree_by_meaning(stored, stored, 1.0)


WORDS = sorted({word for row in pairs("pairs.tsv") for text in row[1:] for word in text.split()})
GRAMMAR = ["I", "is", "not", "to", "of", "a", "the", "now", "and", "has", "moved", "5", "'s", ":"]
TEXTS = st.one_of(
    st.text(max_size=80),
    st.lists(st.sampled_from(WORDS) | st.sampled_from(GRAMMAR), max_size=9).map(" ".join),
)


@settings(max_examples=500, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_can_be_compared_and_is_the_same_as_itself(start, one, other):
    claims = [claim for end in (one, other) if (claim := read_claim(f"{start} {end}"))]
    for claim in claims:
        assert compare(claim, claim) is SAME
    for stored, new in permutations(claims, 2):
        assert compare(stored, new) in Verdict
        assert disagree_by_meaning(stored, new, 0.9) in (True, False)
