"""What the encoder makes of a text."""

from typing import NamedTuple


class Passage(NamedTuple):
    """A stretch of a memory's text that was embedded in one call."""

    #: Offsets into the text, in characters.
    start: int
    end: int
    #: The pooled vector, one int8 for each dimension.
    vector: bytes
    #: The signs of each content token's vector, packed into bits, token after token.
    token_bits: bytes
