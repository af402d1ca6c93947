"""The committed names: one a line, as in `cofio.Client.search(k): default 5; position 2`."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from scripts.names import (
    REQUIRED,
    Entries,
    codes,
    command_line,
    daemon,
    json_keys,
    python_sdk,
    typescript,
)

Names = dict[str, set[str]]

FOLDER = Path(__file__).parents[2] / "tests/release/names"
SURFACES: dict[str, Callable[[], Entries]] = {
    "cli": command_line.names,
    "cli-json": json_keys.names,
    "errors": codes.reasons,
    "mcp": daemon.tools,
    "python": python_sdk.names,
    "settings": daemon.settings,
    "typescript": typescript.names,
    "warnings": codes.warnings,
}
BROKEN = "These would break users' programs. Put each back as it was, and add the new beside it:"


def current(surface: str) -> Names:
    names: Names = {}
    for name, *facts in SURFACES[surface]():
        names.setdefault(name, set()).update(facts)
    return names


def committed(surface: str) -> Names:
    return parse((FOLDER / f"{surface}.txt").read_text(encoding="utf-8").splitlines())


def write(surface: str, names: Names) -> None:
    text = "".join(f"{_line(name, names[name])}\n" for name in sorted(names))
    (FOLDER / f"{surface}.txt").write_text(text, encoding="utf-8", newline="\n")


def parse(lines: Iterable[str]) -> Names:
    parts = (line.partition(": ") for line in lines)
    return {name: set(filter(None, facts.split("; "))) for name, _, facts in parts}


def breaks(old: Names, new: Names) -> Iterator[str]:
    """What would fail a program that was written for the old names."""
    for name, facts in old.items():
        if name not in new:
            yield f"{name} is gone"
        elif lost := facts - new[name] - {REQUIRED}:
            yield f"{_line(name, new[name])} (it had: {'; '.join(sorted(lost))})"
    for name, facts in new.items():
        owner = re.sub(r"(\.[^.()]*|\([^()]*\))$", "", name)
        if REQUIRED in facts - old.get(name, set()) and (name in old or owner in old):
            yield f"{name} has become required"


def additions(old: Names, new: Names) -> list[str]:
    return [_line(name, facts) for name, facts in new.items() if facts != old.get(name)]


def _line(name: str, facts: Iterable[str]) -> str:
    return f"{name}: {'; '.join(sorted(facts))}".removesuffix(": ")
