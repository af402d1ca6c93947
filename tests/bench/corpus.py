"""Any amount of real English for the speed benchmark: distinct texts, and distinct queries."""

import ast
import random
import re
import sysconfig
from pathlib import Path

from tests.bench import datasets

_QUERY_WORDS = 11


class Corpus:
    """From the chats in the given files, or else from the docstrings of Python's own library."""

    def __init__(self, paths):
        data = datasets.read(paths)
        cases = [*map(datasets.locomo, data.locomo), *map(datasets.longmemeval, data.longmemeval)]
        prose = [item.text for case in cases for item in case.items] or _docstrings()
        sentences = (s for text in prose for s in re.split(r"(?<=[.!?]) ", " ".join(text.split())))
        self.sentences = list(dict.fromkeys(s for s in sentences if 30 <= len(s) <= 160))
        self._questions = [question.text for case in cases for question in case.questions]
        self._random = random.Random(1)
        self._random.shuffle(self._questions)
        self._used = set()

    def texts(self, count):
        """Two sentences each: about 27 words, as long as a message in a chat."""
        return [self._new(lambda: f"{self._sentence()} {self._sentence()}") for _ in range(count)]

    def queries(self, count):
        """The data's own questions while they last, and then the starts of sentences."""
        return [self._new(self._query) for _ in range(count)]

    def _query(self):
        if self._questions:
            return self._questions.pop()
        words = f"{self._sentence()} {self._sentence()}".split()
        return " ".join(words[:_QUERY_WORDS]) + "?"

    def _sentence(self):
        return self._random.choice(self.sentences)

    def _new(self, make):
        while (text := make()) in self._used:
            pass
        self._used.add(text)
        return text


def _docstrings():
    library = Path(sysconfig.get_path("stdlib"))
    packages = ("asyncio", "collections", "email", "http", "logging", "unittest", "urllib")
    files = [*library.glob("*.py"), *(f for p in packages for f in (library / p).glob("*.py"))]
    return [
        docstring
        for file in sorted(files)
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        and (docstring := ast.get_docstring(node))
    ]
