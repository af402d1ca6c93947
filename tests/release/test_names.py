"""A public name stays as it is, and a new one is written down."""

import pytest

from scripts.names.snapshot import BROKEN, SURFACES, additions, breaks, committed, current, parse
from tests.typescript.conftest import _built  # noqa: F401

# It runs every command.
SLOW = {"cli-json": pytest.param("cli-json", marks=pytest.mark.long)}


@pytest.mark.parametrize("surface", [SLOW.get(surface, surface) for surface in SURFACES])
def test_the_names_are_those_of_the_snapshot(surface):
    old, new = committed(surface), current(surface)
    if broken := list(breaks(old, new)):
        pytest.fail("\n".join([BROKEN, *broken]), pytrace=False)
    if added := additions(old, new):
        pytest.fail("\n".join(["Run `make add-names`, for these:", *added]), pytrace=False)


OLD = ["find", "find(k): default 5; position 2", "find(query): position 1; required"]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["find(k): default 9; position 2"], "(it had: default 5)"),
        (["find(k): default 5"], "(it had: position 2)"),
        (["find(k): default 5; position 2; required"], "find(k) has become required"),
        (["find(scope): required"], "find(scope) has become required"),
        (["find(k).unit: required"], "find(k).unit has become required"),
    ],
)
def test_a_change_that_breaks_a_caller_is_named(lines, said):
    (found,) = breaks(parse(OLD), parse(OLD + lines))
    assert found.endswith(said)


def test_a_name_that_is_gone_is_named():
    assert list(breaks(parse(OLD), parse(OLD[:2]))) == ["find(query) is gone"]


@pytest.mark.parametrize(
    "lines",
    [
        ["find(scope): default None"],
        ["find(query): default None; position 1"],
        ["find(where)", "find(where).scope: required"],
        ["count", "count(kind): required"],
    ],
)
def test_what_breaks_no_caller_is_an_addition(lines):
    old, new = parse(OLD), parse(OLD + lines)
    assert (list(breaks(old, new)), additions(old, new)) == ([], lines)
