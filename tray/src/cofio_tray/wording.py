"""Counts, times, paths and errors, as the tray, the console and the command line put them."""

import re
from datetime import datetime
from pathlib import Path

from cofio import CofioError, Undone, UpkeepReport

# In a name, these would break a line or turn it around. A lone surrogate cannot be encoded.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def memories(number: int) -> str:
    return counted(number, "memory", "memories")


def moment(at: datetime) -> str:
    local = at.astimezone()
    return f"{local.day} {local:%b}, {local:%H:%M}"


def plain(text: str) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def shortened(name: str, most: int = 40) -> str:
    """Cut in the middle, since paths and ids differ most at their ends."""
    head = most // 3
    return name if len(name) <= most else f"{name[:head]}…{name[head + 1 - most :]}"


def from_home(path: str | Path) -> str:
    home = Path.home()
    return f"~/{Path(path).relative_to(home)}" if home in Path(path).parents else str(path)


def sentence(text: str) -> str:
    """Of one of the daemon's messages, which may start with a path or a field."""
    first = text.partition(" ")[0]
    return (text[:1].upper() + text[1:] if first.isalpha() else text).removesuffix(".") + "."


def cause_of(error: CofioError | OSError, *, remote: bool) -> str:
    # The SDK's own words for these two name its arguments. Of a remote daemon they name the fix.
    match getattr(error, "reason", None):
        case "NO_DAEMON" if not remote:
            return "The daemon stopped before it had answered."
        case "TIMEOUT":
            return "The daemon did not answer in time."
    if isinstance(error, OSError) and error.filename:
        return f"{from_home(error.filename)}: {error.strerror}."
    return sentence(" ".join(str(error).splitlines()))


def redaction(happened: object) -> str:
    """To follow a sentence that says what was saved."""
    return " A secret in it was redacted." if happened else ""


def totals(report: UpkeepReport) -> list[str]:
    """What it did, or in a preview would do. Empty if that is nothing."""
    episodes = counted(sum(len(bundle.memories) for bundle in report.bundles), "episode")
    summaries = counted(len(report.bundles), "summary", "summaries")
    repeats = sum(len(merge.memories) - 1 for merge in report.merges)
    said = [
        (report.candidates, memories(len(report.candidates)), "to archive", "archived"),
        (report.drifts, memories(len(report.drifts)), "to lose confidence", "lost confidence"),
        (report.bundles, episodes, f"to become {summaries}", f"became {summaries}"),
        (report.merges, counted(repeats, "paraphrase"), "to merge", "merged"),
        (report.beliefs, counted(len(report.beliefs), "belief"), "to form", "formed"),
        (report.schemas, counted(len(report.schemas), "schema"), "to form", "formed"),
    ]
    applied = report.operation_id is not None
    return [f"{what} {did if applied else would}" for some, what, would, did in said if some]


def taken_back(undone: Undone) -> str:
    said = [f"Put back {memories(undone.restored)}."] * bool(undone.restored)
    said += [f"Removed {memories(undone.removed)} that it had made."] * bool(undone.removed)
    said += [f"Left {memories(undone.skipped)} that had changed since."] * bool(undone.skipped)
    return " ".join(said) or "There was nothing to put back."
