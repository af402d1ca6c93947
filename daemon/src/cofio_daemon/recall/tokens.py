"""Estimates what a text costs in a prompt, on the high side, without any model's tokenizer."""

import re

# Digits go one by one, as in Llama's and Gemma's tokenizers.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}(?![a-z])|[^ ]| (?= )")
_CHARS_PER_TOKEN = 4
_NAME_TOKENS = 14
ELLIPSIS = "…"


def estimate_tokens(text: str) -> int:
    """The estimate for several lines is at most the sum of theirs."""
    pieces = len(_PIECE.findall(text))
    if not text.isascii():
        # Other scripts fall apart into bytes: a token for each but the first.
        pieces += len(text.encode()) - len(text) - (len(text) - len(text.encode("ascii", "ignore")))
    return max(pieces, -(-len(text) // _CHARS_PER_TOKEN))


def shorten_to_name(text: str) -> str:
    """Enough of a text to tell which line of a block is meant."""
    return (
        text
        if estimate_tokens(text[: _NAME_TOKENS * 16]) <= _NAME_TOKENS
        else shorten(text, _NAME_TOKENS)
    )


def shorten(text: str, tokens: int) -> str:
    """The start of a text, cut between words where it can be, with an ellipsis."""
    kept = text[: max(tokens, 0) * _CHARS_PER_TOKEN]
    while kept and (cost := estimate_tokens(kept + ELLIPSIS)) > tokens:
        kept = kept[: min(len(kept) * tokens // cost, len(kept) - 1)]
    return (kept.rpartition(" ")[0] or kept) + ELLIPSIS
