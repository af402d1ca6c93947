"""Cuts a text into passages that fit the model."""

from collections.abc import Callable
from math import ceil

Span = tuple[int, int]

# Of a longer text only the start and the end are embedded, so that one pasted log cannot hold the
# encoder for a minute. Word search still covers all of it.
HEAD_CHARS, TAIL_CHARS = 48_000, 16_000


def passage_spans(
    text: str, most_tokens: int, offsets_of: Callable[[str], list[Span]]
) -> list[Span]:
    """Spans of about equal length that end with a sentence where they can."""
    if len(text.encode()) <= most_tokens:
        return [(0, len(text))]
    regions = [(0, len(text))]
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        regions = [(0, HEAD_CHARS), (len(text) - TAIL_CHARS, len(text))]
    return [
        (begin + start, begin + end)
        for begin, stop in regions
        for start, end in _cut(text[begin:stop], offsets_of(text[begin:stop]), most_tokens)
    ]


def _cut(text: str, tokens: list[Span], most: int) -> list[Span]:
    spans, first, start = [], 0, 0
    while (left := len(tokens) - first) > most:
        even = first + ceil(left / ceil(left / most))
        choices = range(first + most // 3, first + most + 1)
        first = max(choices, key=lambda at: (_pause_before(text, tokens, at), -abs(at - even)))
        spans.append((start, tokens[first - 1][1]))
        start = tokens[first][0]
    return [*spans, (start, len(text))]


def _pause_before(text: str, tokens: list[Span], at: int) -> int:
    """2 between sentences, 1 between words, 0 within a word."""
    end = tokens[at - 1][1]
    gap = text[end : tokens[at][0] + 1]
    spaced = gap[:1].isspace()
    last = text[end - 1 : end]
    if "\n" in gap or last in ("。", "！", "？") or (spaced and last in (".", "!", "?")):
        return 2
    return int(spaced)
