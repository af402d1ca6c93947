"""What the tests of every accessor ask of a result."""

from contextlib import contextmanager
from datetime import UTC, datetime

import pytest

import cofio

NOW = datetime(2031, 3, 12, 9, tzinfo=UTC)  # a Wednesday
KIB = 1024


@contextmanager
def refused(field, error=cofio.InvalidInput):
    with pytest.raises(error) as caught:
        yield
    assert caught.value.field == field
    assert str(caught.value).startswith(f"{field}: ")


def texts(found):
    return [getattr(each, "memory", each).text for each in found]


def lines_under(title, block):
    """The items of one section of a block."""
    section = block.text.partition(f"## {title}\n")[2].partition("\n## ")[0]
    return [line[2:] for line in section.splitlines() if line.startswith("- ")]
