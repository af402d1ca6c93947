import os
import re
import sys
from pathlib import Path

from tests.daemons import ROOT
from tests.typescript.conftest import _built  # noqa: F401
from tests.typescript.node import TSC, evaluate, run

EXAMPLES = ROOT / "examples"


def undated(printed):
    """Articles carry today's date, and midnight may pass between the two runs."""
    return re.sub(r"[\d-]+, from shared", "from shared", printed)


def test_the_support_example_prints_the_same_in_both_languages(tmp_path):
    printed = run(sys.executable, EXAMPLES / "support.py")
    assert "plus plan (was: User is on the basic plan)\n" in printed
    assert "7 Quay Street (was: User's address is 12 Alder Row)\n" in printed
    assert "preference: User does not accept phone calls\n" in printed

    block = printed.partition("<cofio-memory>")[2].partition("</cofio-memory>")[0]
    for wanted in ("Mira Voss", "plus plan", "Quay", "1042", "Steps:", "wifi.md"):
        assert wanted in block
    assert not re.search("basic|Alder|Tom|charge|Instructions", block)

    assert "Mira finds her address\nTom does not find her address\n" in printed
    assert re.search(r"data: ([1-9]\d*) memories\n.*: \1 erased\nCustomers left: tom\n$", printed)

    # Compiling it is its type check.
    run(TSC, "--project", EXAMPLES, "--outDir", tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    twin = evaluate((tmp_path / "support.mjs").read_text(), env=os.environ | {"PATH": path})
    assert undated(twin) == undated(printed)
