"""The files that ship in this package, and the placing of those made from them."""

from collections.abc import Mapping
from pathlib import Path
from string import Template

ICONS = Path(__file__).with_name("icons")


def fill(template: str, **values: object) -> str:
    """The values must be escaped for the template's format already."""
    text = (Path(__file__).with_name("templates") / template).read_text(encoding="utf-8")
    return Template(text).substitute(values)


def place(files: Mapping[Path, bytes]) -> None:
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        # It may be a link to a file that is not Cofio's, as a masked unit is.
        path.unlink(missing_ok=True)
        # launchd refuses a file that others can write.
        path.touch(mode=0o644)
        path.write_bytes(content)
