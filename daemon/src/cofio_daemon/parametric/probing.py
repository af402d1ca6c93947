"""Checks that a model knows what it is marked as knowing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cofio_daemon.domain.errors import Reason, Refusal, invalid
from cofio_daemon.domain.memory import Memory
from cofio_daemon.language_model import LanguageModel, ModelFailed, NoUsableText
from cofio_daemon.parametric.models import unmark
from cofio_daemon.quiz.grading import is_right
from cofio_daemon.quiz.writing import quiz_of
from cofio_daemon.write.outcome import Result
from cofio_daemon.write.retries import Request
from cofio_daemon.write.transaction import Transaction
from cofio_daemon.write.writer import Writer

_REPLY_TOKENS = 400


class Answer(NamedTuple):
    memory_id: str
    version: int
    question: str
    reply: str | None = None
    right: bool = False


def questions_about(memories: Iterable[Memory]) -> list[Answer]:
    return [
        Answer(memory.id, memory.version, question)
        for memory in memories
        if (quiz := quiz_of(memory))
        for question in quiz.held_back
    ]


def ask_endpoint(model: LanguageModel | None, questions: Iterable[Answer]) -> list[Answer]:
    if model is None:
        raise invalid("ask", "is needed, unless language_model.url is set to a server of the model")

    def reply_to(question: str) -> str:
        try:
            # With no instructions, as it was trained.
            return model.write("", question, most_tokens=_REPLY_TOKENS)
        except NoUsableText:
            return ""
        except ModelFailed as failure:
            raise Refusal(Reason.LANGUAGE_MODEL_FAILED, f"no mark changed: {failure}") from None

    return [asked._replace(reply=reply_to(asked.question)) for asked in questions]


def grade(
    writer: Writer, request: Request, model: str, known: Sequence[Memory], answers: Iterable[Answer]
) -> dict[str, Any]:
    versions = {(memory.id, memory.version): memory for memory in known}
    graded = []
    for place, answer in enumerate(answers):
        if answer.reply is None:
            raise invalid(f"answers[{place}].reply", "must be given; it may be empty")
        if memory := versions.get((answer.memory_id, answer.version)):
            graded.append(answer._replace(right=is_right(memory, answer.question, answer.reply)))
    grades = defaultdict[str, set[bool]](set)
    for answer in graded:
        grades[answer.memory_id].add(answer.right)

    def decide(tx: Transaction) -> Result:
        report: dict[str, Any] = {"kept_ids": [], "dropped_ids": []}
        for memory in known:
            if (stored := tx.find(memory.id)) and stored.version == memory.version:
                passed = grades[memory.id] == {True}
                report["kept_ids" if passed else "dropped_ids"].append(memory.id)
                if not passed:
                    unmark(tx, model, stored)
        return Result(report=report)

    report = writer.write(request, decide).report
    kept, dropped = len(report["kept_ids"]), len(report["dropped_ids"])
    return report | {"score": kept / max(kept + dropped, 1), "answers": graded}
