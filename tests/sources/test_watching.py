"""Who owns a folder, and what callers can do with it and its chunks."""

import asyncio
from uuid import uuid4

import pytest

import cofio
from tests.kinds.checks import refused
from tests.sources.folder import BIKE, BOILER, KEY, Notes


def test_a_note_is_found_by_meaning_and_cited(notes, memory):
    notes.watch({"home/a.md": f"# House\n\n{KEY}\n", "b.md": BOILER}, scopes=["home"])
    hits = memory.search("how do I get in when I am locked out of the house?", scope="home")
    assert (str(hits[0].memory.source), hits.degraded) == (f"{notes / 'home/a.md'}:1-3", False)
    assert f"notes/home/a.md:1-3] House — {KEY}" in memory.recall("spare key").text
    assert memory.search("spare key", path=notes / "b.md") == list(memory.list()) == []
    (folder,) = memory.sources.list()
    assert (folder.path, folder.state, folder.scopes) == (str(notes.path), "watching", ["home"])
    assert (folder.indexed, folder.pending, folder.chunks) == (2, 0, 2)


def test_a_relative_path_and_a_link_name_the_same_folder(notes, memory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (link := tmp_path / "link").symlink_to(notes.path)
    notes.write("a.md", KEY)
    assert {memory.sources.watch(path).path for path in ("notes/", link)} == {str(notes.path)}
    assert len(memory.sources.sync()) == len(memory.search("spare key", path=link)) == 1
    assert [file.state for file in memory.sources.files("link/a.md")] == ["indexed"]


def test_another_user_sees_neither_the_folder_nor_its_chunks(notes, connect):
    notes.watch({"a.md": KEY})
    other = connect(user_id=uuid4().hex)
    assert other.sources.list() == other.search("spare key") == []
    for call in (other.sources.files, other.sources.unwatch):
        with pytest.raises(cofio.NotFound, match="does not watch"):
            call(notes.path)


def test_all_users_folders_are_listed_with_who_watches_them(memory, connect, tmp_path):
    watched, other = memory.sources.watch(tmp_path), connect(user_id="somebody-else")
    listed = {folder.path: folder.user_id for folder in other.sources.list(all_users=True)}
    assert listed[watched.path] == memory.add("Hello there").memory.user_id
    other.for_user(listed[watched.path]).sources.unwatch(watched)
    assert not memory.sources.list()


def test_a_namespaces_folder_is_read_by_all_who_name_it(notes, memory, connect):
    notes.watch({"a.md": KEY}, namespace=(team := uuid4().hex))
    reader = connect(user_id=uuid4().hex, namespaces=[team])
    assert reader.search("spare key")[0].memory.namespace == reader.sources.list()[0].namespace
    assert memory.search("spare key") == []
    assert memory.sources.unwatch(notes.path).memories == 1
    assert reader.search("spare key") == []


def test_a_file_under_two_watches_is_indexed_once_and_outlasts_either(notes, memory):
    inner = Notes(notes / "inner", memory).watch({"b.md": BOILER}, scopes=["inner"])
    (before,) = inner.chunks()
    notes.watch({"a.md": KEY}, scopes=["outer"])
    assert [(chunk.id, chunk.scopes) for chunk in inner.chunks()] == [
        (before.id, ["outer", "inner"])
    ]
    assert memory.sources.unwatch(notes.path).memories == 1
    assert notes.chunks() == [before]
    notes.watch()
    assert memory.sources.unwatch(inner.path).memories == 0
    assert notes.sync().texts() == {"a.md": KEY, "inner/b.md": BOILER}


def test_chunks_belong_to_the_project_that_watches_or_to_none_if_two_do(notes, connect):
    shop, blog = connect(project="shop"), connect(project="blog")
    Notes(notes.path, shop).watch({"a.md": KEY})
    assert (len(shop.search("spare key")), blog.search("spare key")) == (1, [])
    Notes(notes.path, blog).watch()
    assert [chunk.project for chunk in notes.chunks()] == [None]
    shop.sources.unwatch(notes.path)
    assert [chunk.project for chunk in notes.chunks()] == ["blog"]


def test_unwatching_ends_one_watch_of_a_path(notes, memory, connect):
    def left():
        return {(folder.project, folder.namespace) for folder in memory.sources.list()}

    shop, team = connect(project="shop"), uuid4().hex
    notes.watch({"a.md": KEY})
    shop.sources.watch(notes.path)
    shop.sources.watch(notes.path, namespace=team)
    blog = connect(project="my blog").sources.watch(notes.path)
    for _ in range(2):
        assert memory.sources.unwatch(notes.path, request_id="once").memories == 0
    choices = f"--project 'my blog'; --project shop; --project shop --namespace {team}$"
    with pytest.raises(cofio.InvalidInput, match=choices) as refusal:
        memory.sources.unwatch(notes.path)
    assert refusal.value.reason == "AMBIGUOUS_ID"
    for stranger in (shop, connect(user_id=uuid4().hex)):
        with refused("path", cofio.NotFound):
            stranger.sources.unwatch(blog)
    assert left() == {("shop", None), ("shop", team), ("my blog", None)}
    memory.sources.unwatch(blog)
    assert shop.sources.unwatch(notes.path).memories == 1
    assert left() == {("shop", team)}
    memory.sources.unwatch(notes.path)
    assert left() == set()


def test_a_chunk_is_changed_only_through_its_file(notes, memory):
    (chunk,) = notes.watch({"a.md": KEY}).chunks()
    for call in (
        lambda: memory.forget(chunk),
        lambda: memory.update(chunk, text=BIKE),
        lambda: memory.semantic.forget_source(chunk.source.path),
    ):
        with pytest.raises(cofio.InvalidInput, match=r"a\.md.*\.cofioignore") as refusal:
            call()
        assert refusal.value.reason == "WATCHED_FILE"
    assert memory.pin(chunk).text == KEY


def test_unwatching_erases_the_chunks_and_the_names_in_them(notes, memory):
    notes.watch({"a.md": BOILER})
    assert memory.stats().entities
    receipts = [memory.sources.unwatch(notes.path, request_id="once") for _ in range(2)]
    assert [receipt.memories for receipt in receipts] == [1, 1]
    assert (memory.sources.list(), memory.stats().total, memory.stats().entities) == ([], 0, 0)


def test_kept_chunks_stand_alone_until_the_folder_is_watched_again(notes, memory):
    a, b, _ = notes.watch({"a.md": KEY, "b.md": BOILER, "c.md": BIKE}).chunks()
    memory.sources.unwatch(notes.path, keep=True)
    (notes / "c.md").unlink()
    memory.forget(b)
    assert notes.sync().texts() == {"a.md": KEY, "c.md": BIKE}
    assert notes.watch().texts() == {"a.md": KEY, "b.md": BOILER, "c.md": BIKE}
    assert notes.chunks()[0].id == a.id
    assert memory.forget(notes.chunks("c.md")[0]).memories == 1


def test_two_projects_that_are_erased_leave_nothing_of_a_folder_that_they_shared(notes, connect):
    a, b = (Notes(notes.path, connect(project=name)) for name in "ab")
    a.watch({f"{number}.md": f"Note {number}" for number in range(40)})
    b.watch()
    a.memory.forget_all()
    b.memory.forget_all()
    assert notes.sync().texts() == {}


def test_a_folder_that_a_link_has_replaced_can_be_unwatched(notes, memory, tmp_path):
    notes.watch({"a.md": KEY}).path.rename(tmp_path / "moved")
    notes.path.symlink_to(tmp_path / "moved")
    memory.sources.unwatch(notes.path)
    assert (memory.sources.list(), memory.stats().total) == ([], 0)


def test_erasing_a_user_ends_their_watches_also_in_mid_index(notes, memory):
    for number in range(200):
        notes.write(f"{number}.md", f"Note {number}")
    assert memory.sources.watch(notes.path).pending
    memory.forget_all()
    assert (memory.sources.sync(), memory.stats().total) == ([], 0)
    notes.watch(include_globs=["7.md"])
    assert notes.texts() == {"7.md": "Note 7"}


def test_refusals(notes, memory, daemon):
    for path in (notes / "absent", notes.write("a.md", KEY), " ", daemon.home / "store", "a\0b"):
        with refused("path"):
            memory.sources.watch(path)
    for field, value in (("scopes", "no spaces"), ("include_globs", "a\\"), ("namespace", " ")):
        with refused(field):
            memory.sources.watch(notes.path, **{field: value})
    assert memory.sources.list() == []


def test_the_asyncio_client_and_a_disabled_one_have_the_same_operations(notes, daemon):
    async def use():
        async with cofio.aio.connect(address=daemon.address, user_id=uuid4().hex) as client:
            folder = await client.sources.watch(notes.path)
            await client.sources.sync()
            return await client.sources.files(folder), await client.sources.unwatch(folder)

    notes.write("a.md", KEY)
    (file,), receipt = asyncio.run(use())
    assert (file.state, receipt.memories) == ("indexed", 1)
    off = cofio.disabled().sources
    assert (off.watch(notes.path).chunks, off.sync(), off.files(notes.path)) == (0, [], [])
