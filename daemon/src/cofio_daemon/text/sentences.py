"""Cuts a message into its sentences of prose."""

import re

_FENCED_CODE = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_MARKER = re.compile(r"^(?:[-*+•>]|#{1,6}|\d{1,3}[.)]) ")
_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)\]]*+ |[。！？]++")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|vs|approx|e\.g|i\.e|U\.S)|(?:^| )[A-HJ-Z])\. $"
)


def sentences(text: str) -> list[str]:
    """Each on one line, without list markers or bold. Fenced code is left out."""
    found = []
    for raw in _FENCED_CODE.sub("\n", text).splitlines():
        line = _MARKER.sub("", " ".join(raw.split())).replace("**", "")
        start = 0
        for end in _END.finditer(line):
            if not _ABBREVIATION.search(line, max(0, end.end() - 9), end.end()):
                found.append(line[start : end.end()].strip())
                start = end.end()
        found.append(line[start:].strip())
    return [sentence for sentence in found if sentence]
