"""Adds the new names to the snapshot. `make add-names` runs it."""

import sys
from argparse import ArgumentParser

from scripts.names.snapshot import BROKEN, SURFACES, breaks, committed, current, write

parser = ArgumentParser(description=__doc__)
parser.add_argument("--rewrite", action="store_true", help="Also drop what is gone or changed.")
rewrite = parser.parse_args().rewrite

found = {surface: current(surface) for surface in SURFACES}
broken = [] if rewrite else [line for s in found for line in breaks(committed(s), found[s])]
if broken:
    sys.exit("\n".join([f"Nothing was added. {BROKEN}", *broken]))
for surface, names in found.items():
    write(surface, names)
