import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cofio_daemon.domain.kinds import Section
from cofio_daemon.learn.findings import (
    Choice,
    ConceptValue,
    GoalNews,
    NewGoal,
    ProfileValue,
    Relationship,
    Report,
    Statement,
    WorkingValue,
)
from cofio_daemon.learn.rules.cleaning import own_words
from cofio_daemon.learn.rules.extracting import extract
from cofio_daemon.recall.block import CLOSING, OPENING
from tests.learn.rules.labelled import FILES, score


def test_what_is_learned_is_right():
    result = score(*FILES)
    assert result.precision >= 0.97, result.wrong


@pytest.mark.parametrize(
    "file", [file for file in FILES if file.stem != "nothing_to_learn"], ids=lambda file: file.stem
)
def test_little_is_missed(file):
    result = score(file)
    assert result.recall >= 0.9, result.missed


@pytest.mark.parametrize(
    "message",
    [
        "I gave my sister the kiln, which I use for glazing",
        "I am packing towels and drinks in my bag",
        "I want a small do, kind of like my cousins had",
        "I've heard that cats can swim",
        "I bought a bag of rice",
        "I have a container",
        "I've been taking classes every Monday",
        "my inbox is a warzone",
        "I'm married to my job",
        "I'm not a lawyer but that seems odd",
        "Amazon owns Twitch",
        "Larry Page founded Google",
        "load the MIMIC-3 tables",
        "in skyrim I live in Whiterun",
        "Always check twice, my grandma said",
        "I live in Leeds. I have a cat.\n\nCan you polish this?",
        'I live in Leeds. "Come home, now," she said.',
        "Match my style:\n\nMy name is Greg. " + "The hall was full that night. " * 40,
        "import { nav } from '../slices/nav';",
    ],
)
def test_junk_is_not_learned(message):
    assert extract(message) == []


@pytest.mark.parametrize(
    ("message", "kind", "text"),
    [
        ("i have a dog named rex", "fact", "User has a dog named Rex"),
        ("im alergic to peanuts!", "fact", "User is allergic to peanuts"),
        ("I don't drink coffee anymore", "fact", "User no longer drinks coffee"),
        ("I'm not vegan any more", "fact", "User is no longer vegan"),
        ("i dont eat pork", "fact", "User does not eat pork"),
        ("I always drink tea", "fact", "User always drinks tea"),
        ("I study physics", "fact", "User studies physics"),
        ("My sister lives in Porto.", "fact", "User's sister lives in Porto"),
        ("me and my wife are vegetarian", "fact", "User and their wife are vegetarian"),
        ("I have a friend who drives me home", "fact", "User has a friend who drives them home"),
        ("I switched to a firm, flat bed", "fact", "User switched to a firm, flat bed"),
        ("remember that invoices go to Dana", "fact", "Invoices go to Dana"),
        ("Remember: Dana is off on Fridays", "fact", "Dana is off on Fridays"),
        ("we deploy on Fridays", "fact", "The team deploys on Fridays"),
        ("our API listens on port 5433", "fact", "The team's API listens on port 5433"),
        ("I prefer tabs over spaces", "preference", "User prefers tabs over spaces"),
        ("I like my steak rare", "preference", "User likes their steak rare"),
        ("from now on, please ask me first", "rule", "Ask the user first"),
        ("pls dont call me", "rule", "Do not phone the user"),
        ("STOP SENDING ME OFFERS", "rule", "Do not send the user offers"),
        ("we moved! new address is 7 Quay St", "fact", "User's address is now 7 Quay St"),
        ("I switched to a Pixel 8 and now the app wont open", "fact", "User switched to a Pixel 8"),
        ("don't ever run `git push -f`", "rule", "Never run `git push -f`"),
        ("learned the hard way not to skip backups", "lesson", "Do not skip backups"),
    ],
)
def test_a_statement_stands_by_itself(message, kind, text):
    assert extract(message) == [Statement(kind, text)]


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("i live in new york", [ProfileValue("location", "New York")]),
        ("I left Siemens", [ProfileValue("employer", "Siemens", ended=True)]),
        ("I want to learn Spanish by June", [NewGoal("Learn Spanish", "June")]),
        ("I'm halfway through my thesis", [GoalNews("thesis", progress=0.5)]),
        ("MY NAME IS TOM OKAFOR", [ProfileValue("name", "Tom Okafor")]),
        (
            "we use pnpm here, never use npm",
            [Statement("fact", "The team uses pnpm"), Statement("rule", "Never use npm")],
        ),
        ("we moved to Postgres", [Choice("Postgres")]),
        (
            "We went from Redis to Postgres for the job queue because it is simpler",
            [Choice("Postgres", "job queue", "Redis", "it is simpler")],
        ),
        (
            "bo reports to marit",
            [Statement("fact", "Bo reports to Marit"), Relationship("Bo", "reports_to", "Marit")],
        ),
        ("why does PAY-12 fail?", [WorkingValue("identifier", "PAY-12")]),
        ("fix the PAY-1 bug", [WorkingValue("identifier", "PAY-1")]),
        ("I work as a stevedore", [ProfileValue("role", "stevedore")]),
        ("I'm a nurse. Can you summarize that?", [ProfileValue("role", "nurse")]),
        ("Still failing. Still failing!", [Report(success=False)]),
        ("my username is [redacted]", []),
        ("User lives in Ghent", []),
    ],
)
def test_other_findings(message, found):
    assert extract(message) == found


