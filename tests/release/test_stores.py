"""Today's daemon opens a home, a backup and an export of each format that has been released."""

import json
import math
import shutil

import pytest

import cofio
from cofio_daemon.store.stamp import FORMAT
from cofio_daemon.transfer.lines import VERSION
from tests.cli.conftest import Cli
from tests.daemons import settle, wait_for
from tests.release.reading import EXPORTS, KEY_FILE, READ_AT, STORES, exported, read_all

MEND = "no longer reads as it did. Migrate the old format, and leave the sample as it is"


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


def released(sample):
    assert sample.exists(), "a new format needs a sample: run `python -m tests.release.make_stores`"
    return sample


def check_holds(found, folder, but=()):
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        assert name in but or like(expected, found[name]) == expected, f"'{name}' {MEND}"


@pytest.mark.parametrize("sort", ["plain", "encrypted"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_home_is_all_there_and_works(own_daemon, number, sort):
    """If it no longer opens, raise the format and migrate, as CONTRIBUTING.md says."""
    folder = released(STORES / f"format-{number}")
    shutil.unpack_archive(folder / f"{sort}.tar.xz", own_daemon.home, filter="data")
    own_daemon.set_time(READ_AT)
    check_holds(read_all(own_daemon.start()), folder)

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


@pytest.mark.long
@pytest.mark.parametrize("sort", ["plain", "encrypted"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_backup_is_restored_whole(own_daemon, tmp_path, number, sort):
    """If it no longer opens, raise the format and migrate, as CONTRIBUTING.md says."""
    folder = released(STORES / f"format-{number}")
    shutil.unpack_archive(folder / "encrypted.tar.xz", old := tmp_path / "old", filter="data")
    key = ["--key-file", old / KEY_FILE] * (sort == "encrypted")
    own_daemon.set_time(READ_AT)
    Cli(own_daemon.start())("backup", "restore", folder / f"{sort}-backup.zip", *key)
    check_holds(read_all(own_daemon, restored=True), folder, but=("events of bo", "tokens"))
    with own_daemon.connect(user_id="bo") as bo:
        wait_for(lambda: not bo.search("noisy dog").degraded)
        assert "puppy" in bo.search("noisy dog", min_relevance=0)[0].memory.text


@pytest.mark.parametrize("number", range(1, VERSION + 1))
def test_an_export_is_imported_whole(own_daemon, number):
    sample = released(EXPORTS / f"version-{number}.jsonl")
    _, *records = map(json.loads, sample.read_bytes().splitlines())
    own_daemon.set_time(READ_AT)
    with own_daemon.start().connect(user_id="ana", see_all=True) as ana:
        report = ana.import_file(sample)
        assert (report.problems, report.skipped) == ([], 0), f"{sample.name} {MEND}"
        assert like(records, exported(ana)[1:]) == records, f"{sample.name} {MEND}"


def test_only_an_added_field_is_passed_over():
    expected = [{"text": "a", "details": {"score": 0.5}}]
    assert like(expected, [{"text": "a", "details": {"score": 0.5, "new": 1}}]) == expected
    for found in ([], expected * 2, [{"text": "a"}], [{"text": "a", "details": {"score": 0.6}}]):
        assert like(expected, found) != expected
