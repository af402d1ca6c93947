"""Scopes: dotted paths under which memories are filed."""

import re
from collections.abc import Callable, Sequence

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid

_PATH = re.compile(r"[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*")
_RULE = "a dotted path of ASCII letters, digits, '_' and '-', such as 'shop.db'"


def check_scopes(scopes: Sequence[str]) -> tuple[str, ...]:
    limits.check_count("scopes", scopes, limits.SCOPES, "file it under fewer")
    for scope in scopes:
        if not _PATH.fullmatch(limits.check_name("scopes", scope, limits.KEY_CHARS)):
            raise invalid("scopes", f"each must be {_RULE}")
    return tuple(dict.fromkeys(scopes))


def scope_matcher(pattern: str) -> Callable[[str], bool]:
    """A test for the scopes that `billing` or `billing.*` selects."""
    path = limits.check_name("scope", pattern, limits.KEY_CHARS).removesuffix(".*")
    if not _PATH.fullmatch(path):
        raise invalid("scope", f"must be '*', or {_RULE}, with or without '.*' at its end")
    if path == pattern:
        return path.__eq__
    return lambda scope: scope.startswith(f"{path}.")


def cover(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether each of their scopes is related to one of ours."""
    return all(related(ours, [scope]) for scope in theirs)


def related(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether two filings can be about the same thing. What is not filed can be about anything."""
    if not ours or not theirs:
        return True
    return any(
        f"{a}.".startswith(f"{b}.") or f"{b}.".startswith(f"{a}.") for a in ours for b in theirs
    )
