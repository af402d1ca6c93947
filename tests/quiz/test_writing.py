import pytest
from hypothesis import given
from hypothesis import strategies as st

from cofio_daemon.domain.details import (
    ConceptDetails,
    DecisionDetails,
    DecisionState,
    ProcedureDetails,
    SkillDetails,
    StrategyDetails,
    StrategyOutcome,
)
from cofio_daemon.quiz.grading import is_right
from cofio_daemon.quiz.writing import quiz_of
from cofio_daemon.text.secrets import REDACTED
from tests.quiz.memories import memory


def detailed(kind, details):
    return memory(details.describe(), kind, details=details)


def rule(text):
    return memory(text, "rule")


def slot(name, value):
    return memory(value, "profile", key=f"profile.{name}")


FAILED = StrategyDetails("flaky tests", "adding retries", StrategyOutcome.FAILURE, failures=1)
FIRST_QUESTIONS = {
    "Which port does the database listen on?": memory("The database listens on port 5433"),
    "When does my passport expire?": memory("My passport expires in June 2031"),
    "How long are logs retained?": memory("Logs are retained for 90 days"),
    "How many cats do I have?": memory("User has two cats, Miso and Udon"),
    "Who owns the search indexer?": memory("Priya owns the search indexer"),
    "What do I do for a living?": memory("I'm a nurse"),
    "What am I allergic to?": memory("The user is allergic to penicillin"),
    "What don't I drink?": memory("I don't drink alcohol", "preference"),
    "What do I prefer over unittest?": memory("Prefers pytest over unittest", "preference"),
    "What did we choose over Pulumi?": memory(
        "We chose Terraform over Pulumi because ops knows it"
    ),
    "What happens if I skip lunch?": memory("I get a headache if I skip lunch", "lesson"),
    "How do I reset the data?": memory("To reset the data, run make seed", "procedure"),
    "What kind of units should you use?": rule("Use metric units"),
    "What should you do before committing?": rule("Always run the linter before committing"),
    "What should you call me?": rule("Call me Sam"),
    "Where do I live?": slot("location", "Porto"),
    "Who is my manager?": slot("manager", "Hana Sato"),
    "What is the shoe size?": detailed("fact", ConceptDetails("shoe_size", "everything", 43)),
    "What did we decide about the job queue?": detailed(
        "decision", DecisionDetails("Job queue", "Redis", ("SQS",), "we run it already")
    ),
    "How do I descale the kettle?": detailed(
        "procedure",
        ProcedureDetails("Descale the kettle", ("Run it", "Let it run dry")),
    ),
    "What does the triage skill do?": detailed(
        "skill", SkillDetails("triage", "Sorts bug reports by urgency")
    ),
    "What failed for flaky tests?": detailed("strategy", FAILED),
}


@pytest.mark.parametrize("question", FIRST_QUESTIONS)
def test_a_memory_is_asked_for_in_plain_words(question):
    assert quiz_of(FIRST_QUESTIONS[question]).questions[0] == question


@pytest.mark.parametrize("asked", FIRST_QUESTIONS.values(), ids=FIRST_QUESTIONS)
def test_the_answer_passes_every_phrasing_and_an_echo_passes_none(asked):
    quiz = quiz_of(asked)
    assert len({*quiz.questions}) >= 3
    assert quiz.held_back
    assert not {*quiz.questions} & {*quiz.held_back}
    for question in quiz.questions + quiz.held_back:
        assert is_right(asked, question, quiz.answer)
        assert not is_right(asked, question, question.replace("?", "."))


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        (
            memory("User plays the cello and sings in a choir"),
            "You play the cello and sing in a choir.",
        ),
        (memory('My motto is "I try"'), 'Your motto is "I try".'),
        (memory("User sessions are kept in Redis"), "User sessions are kept in Redis."),
        (rule("Don't email me on Sundays"), "I should not email you on Sundays."),
        (
            detailed("strategy", FAILED),
            "For flaky tests, this did not work: adding retries.",
        ),
    ],
)
def test_the_answer_is_in_the_assistants_voice(said, answer):
    assert quiz_of(said).answer == answer


@pytest.mark.parametrize(
    "unfit",
    [
        memory("It is on the left"),
        memory("I like jazz"),
        memory("Is the database on port 5433?"),
        memory("Die Datenbank läuft auf Port 5433"),
        memory(f"The API key is {REDACTED}"),
        memory("The database listens on port 5433. " * 40),
        detailed("decision", DecisionDetails("Queue", "SQS", state=DecisionState.REVERTED)),
    ],
    ids=["no subject", "many answers", "question", "German", "secret", "long", "reverted"],
)
def test_some_memories_have_no_quiz(unfit):
    assert quiz_of(unfit) is None


WORDS = """I we User user's the my a is are not never has to on in at of for if when called every
    use keep likes running 5 3pm Monday Porto and but , : = . ( ` " - _ é Chose""".split()  # noqa: SIM905
TEXTS = (st.lists(st.sampled_from(WORDS), min_size=1).map(" ".join) | st.text()).filter(str.strip)


@given(TEXTS, TEXTS)
def test_any_text_gets_no_quiz_or_one_that_its_answer_passes(text, name):
    procedure = detailed("procedure", ProcedureDetails(name, (text,)))
    for odd in (memory(text), rule(text), slot(name, text), procedure):
        quiz = quiz_of(odd)
        assert quiz is None or is_right(odd, quiz.held_back[0], quiz.answer)


@pytest.mark.parametrize("letter", ["\u0131", "\u0130"])
def test_a_turkish_i_is_not_the_first_person(letter):
    assert "Oslo" in quiz_of(memory(f"{letter} moved to Oslo")).answer
