"""What becomes of a stored fact when a new one is saved, through the SDK."""

import argparse
from collections import Counter
from pathlib import Path
from uuid import uuid4

import cofio.testing
from tests.bench import report

_LABELS = {"dup": "Says the same", "con": "Contradicts", "dis": "Both hold"}
_FATES = ("Merged", "Superseded", "Flagged", "Both kept")
# Not paraphrases.tsv: its `dis` means "differs", which need not be "both hold".
_OURS = sorted(Path(__file__).parent.parent.glob("claims/pairs*.tsv"))


def fate(memory, stored, new):
    old, saved = memory.add(stored), memory.add(new)
    # A search waits for the flags that only meaning reveals.
    memory.search(new)
    if saved.memory.id == old.memory.id:
        return "Merged"
    return {"superseded": "Superseded", "conflicted": "Flagged"}.get(
        memory.get(old).status, "Both kept"
    )


def main():
    parser = argparse.ArgumentParser(prog="make bench-facts", description=__doc__)
    parser.add_argument(
        "DATA", nargs="*", type=Path, help="lines of a label and two facts, by tabs"
    )
    with cofio.testing.daemon() as daemon, daemon.connect() as client:
        for path in parser.parse_args().DATA or _OURS:
            lines = filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines())
            counts = Counter(
                (label, fate(client.for_user(uuid4().hex), stored, new))
                for label, stored, new in report.progress(path.name, [x.split("\t") for x in lines])
            )
            rows = [(name, *(counts[label, f] for f in _FATES)) for label, name in _LABELS.items()]
            report.table((path.name, *_FATES), rows)


if __name__ == "__main__":
    main()
