"""Memory follows the folder. Unless a test syncs, it does so by the system's events alone."""

import os
import random
import shutil
import subprocess
from uuid import uuid4

import pytest

from tests.daemons import wait_for
from tests.sources.folder import BIKE, BOILER, KEY, Notes

FILLER = "This holds for all staff at every site, and is reviewed once a year. " * 5


def ids(notes, name=""):
    return [chunk.id for chunk in notes.chunks(name)]


def test_new_edited_and_deleted_files_are_noticed(notes):
    notes.watch({"a.md": KEY})
    notes.write("new/deep/b.md", BOILER)
    notes.becomes({"a.md": KEY, "new/deep/b.md": BOILER})
    notes.write("new/deep/b.md", BIKE)
    (notes / "a.md").unlink()
    notes.becomes({"new/deep/b.md": BIKE})
    assert notes.files().keys() == {"new/deep/b.md"}


def test_an_atomic_save_and_then_a_move_of_its_folder_leave_one_document(notes):
    notes.watch({"old/n.md": KEY})
    notes.write("old/n.md.tmp", BOILER).rename(notes / "old/n.md")
    notes.becomes({"old/n.md": BOILER})
    before = ids(notes)
    (notes / "old").rename(notes / "new")
    notes.becomes({"new/n.md": BOILER})
    assert ids(notes) == before
    notes.write("new/n.md", BIKE)
    notes.becomes({"new/n.md": BIKE})


def test_a_folder_that_is_removed_and_made_again_is_still_watched(notes):
    notes.watch({"sub/a.md": KEY})
    shutil.rmtree(notes / "sub")
    notes.write("sub/a.md", BOILER)
    notes.becomes({"sub/a.md": BOILER})
    notes.write("sub/a.md", BIKE)
    notes.becomes({"sub/a.md": BIKE})


