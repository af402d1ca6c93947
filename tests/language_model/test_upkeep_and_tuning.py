"""The model words summaries and questions for a caller who waits, and answers probes."""

import io

import pytest

import cofio
from tests.language_model.stand_in import fails, says, slow
from tests.upkeep.samples import DEPLOYS, GARDEN, add, record, texts

RETOLD = "Tomatoes and basil were planted and watered in the garden, which gave 900 grams."
HOME, DOG = "I live in Porto", "My dog is called Biscuit"
ALL = {"min_recalls": 0, "min_age_days": 0}


def test_the_model_words_a_summary_only_when_it_is_applied(memory, model):
    episodes = record(memory, GARDEN)
    model.script(RETOLD)
    assert memory.consolidate().bundles and not model.requests
    (bundle,) = memory.consolidate(apply=True).bundles
    assert bundle.text == memory.get(bundle.memory_id).text
    assert bundle.text.endswith(f":\n{RETOLD}")
    memory.forget(episodes[2])
    assert "900" not in memory.get(bundle.memory_id).text


@pytest.mark.parametrize(
    ("reply", "cause", "calls", "timeout"),
    [
        (
            "Tomatoes were grown in the garden, and the billing service was deployed.",
            "left out",
            2,
            60,
        ),
        (f"{RETOLD} Bertha ate 12.", "made up", 2, 60),
        (fails(400), "the language model at", 1, 60),
        (slow(), "the language model at", 1, 3),
    ],
    ids=["vague", "inventive", "refusing", "slow"],
)
def test_without_a_good_reply_the_episodes_own_words_stand(
    memory, model, reply, cause, calls, timeout
):
    record(memory, GARDEN + DEPLOYS)
    model.script(reply)
    preview, applied = memory.consolidate(), memory.consolidate(timeout=timeout, apply=True)
    assert [b.text for b in applied.bundles] == [b.text for b in preview.bundles]
    assert applied.notes[0].startswith("2 of the summaries") and cause in applied.notes[0]
    assert len(model.requests) == calls


def test_what_is_erased_while_the_model_works_reaches_no_summary_or_dataset(memory, model):
    episodes, (home, dog) = record(memory, GARDEN), add(memory, [HOME, DOG])
    model.script(lambda request: memory.forget(episodes[2]) and RETOLD)
    assert not memory.consolidate(apply=True).bundles
    assert not list(memory.list(kinds=["summary"]))

    model.script(lambda request: memory.forget(dog) and fails(400), fails(400))
    dataset = memory.parametric.export_dataset(file := io.BytesIO(), **ALL)
    assert [m.id for m in dataset.memories] == [home.id]
    assert b"Biscuit" not in file.getvalue()
    assert dataset.notes[0].startswith("Rules wrote some of the questions")


def test_the_model_writes_a_datasets_first_questions(memory, model):
    memory.add(HOME)
    model.script(says({"questions": ["Which city do I live in?", "Why do I live in Porto?"]}))
    assert not memory.parametric.export_dataset(file := io.BytesIO(), **ALL).notes
    assert b"Which city do I live in?" in file.getvalue().splitlines()[0]
    assert b"Why do" not in file.getvalue()


def test_a_probe_asks_the_endpoint_for_the_tuned_model(memory, model):
    memory.parametric.register_model("mini")
    memory.parametric.mark_consolidated(add(memory, [HOME, DOG]), model="mini")
    model.script(fails(404))
    with pytest.raises(cofio.Conflict, match="no mark changed"):
        memory.parametric.probe("mini")

    model.script(lambda request: "In Porto." if "live" in request.material else says(""))
    assert memory.parametric.probe("mini").score == 0.5
    assert texts(memory.parametric.known("mini")) == [HOME]
    assert {(r.body["model"], len(r.body["messages"])) for r in model.requests} == {("mini", 1)}
