"""Counts tokens as the model does, in a process that has not loaded the model."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tokenizers import Tokenizer


class TokenLimit(NamedTuple):
    """How much text is embedded in one call."""

    tokens: int
    #: None where there is no model. Tokens are then estimated.
    tokenizer: Path | None = None

    def counter(self) -> Callable[[str], int]:
        if self.tokenizer is None:
            return lambda text: len(text.encode()) // 4
        tokenizer = open_tokenizer(self.tokenizer)
        return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


@cache
def open_tokenizer(path: Path) -> "Tokenizer":
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    # Many tokenizer files pad to a fixed length, which makes each call several times slower.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
