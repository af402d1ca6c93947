"""The reasons of errors and the codes of warnings. Most are only strings in the source."""

import re
from pathlib import Path

from cofio_daemon.domain.errors import Reason
from cofio_daemon.sources.keeper import _TROUBLES
from scripts.names import Entries

_ROOT = Path(__file__).parents[2]


def reasons() -> Entries:
    yield from ((reason.name, reason.code) for reason in Reason)
    listed = re.findall("`([A-Z_]+)`", (_ROOT / "docs/errors.md").read_text(encoding="utf-8"))
    python, typescript = _source("*/src/**/*.py"), _source("sdk-ts/src/*.ts")
    for name in set(listed) - {word for one in Reason for word in (one.name, one.code)}:
        yield from [(name, "in Python")] * (f'"{name}"' in python)
        yield from [(name, "in TypeScript")] * (f'"{name}"' in typescript)


def warnings() -> Entries:
    source = _source("daemon/src/**/*.py")
    fillings = {
        "": [""],
        "{chore.__name__}": re.findall(r"_chores\.soon\(self\.(\w+)", source),
        "{self._name}": re.findall(r'Background\("(\w+)"', source),
        "{state}": list(map(str, _TROUBLES)),
    }
    given = r'(?:\.warn\(\s*|WARNING = |\bcode ?= ?)f?"(\w*)(\{.+?\})?(\w*)"'
    for start, blank, end in re.findall(given, source):
        if blank not in fillings:
            raise ValueError(f"say in {__name__} what fills the warning {start}{blank}{end}")
        yield from ((start + filling + end,) for filling in fillings[blank])


def _source(pattern: str) -> str:
    return "".join(file.read_text(encoding="utf-8") for file in _ROOT.glob(pattern))
