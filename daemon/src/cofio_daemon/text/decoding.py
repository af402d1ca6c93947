"""Turns a user's file into text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from charset_normalizer import from_bytes

# With every code page on offer, the library garbles short texts rather than refusing them.
_ENCODINGS = ("ascii", "utf_8", "utf_16", "cp1252")
_LINE_END = re.compile(r"\r\n?")


class Decoded(NamedTuple):
    #: With plain line ends.
    text: str
    encoding: str

    @property
    def remark(self) -> str | None:
        """Code pages cannot be told apart for sure, so the user is told which was taken."""
        if self.encoding.startswith(("ascii", "utf")):
            return None
        return f"it was read as {self.encoding}; if letters look wrong, save it as UTF-8"


def decode(data: bytes, more_encodings: Sequence[str] = ()) -> Decoded | None:
    """None if it is not text in one of the encodings."""
    # Judged by short samples, or by a mention of "charset=", good UTF-8 can lose to Windows-1252.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=8192,
        preemptive_behaviour=False,
        cp_isolation=[*_ENCODINGS, *more_encodings],
    ).best()
    return None if match is None else Decoded(plain_lines(str(match)), match.encoding)


def plain_lines(text: str) -> str:
    return _LINE_END.sub("\n", text.removeprefix("\ufeff"))
