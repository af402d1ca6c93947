"""Today's daemon opens a home of each format that has been released."""

import json
import math
import shutil

import pytest

import cofio
from cofio_daemon.store.stamp import FORMAT
from tests.daemons import settle, wait_for
from tests.release.reading import READ_AT, STORES, read_all


def like(expected, found):
    """`found`, without the fields that later releases have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {name: like(expected[name], found[name]) for name in expected if name in found}
    if isinstance(expected, list) and isinstance(found, list):
        return [*map(like, expected, found), *found[len(expected) :]]
    # A link fades while the clock runs.
    if isinstance(expected, float) and isinstance(found, float):
        return expected if math.isclose(expected, found, abs_tol=1e-3) else found
    return found


@pytest.mark.parametrize("sort", ["plain", "encrypted"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_all_is_there_and_works(own_daemon, number, sort):
    folder = STORES / f"format-{number}"
    shutil.unpack_archive(folder / f"{sort}.tar.xz", own_daemon.home, filter="data")
    own_daemon.set_time(READ_AT)
    found = read_all(own_daemon.start())
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        assert like(expected, found[name]) == expected, name

    with own_daemon.connect(user_id="ana") as ana:
        settle(ana)
        assert ana.admin.check_store().problems == []
        cleanup = next(one for one in ana.operations() if one.name == "cleanup")
        assert ana.undo(cleanup).restored == 1
        assert [memory.text for memory in ana.list(key="scrap")] == ["An old scrap"]
        address = ana.admin.status().tcp_address

    token = (folder / "token.txt").read_text().strip()
    with cofio.connect(address=address, token=token, user_id="bo") as bo:
        # No question shares a word with its answer. The second answer was still in the journal.
        for question, answer in (
            ("noisy dog", "The puppy barks at the postman"),
            ("revenue filing deadline", "Taxes are due in April"),
        ):
            wait_for(lambda asked=question: not bo.search(asked).degraded)
            assert bo.search(question, min_relevance=0)[0].memory.text == answer


def test_only_an_added_field_is_passed_over():
    expected = [{"text": "a", "details": {"score": 0.5}}]
    assert like(expected, [{"text": "a", "details": {"score": 0.5, "new": 1}}]) == expected
    for found in ([], expected * 2, [{"text": "a"}], [{"text": "a", "details": {"score": 0.6}}]):
        assert like(expected, found) != expected
