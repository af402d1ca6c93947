"""Finds a name within a text, as whole words in any letter case."""

import re

from cofio_daemon.text.names import name_key
from cofio_daemon.text.words import words

_PUNCTUATION = "\"'“”‘’`*()[]{}<>.,;:!?"
_PIECE = re.compile(r"[^\s—–]+")


def spaced_words(text: str) -> str:
    """One of these is within another only as whole words."""
    return f" {' '.join(map(_bare, words(name_key(text))))} "


def pieces(text: str) -> list[str]:
    """What stands between spaces and dashes, without the punctuation around it."""
    return list(map(_bare, _PIECE.findall(text)))


def _bare(word: str) -> str:
    return word.strip(_PUNCTUATION).removesuffix("'s").removesuffix("’s")
