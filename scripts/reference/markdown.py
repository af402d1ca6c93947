"""Plain text as Markdown."""

import re
from collections.abc import Iterable, Sequence


def prose(text: str) -> str:
    """On one line. What stands in backticks is code already."""
    return re.sub(r"(`[^`]*`)|[\\<*\[]", lambda it: it[1] or f"\\{it[0]}", " ".join(text.split()))


def link(heading: str, text: str | None = None) -> str:
    return f"[{text or heading}](#{heading.lower().replace(' ', '-')})"


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Blank if it has no rows."""
    body = [[cell.replace("|", r"\|") for cell in row] for row in rows]
    lines = (f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *body))
    return "\n".join(lines) if body else ""