def test_a_registered_concept_takes_the_place_of_a_fact():
    message = "my shoe size is 43"
    assert extract(message, concepts={"shoe_size": ""}) == [ConceptValue("shoe_size", "43")]
    assert extract(message) == [Statement("fact", "User's shoe size is 43")]


def test_a_speaker_is_not_the_owner():
    message = "I live in Ghent. Always use tabs. My goal is to swim a mile. That worked. See PAY-1."
    assert extract(message, speaker="Bo") == [
        Statement("fact", "Bo lives in Ghent"),
        Relationship("Bo", "lives_in", "Ghent"),
    ]


def test_own_words_leave_out_what_others_wrote():
    message = "I'm vegan.\n> I eat beef\nSummarize this:\n```\nI fish\n```\nWhat should I cook?"
    assert own_words(message) == "I'm vegan.\nWhat should I cook?"


def test_a_huge_message_is_read_at_its_ends():
    message = "I live in Ghent.\n" + "Lorem ipsum dolor.\n" * 50_000 + "\nI work at Barco."
    assert extract(message) == [
        ProfileValue("location", "Ghent"),
        ProfileValue("employer", "Barco"),
    ]


TEACHING = ["I live in Ghent.", "Always use tabs.", "Marit leads Atlas.", "that worked", "PAY-12"]
PIECES = [*TEACHING, *",:?\"'`(\n", "I", "my", "we", "and", "is", "a", "because", "\\1", "{kin}"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=14).map(" ".join)
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


@quick
@given(texts, st.sampled_from([None, "Bo", "\\1 {x}"]))
def test_any_text_can_be_read(text, speaker):
    found = extract(text, speaker=speaker)
    assert len(set(found)) == len(found)
    assert all(finding.text.strip() for finding in found if isinstance(finding, Statement))


@quick
@given(texts.filter(lambda text: "```" not in text), st.booleans())
def test_code_teaches_nothing(text, closed):
    assert extract(f"```\n{text}\n" + "```" * closed) == []


@quick
@given(st.lists(texts, min_size=1, max_size=3), st.sampled_from(Section))
def test_the_block_teaches_nothing_even_when_damaged(lines, section):
    body = f"## {section}\n" + "".join(f"- {' '.join(line.split())}\n" for line in lines)
    for block in (OPENING + body + CLOSING, OPENING + body, body + CLOSING, body):
        assert extract(block) == []


@pytest.mark.parametrize(
    "message",
    [
        "I live in London. Sorry, I meant Luton",
        "I live in Leeds, no wait, Sheffield",
        "my email is jo@example.com. oops typo, it's joe@example.com",
        "My number is 07700 900111. No that's the old one",
        "I cancelled my subscription. Actually no, I only paused it",
        "we switched from Jest to Vitest last year but switched back",
        "the server runs on port 3000 but it should be 8080",
        "our staging db is on Postgres 14, I think",
        "never commit .env files. well except .env.example",
        "Here's my test data. My name is John Doe.",
        "My character is a bard. I have a horse named Pip",
        "the bot replied I am a doctor",
        "e.g. I live in Paris",
        "I'm based in Lyon for the summer",
        "my order number is 55512345678",
        "don't r\u0131ng me",
    ],
)
def test_what_is_taken_back_made_up_or_passing_teaches_nothing(message):
    assert extract(message) == []


@pytest.mark.parametrize(
    "message",
    [
        "I live in London. No wait, I live in Luton",
        "I live in Luton. Sorry, I meant to ask about trains",
        "I live in Luton. There is actually no station near me",
        "I have lived in Luton for six months",
        "I live in Luton. Until Friday I am in Rome.",
        "I live in Luton. Unless I say otherwise, answer in French.",
        "Never use mock data in production. I live in Luton.",
        "I prefer short answers and I live in Luton",
    ],
)
def test_what_is_not_taken_back_stands(message):
    homes = [found for found in extract(message) if isinstance(found, ProfileValue)]
    assert homes == [ProfileValue("location", "Luton")]


def test_a_language_that_is_spoken_badly_stays_out_of_the_profile():
    assert extract("I speak French badly") == [Statement("fact", "User speaks French badly")]
