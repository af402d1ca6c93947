"""Which files and folders are passed over, and why."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cofio_daemon.domain import limits
from cofio_daemon.domain.errors import invalid
from cofio_daemon.domain.folders import Folder
from cofio_daemon.sources.disk import read_bytes
from cofio_daemon.sources.patterns import Patterns
from cofio_daemon.text import secrets
from cofio_daemon.text.decoding import decode

#: The second can take back what the first says, at whatever depth.
IGNORE_FILES = (".gitignore", ".cofioignore")

_KEY_FILE = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519).*|.*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|env|tfvars)"
    r"|(?:secrets?|credentials?)(?:\.[\w-]+)?\.(?:ya?ml|toml|ini|cfg|json|txt)|credentials",
    re.IGNORECASE,
)


class Rules(NamedTuple):
    """The patterns of one ignore file."""

    #: The folder that they are relative to, with a slash at its end.
    base: str
    patterns: Patterns
    reason: str
    has_last_word: bool = False


_BY_DEFAULT = Rules(
    "/",
    Patterns(
        [
            *("node_modules/", "__pycache__/", "site-packages/", "*.min.js", "*.min.css"),
            *("pnpm-lock.yaml", "~$*"),
        ]
    ),
    "a tool made it; to index it, name it after a ! in a .cofioignore",
)


def check_globs(field: str, globs: Sequence[str], root: str) -> tuple[str, ...]:
    limits.check_count(field, globs, limits.LIST_ITEMS)
    for glob in globs:
        if not Patterns([limits.check_name(field, glob, limits.KEY_CHARS)]):
            raise invalid(field, f"{glob!r} is no pattern; write them as in a .gitignore")
    return tuple(_from_the_top(glob, root) for glob in globs)


def _from_the_top(glob: str, root: str) -> str:
    """A path as a shell completes it would match nothing."""
    name = os.path.basename(root)
    starts = (
        [root, "."] if os.path.isdir(os.path.join(root, name)) else [root, f"./{name}", name, "."]
    )
    start = next((start for start in starts if glob.startswith(f"{start}/")), "")
    return glob[len(start) :] if glob[len(start) :].strip("/") else glob


def rules_in(directory: str, names: Iterable[str] = IGNORE_FILES) -> tuple[Rules, ...]:
    """Raises OSError or ValueError where there are rules that cannot be read."""
    found = []
    for name in names:
        if os.path.isfile(path := os.path.join(directory, name)):
            if (decoded := decode(read_bytes(os.path.realpath(path), limits.MIB))) is None:
                raise ValueError(f"its {name} cannot be decoded; save that as UTF-8")
            base, patterns = os.path.join(directory, ""), Patterns(decoded.text.split("\n"))
            found.append(Rules(base, patterns, f"it is ignored by {path}", name == IGNORE_FILES[1]))
    return tuple(found)


def repository_above(root: str) -> list[str]:
    """The folders from the top of its repository down to its parent, if it lies within one."""
    above, directory = [], root
    while not os.path.exists(os.path.join(directory, ".git")):
        if directory == (directory := os.path.dirname(directory)):
            return []
        above.append(directory)
    return above[::-1]


def rules_above(root: str) -> tuple[Rules, ...]:
    """Without an ignore file that names the folder and all in it, since it was asked for."""
    above = repository_above(root)

    def applies(rules: Rules) -> bool:
        named = any(_ignored_by([rules], folder, True) for folder in (*above, root))
        return not (named and _ignored_by([rules], f"{root}/_", False))

    outer = (rules for directory in above for rules in rules_in(directory))
    return _BY_DEFAULT._replace(base=os.path.join(root, "")), *filter(applies, outer)


def _ignored_by(rules: Sequence[Rules], path: str, is_folder: bool) -> str | None:
    for base, patterns, reason, _ in sorted(rules, key=lambda one: one.has_last_word)[::-1]:
        ignored = patterns.verdict(path[len(base) :], is_folder) if path.startswith(base) else None
        if ignored is not None:
            return reason if ignored else None
    return None


class Sieve:
    def __init__(self, folder: Folder, home: str) -> None:
        self._base = os.path.join(folder.path, "")
        self._home = home
        # Letter case does not count in these, so that "*.md" takes NOTES.MD.
        self._included = Patterns(map(str.lower, folder.include_globs))
        self._excluded = Patterns(map(str.lower, folder.exclude_globs))

    def reason_to_skip(self, entry: os.DirEntry[str], rules: Sequence[Rules]) -> str | None:
        is_folder = entry.is_dir(follow_symlinks=False)
        within = entry.path[len(self._base) :].lower()
        if entry.name.startswith("."):
            return "it is hidden"
        if entry.path == self._home:
            return "it is Cofio's own home"
        if entry.name.encode(errors="ignore") != os.fsencode(entry.name):
            return "its name is not UTF-8; rename it"
        if reason := _ignored_by(rules, entry.path, is_folder):
            return reason
        if self._excluded.verdict(within, is_folder):
            return "it matches exclude_globs"
        if entry.is_symlink():
            inside = os.path.join(os.path.realpath(entry.path), "").startswith(self._base)
            return f"it is a symbolic link that {'stays within' if inside else 'leaves'} the folder"
        if secrets.redact(entry.name)[1]:
            return "its name looks like a secret; rename it"
        if not is_folder and _KEY_FILE.fullmatch(entry.name):
            return "it is a key file, which may hold secrets"
        if not is_folder and self._included and not self._included.covers(within):
            return "it matches none of include_globs"
        return None
