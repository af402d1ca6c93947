"""The daemon's variables: those that its process inherited, over those of `service.env`."""

import os

from cofio_packaging.variables import read_variables

#: `cofio serve` imports this before it adds the file's.
INHERITED = dict(os.environ)


def variables_at_start() -> dict[str, str]:
    """With the file as it is now, so also those that a restart would have."""
    return read_variables() | INHERITED