def test_an_edit_that_keeps_the_size_and_the_date_is_noticed(notes):
    before = notes.watch({"a.md": "The code is 1234"}).write("a.md", "The code is 1234").stat()
    notes.sync()
    os.utime(notes.write("a.md", "The code is 9876"), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert notes.sync().texts() == {"a.md": "The code is 9876"}


def test_an_edit_keeps_the_other_chunks_and_moves_their_lines(notes, memory):
    paragraphs = [f"{FILLER}Rule {number}." for number in range(6)]
    before = notes.watch({"a.txt": "\n\n".join(paragraphs)}).chunks()
    memory.pin(before[-1])
    paragraphs[2] += " And one more thing."
    notes.write("a.txt", "\n\n".join([f"{FILLER}A new start.", *paragraphs]))
    after = notes.sync().chunks()
    assert [new.id == old.id for old, new in zip(before, after[1:], strict=True)].count(False) == 1
    assert (after[-1].source.first_line, after[-1].pinned, after[-1].version) == (13, True, 2)


def test_a_renamed_file_keeps_its_chunks_also_among_many_changes(notes):
    before = ids(notes.watch({"a.md": f"# Keys\n{KEY}\n# Heating\n{BOILER}"}))
    (notes / "a.md").rename(notes / "z.md")
    for number in range(40):
        notes.write(f"{number}.md", f"Note {number}")
    assert ids(notes.sync(), "z.md") == before
    assert ids(notes, "a.md") == []


def test_of_two_notes_that_share_a_paragraph_one_can_be_deleted(notes, memory):
    notes.watch({"a.md": KEY, "b.md": KEY})
    (notes / "a.md").unlink()
    assert notes.sync().texts() == {"b.md": KEY}
    assert [hit.memory.source.path for hit in memory.search("spare key")] == [str(notes / "b.md")]


def test_a_long_file_is_replaced_and_removed_whole(notes):
    sections = [f"# Part {number}\nItem {number}" for number in range(300)]
    assert len(ids(notes.watch({"a.md": "\n".join(sections)}))) == 300
    shutil.copy(notes / "a.md", notes / "b.md")
    notes.write("a.md", sections[7])
    assert (len(ids(notes.sync(), "b.md")), notes.texts()["a.md"]) == (300, "Part 7\nItem 7")
    (notes / "b.md").unlink()
    assert notes.sync().texts() == {"a.md": "Part 7\nItem 7"}


def test_a_file_that_breaks_loses_its_chunks_until_it_is_mended(notes):
    notes.watch({"a.md": KEY}).write("a.md", bytes(50))
    assert notes.sync().texts() == {}
    notes.write("a.md", KEY)
    assert (notes.sync().texts(), notes.files()["a.md"].reason) == ({"a.md": KEY}, None)


def test_a_switch_of_branch_is_followed(notes):
    def git(*arguments):
        identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid"
        subprocess.run(["git", "-C", notes.path, *identity, *arguments], check=True)

    main = {"same.md": KEY, "both.md": BOILER, "main/only.md": BIKE}
    other = {"same.md": KEY, "both.md": BIKE} | {f"many/{n}.md": f"Note {n}" for n in range(30)}
    git("init", "-qb", "other")
    for branch, files in (("main", other), ("last", main)):
        git("rm", "-rqf", "--ignore-unmatch", ".")
        for name, text in files.items():
            notes.write(name, text)
        git("add", "-A")
        git("commit", "-qm", "Notes")
        git("branch", f"before-{branch}")
    same = ids(notes.watch(), "same.md")
    for branch, files in (("before-main", other), ("before-last", main)):
        git("switch", "-q", branch)
        notes.becomes(files)
    assert ids(notes, "same.md") == same


def test_a_changed_ignore_file_takes_effect_both_ways(notes):
    notes.watch({"a.md": KEY, "drafts/b.md": BOILER})
    notes.write(".cofioignore", "drafts/")
    notes.becomes({"a.md": KEY})
    notes.write(".cofioignore", "a.md")
    notes.becomes({"drafts/b.md": BOILER})


def test_a_name_that_is_not_utf8_does_not_end_the_watching(notes):
    notes.watch().write(os.fsdecode(b"caf\xe9.md"), BIKE)
    wait_for(notes.files)
    notes.write("a.md", KEY)
    notes.becomes({"a.md": KEY})


def test_a_missing_folder_keeps_its_memories_and_warns_until_it_is_back(notes, memory, tmp_path):
    def warned():
        return any(str(notes.path) in warning.message for warning in memory.admin.status().warnings)

    notes.watch({"a.md": KEY, "b.md": BOILER})
    notes.path.rename(away := tmp_path / "away")
    wait_for(warned)
    assert [folder.state for folder in memory.sources.sync()] == ["missing"]
    assert notes.texts() == {"a.md": KEY, "b.md": BOILER}
    (away / "b.md").unlink()
    away.rename(notes.path)
    notes.becomes({"a.md": KEY})
    assert not warned()


def test_a_disk_that_is_unmounted_is_missing_and_not_empty(notes, memory):
    if subprocess.run(
        ["mount", "-t", "tmpfs", "tmpfs", notes.path], capture_output=True
    ).returncode:
        pytest.skip("nothing can be mounted here")
    try:
        notes.watch({"a.md": KEY})
    finally:
        subprocess.run(["umount", "--lazy", notes.path], check=True)
    assert [folder.state for folder in memory.sources.sync()] == ["missing"]
    assert notes.texts() == {"a.md": KEY}


def mentions(notes):
    """From which file to which heading of which."""
    chunks = {chunk.id: chunk for chunk in notes.chunks()}
    ends = (
        (chunks[link.source_id].source, chunks[link.target_id].source)
        for chunk in chunks.values()
        for link in notes.memory.graph.links(chunk)
        if link.type == "mentions"
    )
    return {(notes.name_of(a.path), notes.name_of(b.path), b.heading) for a, b in ends}


def test_wikilinks_become_links_whichever_note_comes_first(notes):
    house = f"# Keys\n{KEY}\n# Heating\n{BOILER}"
    links = {"a.md": "See [[house|our home]]", "b.md": "See [[House#heating]] and [[Nowhere]]"}
    assert mentions(notes.watch(links | {"x/c.md": "See [[house]]"})) == set()
    notes.write("House.md", house)
    notes.write("x/house.md", BIKE)
    near = {("b.md", "House.md", "Heating"), ("x/c.md", "x/house.md", None)}
    assert mentions(notes.sync()) == near | {("a.md", "House.md", "Keys")}
    notes.write("House.md", f"# Start\n{BIKE}\n{house}")
    assert mentions(notes.sync()) == near | {("a.md", "House.md", "Start")}
    (notes / "House.md").rename(notes / "Nowhere.md")
    (notes / "x/house.md").unlink()
    assert mentions(notes.sync()) == {("b.md", "Nowhere.md", "Start")}


def act_at_random(notes, chance):
    files = sorted(path for path in notes.path.rglob("*.*") if path.is_file())
    folders = sorted(path for path in notes.path.rglob("*") if path.is_dir())
    name = "/".join([*chance.sample("xyz", chance.randrange(3)), chance.choice("abcd")])
    name += chance.choice([".md", ".md", ".txt"])
    parts = ["# One", "## Two", KEY, BOILER, FILLER, "See [[a]]", "See [[b#Two]] #tag"]
    text = "\n\n".join(chance.choices(parts, k=chance.randrange(6)))
    match chance.choice(["write", "write", "save", "append", "move", "delete", "folder", "ignore"]):
        case "save":
            notes.write(f"{name}.tmp", text).replace(notes / name)
        case "append" if files:
            (file := chance.choice(files)).write_text(f"{file.read_text()}\n\n{text}")
        case "move" if files:
            (notes / name).parent.mkdir(parents=True, exist_ok=True)
            chance.choice(files).replace(notes / name)
        case "delete" if files:
            chance.choice(files).unlink()
        case "folder" if folders:
            folder = chance.choice(folders)
            target = notes / chance.choice("xyz")
            shutil.rmtree(folder) if target.exists() else folder.rename(target)
        case "ignore":
            notes.write(".gitignore", chance.choice(["", "y/", "*.txt", "a.*\n!x/a.md"]))
        case _:
            notes.write(name, text)


@pytest.mark.parametrize("seed", range(4))
def test_random_changes_end_with_the_same_chunks_as_a_fresh_index(notes, connect, seed):
    def stored(of):
        chunks = [(c.text, c.source, c.metadata, c.occurred_at) for c in of.chunks()]
        return chunks, of.files()

    chance = random.Random(seed)
    notes.watch()
    for _ in range(60):
        act_at_random(notes, chance)
        if chance.random() < 0.2:
            notes.sync()
    fresh = Notes(notes.path, connect(user_id=uuid4().hex))
    try:
        expected = stored(fresh.watch())
        wait_for(lambda: stored(notes) == expected)
        assert mentions(notes.sync()) == mentions(fresh)
    finally:
        fresh.memory.forget_all()


def test_a_swap_of_a_folder_further_up_is_noticed(notes, memory):
    inner = Notes(notes / "project/docs", memory).watch({"a.md": KEY})
    (notes / "project").rename(notes / "old")
    inner.write("a.md", BIKE)
    inner.becomes({"a.md": BIKE})
    inner.write("b.md", BOILER)
    inner.becomes({"a.md": BIKE, "b.md": BOILER})


def test_front_matter_that_is_removed_leaves_the_history_too(notes, memory):
    (chunk,) = notes.watch({"a.md": f"---\nclient: Hartley\n---\n{KEY}"}).chunks()
    memory.pin(chunk)
    notes.write("a.md", KEY)
    assert notes.sync().chunks()[0].pinned
    assert "Hartley" not in repr([vars(version) for version in memory.history(chunk)])
