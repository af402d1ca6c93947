"""The names of the TypeScript SDK, which must be built."""

import json
import subprocess
from pathlib import Path

from scripts.names import Entries


def names() -> Entries:
    printed = subprocess.check_output(["node", Path(__file__).with_suffix(".mjs")])
    return (tuple(entry) for entry in json.loads(printed))
