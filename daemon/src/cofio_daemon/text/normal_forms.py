"""Unicode's normal forms, in linear time."""

import re
import unicodedata
from typing import Literal

# Combining marks, among other symbols. The two half-width sound marks count as letters.
_MANY_MARKS = re.compile(r"((?:[^\w\x00-\u02ff]|[\uff9e\uff9f]){32})")


def normalized(form: Literal["NFC", "NFKC"], text: str) -> str:
    """Python sorts a letter's marks in quadratic time, so here they are sorted 32 at a time.

    No language puts so many on one letter: Unicode's stream-safe format allows 30.
    """
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _MANY_MARKS.split(text))
