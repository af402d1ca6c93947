import os

import pytest

from tests.daemons import wait_for

CLAIM = "The retry limit is set in the settings module"


def is_stale(notes, saved):
    return notes.sync().memory.get(saved).stale


@pytest.mark.parametrize("index", [True, False])
def test_a_memory_is_stale_from_a_change_of_its_file_until_it_is_verified(notes, memory, index):
    notes.watch({"src/a.py": "LIMIT = 3"}, index=index)
    saved = memory.add(CLAIM, files=[notes / "src/a.py"])
    assert (is_stale(notes, saved), bool(notes.chunks())) == (False, index)
    for limit in (5, 7):
        notes.write("src/a.py", f"LIMIT = {limit}")
        wait_for(lambda: memory.get(saved).stale)
        assert f"stale: its file has changed] {CLAIM}" in memory.recall("retry limit").text
        assert not memory.verify(saved).stale
        assert not is_stale(notes, saved)


def test_only_the_content_counts(notes, memory):
    file = notes.watch().write("a.py", "LIMIT = 3")
    saved = memory.add(CLAIM, files=[file])
    os.utime(file, (0, 0))
    notes.write("other.py", "LIMIT = 4")
    assert not is_stale(notes, saved)
    file.unlink()
    assert is_stale(notes, saved)
    notes.write("a.py", "LIMIT = 3")
    assert not is_stale(notes, saved)


def test_a_change_just_before_the_save_does_not_count_and_one_just_after_does(notes, memory):
    file = notes.watch({"a.py": "LIMIT = 3"}).write("a.py", "LIMIT = 4")
    first = memory.add(CLAIM, files=[file])
    assert not is_stale(notes, first)
    second = memory.add("Timeouts are kept there too", files=[file])
    notes.write("a.py", "LIMIT = 5")
    assert is_stale(notes, second)


def test_files_that_are_not_indexed_count_too(notes, memory):
    notes.watch({".github/flows/ci.yml": "on: push"})
    saved = memory.add("CI runs on each push", files=[notes / ".github/flows/ci.yml"])
    notes.write(".github/flows/ci.yml", "on: tag")
    wait_for(lambda: memory.get(saved).stale)


def test_a_relative_path_and_a_memory_from_before_the_watch_count(notes, memory):
    earlier = memory.add(CLAIM, files=[notes.write("a.py", "LIMIT = 3")])
    notes.watch()
    relative = memory.add("Timeouts are kept there too", files=["a.py"])
    notes.write("a.py", "LIMIT = 4")
    assert is_stale(notes, earlier)
    assert is_stale(notes, relative)


def test_a_file_outside_the_watched_folders_is_never_looked_at(notes, memory, tmp_path):
    (outside := tmp_path / "a.py").write_text("LIMIT = 3")
    (notes.watch() / "link.py").symlink_to(outside)
    saved = memory.add(CLAIM, files=[outside, "../a.py", notes / "link.py"])
    outside.write_text("LIMIT = 4")
    assert not is_stale(notes, saved)


def test_other_files_and_a_new_value_start_afresh(notes, memory):
    notes.watch({"a.py": "A = 1", "b.py": "B = 1"})
    moved = memory.add(CLAIM, files=[notes / "a.py"])
    keyed = memory.add("A is 1", key="a", files=[notes / "a.py"])
    notes.write("a.py", "A = 2")
    assert is_stale(notes, moved)
    memory.update(moved, files=[notes / "b.py"])
    memory.add("A is 2", key="a", files=[notes / "a.py"])
    assert [is_stale(notes, saved) for saved in (moved, keyed)] == [False, False]
    notes.write("a.py", "A = 3")
    assert [is_stale(notes, saved) for saved in (moved, keyed)] == [False, True]


def test_a_missing_folder_flags_nothing(notes, memory, tmp_path):
    saved = memory.add(CLAIM, files=[notes.watch().write("a.py", "LIMIT = 3")])
    notes.path.rename(tmp_path / "away")
    assert not is_stale(notes, saved)


def test_the_name_that_a_hit_cites_counts(notes, memory):
    (chunk,) = notes.watch({"a.md": "Under the pot."}).chunks()
    saved = memory.add("The note says where the key is", files=[chunk.source.name])
    notes.write("a.md", "It has moved.")
    notes.sync()
    assert memory.get(saved).stale
