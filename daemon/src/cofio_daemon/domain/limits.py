"""Every stated limit, and the checks that refuse by name."""

from collections.abc import Sized
from math import inf

from cofio_daemon.domain.errors import invalid, too_large

KIB = 1024
MIB = 1024 * KIB

TEXT_BYTES = 8 * KIB
MESSAGE_BYTES = MIB
QUERY_BYTES = 32 * KIB
JSON_BYTES = 64 * KIB
JSON_LEVELS = 32
REQUEST_BYTES = 64 * MIB
#: Room for the most marks, and for a batch with the most scopes, files and links.
REQUEST_FIELDS = 500_000
NAME_CHARS = 128
KEY_CHARS = 256
PATH_CHARS = 4096
DOCUMENT_BYTES = 50 * MIB
IMPORT_BYTES = 512 * MIB
TITLE_CHARS = 200
LIST_ITEMS = 100
LINKS = 64
SCOPES = 32
FILES = 64
NAMESPACES = 32
BATCH_ITEMS = 1000
HITS = 200
MARKS = 100_000


def check_bytes(field: str, text: str, limit: int, fix: str) -> None:
    size = len(text if text.isascii() else text.encode())
    if size > limit:
        shown = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
        raise too_large(field, f"{size:,} bytes is over the limit of {shown} of UTF-8; {fix}")


def check_count(field: str, items: Sized, limit: int, fix: str = "send fewer") -> None:
    if len(items) > limit:
        raise too_large(field, f"{len(items):,} is over the limit of {limit:,}; {fix}")


def check_length(field: str, text: str, limit: int) -> str:
    if len(text) > limit:
        raise too_large(field, f"{len(text):,} characters is over the limit of {limit}; shorten it")
    return text


def check_name(field: str, name: str, limit: int = NAME_CHARS) -> str:
    if not check_length(field, name, limit).strip():
        raise invalid(field, "must not be blank; give a name, or leave it out if it is optional")
    return name


def check_range(field: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise invalid(field, f"must be from {least:,} to {most:,}, not {value:,}")
    return value


def check_hits(k: int) -> int:
    if k < 1:
        raise invalid("k", f"must be at least 1, not {k}")
    return min(k, HITS)


def check_amount(field: str, value: float) -> float:
    """Of days, hours or times."""
    if not 0 <= value < inf:
        raise invalid(field, f"must be 0 or more, not {value}")
    return value


def check_fraction(field: str, value: float) -> float:
    if not 0 <= value <= 1:
        raise invalid(field, f"must be from 0 to 1, not {value}")
    return value
