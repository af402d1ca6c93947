"""Links of the form [[folder/Note#Heading|shown text]]."""

import re
import unicodedata
from typing import NamedTuple

# In a table, the bar has a backslash before it.
_LINK = re.compile(
    r"\[\[([^\[\]|#\n\\]{1,200})(?:#([^\[\]|\n\\]{0,200}))?(?:\\?\|[^\[\]]{0,200})?\]\]"
)


class Wikilink(NamedTuple):
    #: As `note_form` gives it.
    target: str
    heading: str

    @property
    def name(self) -> str:
        return note_name(self.target)


def wikilinks(text: str) -> list[Wikilink]:
    found = _LINK.findall(text) if "[[" in text else ()
    return [Wikilink(note_form(to), note_form(under.rpartition("#")[2])) for to, under in found]


def note_form(path: str) -> str:
    """The form in which a link and a path are compared."""
    return unicodedata.normalize("NFC", path.strip().casefold()).removesuffix(".md")


def note_name(path: str) -> str:
    return note_form(path.rpartition("/")[2])
