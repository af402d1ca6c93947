"""Turns text into the terms that word search matches."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

from cofio_daemon.text.english import IRREGULAR_FORMS, STOP_WORDS

#: Its releases differ in some stems.
STEMMER = f"Snowball {Stemmer.version()}"

# Scripts that put no space between words, or (Hangul) glue particles to them.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_EMOJI = r"\u2600-\u27bf\U0001f300-\U0001faff"
# `\w` leaves out combining marks, which would cut accented and Indic words in pieces.
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_ENDING = r"(?:\+\+|#(?!\w))?"  # C++ and C# are not C.
_WORD = re.compile(rf"{_LETTER}++(?:['’]{_LETTER}++)*+{_ENDING}|[{_UNSPACED}]++|[{_EMOJI}]")
_ASCII_WORD = re.compile(rf"\w++(?:'\w++)*+{_ENDING}", re.ASCII)
_UNSPACED_RUN = re.compile(rf"[{_UNSPACED}]")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_IDENTIFIER_JOINT = re.compile(r"_+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_NEGATION = re.compile(r"\b(?:no|not|never|cannot)\b|n['’]t\b", re.IGNORECASE)
_LONGEST_TERM = 64

_stemmers = threading.local()


def words(text: str) -> list[str]:
    """The words of a text as they are written, stop words among them."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    return _WORD.findall(unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    """The terms of a text, in order. Stop words have none."""
    return list(chain.from_iterable(map(terms_of_word, words(text))))


def gist_of(text: str) -> frozenset[str]:
    """Its terms, with one more if it denies something, since "not" is a stop word."""
    return frozenset([*terms(text), *(["not"] if _NEGATION.search(text) else [])])


def is_stop_word(word: str) -> bool:
    # "US", "IT" and "WHO" are names.
    return word.lower().replace("’", "'") in STOP_WORDS and not (len(word) > 1 and word.isupper())


def terms_of_word(word: str) -> tuple[str, ...]:
    # A long run is seldom seen twice, and would fill the cache with megabytes.
    return _common_terms(word) if len(word) <= _LONGEST_TERM else _terms(word)


def _terms(word: str) -> tuple[str, ...]:
    if _UNSPACED_RUN.match(word):
        return (*word, *map("".join, pairwise(word)))
    if is_stop_word(word):
        return ()
    parts = [part for part in _IDENTIFIER_JOINT.split(word) if part]
    whole = [_stem("".join(parts))] if parts else []
    if len(parts) < 2:
        return tuple(whole)
    return (*whole, *(_stem(part) for part in parts if not is_stop_word(part)))


_common_terms = lru_cache(maxsize=1 << 16)(_terms)


def _stem(word: str) -> str:
    folded = word[:_LONGEST_TERM].casefold().replace("’", "'")
    if not folded.isascii():
        folded = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", folded)))
    # A stemmer keeps state between calls, so threads cannot share one.
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    return str(_stemmers.english.stemWord(IRREGULAR_FORMS.get(folded, folded)))
