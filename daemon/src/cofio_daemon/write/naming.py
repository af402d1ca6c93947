"""Names that callers give to things, in the forms in which two spellings are one."""

import re
import unicodedata

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.write.check import INVISIBLE, check_identifier

_JOINT = re.compile(r"[\s_:-]+")
_WORD_CHARS = 100


def check_title(field: str, title: str) -> str:
    """As it is shown."""
    limits.check_name(field, title, limits.TITLE_CHARS)
    limits.check_name(field, title.translate(INVISIBLE), limits.TITLE_CHARS)
    return check_identifier(field, " ".join(title.split()))


def title_key(kind: str, field: str, title: str) -> str:
    return f"{kind}:{unicodedata.normalize('NFC', check_title(field, title).lower())}"


def check_term(field: str, term: str) -> str:
    """A keyword, a type or a predicate: "Works at" is "works_at"."""
    check_identifier(field, limits.check_name(field, term, _WORD_CHARS))
    if not (plain := _JOINT.sub("_", unicodedata.normalize("NFC", term.lower())).strip("_")):
        raise invalid(field, "must have a word in it")
    return plain
