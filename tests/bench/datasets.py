"""Reads the public data sets. None of them is part of this project.

LoCoMo: Maharana et al. 2024, CC BY-NC 4.0. LongMemEval: Wu et al. 2024, MIT.
PrefEval: Zhao et al. 2025, CC BY-NC 4.0.
"""

import gzip
import json
import random
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from pydoc_data.topics import topics


@dataclass(frozen=True)
class Item:
    """Something to store. It is a message if it has a session."""

    name: str
    text: str
    kind: str = "message"
    session: str | None = None
    role: str | None = None
    speaker: str | None = None
    at: datetime | None = None

    @property
    def spoken(self):
        return f"{self.speaker}: {self.text}" if self.speaker else self.text


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]
    category: str = ""


@dataclass(frozen=True)
class Case:
    """One user's store, and what is asked of it."""

    items: list[Item]
    questions: list[Question]


@dataclass
class Data:
    locomo: list[dict] = field(default_factory=list)
    longmemeval: list[dict] = field(default_factory=list)
    #: One list for each topic.
    prefeval: list[list[dict]] = field(default_factory=list)


def read(paths):
    """Each path is a file or a folder of them. A file's fields tell which set it is from."""
    data = Data()
    for path in map(Path, paths):
        for file in sorted(path.rglob("*.json*")) if path.is_dir() else [path]:
            opener = gzip.open if file.suffix == ".gz" else open
            with opener(file, "rb") as stream:
                records = json.load(stream)
            fields = records[0] if isinstance(records, list) and records else {}
            if "conversation" in fields and "qa" in fields:
                data.locomo += records
            elif "haystack_sessions" in fields:
                data.longmemeval += records
            elif "preference" in fields and "question" in fields:
                data.prefeval.append(records)
            else:
                raise ValueError(f"{file} is not a file of LoCoMo, LongMemEval or PrefEval")
    return data


_CATEGORIES = {1: "several pieces", 2: "time", 3: "inference", 4: "one piece"}


def locomo(sample):
    """The fifth category is left out: its questions have no answer."""
    talk = sample["conversation"]
    items = [
        Item(
            turn["dia_id"],
            turn["text"] + (f" [shares {c}]" if (c := turn.get("blip_caption")) else ""),
            session=session,
            role="user",
            speaker=turn["speaker"],
            at=_time(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y"),
        )
        for session in talk
        if re.fullmatch(r"session_\d+", session)
        for turn in talk[session]
    ]
    names = {item.name for item in items}
    questions = [
        Question(qa["question"], evidence, _CATEGORIES[qa["category"]])
        for qa in sample["qa"]
        if qa["category"] in _CATEGORIES
        and (evidence := frozenset(_turn_ids(" ".join(qa["evidence"])) & names))
    ]
    return Case(items, questions)


def _turn_ids(evidence):
    # Some strings hold several ids, and some a stray colon or zero.
    return {f"D{int(a)}:{int(b)}" for a, b in re.findall(r"D:?(\d+):(\d+)", evidence)}


def longmemeval(record, roles=("user",)):
    """It has no question if none of these roles gave the evidence."""
    items, evidence = [], set()
    sessions = zip(record["haystack_dates"], record["haystack_sessions"], strict=True)
    for number, (date, turns) in enumerate(sessions):
        at = _time(date, "%Y/%m/%d (%a) %H:%M")
        for place, turn in enumerate(turns):
            if turn["role"] in roles and turn["content"].strip():
                name = f"{number}:{place}"
                items.append(
                    Item(name, turn["content"], session=f"s{number}", role=turn["role"], at=at)
                )
                evidence |= {name} if turn.get("has_answer") else set()
    question = Question(record["question"], frozenset(evidence), record["question_type"])
    return Case(items, [question] if evidence else [])


def prefeval(by_topic, deals=5):
    """Each store holds one preference from each topic.

    Which ones meet in a store moves the result by a point or two, so they are dealt several times.
    """
    shuffled = random.Random(1).sample
    return [
        Case(
            [Item(f"p{n}", row["preference"], "preference") for n, row in enumerate(rows)],
            [Question(row["question"], frozenset([f"p{n}"])) for n, row in enumerate(rows)],
        )
        for _ in range(deals)
        for rows in zip(*(shuffled(rows, len(rows)) for rows in by_topic), strict=False)
    ]


def documentation(count):
    """Passages of the language reference that comes with Python."""
    paragraphs = (" ".join(part.split()) for text in topics.values() for part in text.split("\n\n"))
    passages = list(dict.fromkeys(text for text in paragraphs if 300 <= len(text) <= 1500))
    return [Item(f"doc{n}", text, "semantic") for n, text in enumerate(passages[:count])]


def unrelated_questions():
    return Path(__file__).with_name("unrelated_questions.txt").read_text("utf-8").splitlines()


def _time(text, pattern):
    return datetime.strptime(text, pattern).replace(tzinfo=UTC)
