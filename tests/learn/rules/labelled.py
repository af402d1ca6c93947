"""Scores the rules on model-labelled messages.

A line is `message => finding; finding`, with `\\n` for a line break and `@Bo: ` for a speaker.
A finding is its type and words that it must hold. One marked `?` is right but not required.
"""

from dataclasses import astuple, dataclass, field
from pathlib import Path

from cofio_daemon.learn import findings
from cofio_daemon.learn.rules.extracting import extract

FILES = sorted(Path(__file__).with_name("messages").glob("*.txt"))
CONCEPTS = {"shoe_size": "The size of the user's shoes", "coffee_order": "The usual coffee"}
# The first field of the other findings says what they are.
TYPES = {
    findings.NewGoal: "goal",
    findings.GoalNews: "news",
    findings.Choice: "choice",
    findings.Relationship: "relation",
    findings.ConceptValue: "concept",
    findings.Report: "report",
}


@dataclass
class Score:
    right: int = 0
    caught: int = 0
    wrong: list = field(default_factory=list)
    missed: list = field(default_factory=list)

    @property
    def precision(self):
        return self.right / (self.right + len(self.wrong))

    @property
    def recall(self):
        return self.caught / (self.caught + len(self.missed))


def fits(label, finding):
    kind, *words = label.lstrip("?").lower().split()
    parts = astuple(finding)
    if kind != TYPES.get(type(finding), parts[0]):
        return False
    if getattr(finding, "ended", False) != ("ended" in words):
        return False
    return all(word in f"{parts} ended".lower() for word in words)


def score(*files):
    result = Score()
    for line in (line for file in files for line in file.read_text("utf-8").splitlines()):
        message, _, wanted = line.replace("\\n", "\n").rpartition(" =>")
        speaker, message = message[1:].split(": ", 1) if message[0] == "@" else (None, message)
        labels = [label.strip() for label in wanted.split(";") if label]
        found = extract(message, speaker=speaker, concepts=CONCEPTS)
        for finding in found:
            if any(fits(label, finding) for label in labels):
                result.right += 1
            else:
                result.wrong.append((message, finding))
        for label in labels:
            if label.startswith("?"):
                continue
            if any(fits(label, finding) for finding in found):
                result.caught += 1
            else:
                result.missed.append((message, label))
    return result
