"""Puts values into the text that is searched and shown."""

import json
from collections.abc import Iterable
from typing import Any


def as_text(value: Any) -> str:
    """Of a JSON value."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def sentences(first: str, parts: Iterable[tuple[str, str | None]]) -> str:
    """A text of labelled parts, without the empty ones."""
    rest = [sentence(f"{label}: {part}") for label, part in parts if part]
    return " ".join([sentence(first), *rest]) if rest else first.strip()


def sentence(words: str) -> str:
    words = words.strip()
    return words if words.endswith((".", "!", "?")) else f"{words}."
