import pytest

from tests.repositories import repository
from tests.sources.folder import KEY, Notes


@pytest.fixture
def notes(tmp_path, memory):
    yield Notes(tmp_path / "my notes", memory)
    memory.forget_all()


def test_a_folder_is_watched_searched_listed_and_unwatched(cli, notes):
    notes.write("house.md", f"# House\n{KEY}")
    notes.write("broken.pdf", "No PDF")
    notes.write("photo.png", "")
    said = cli("watch", notes.path, "--wait").stdout.splitlines()
    assert said[0] == f"Watching {notes.path}: 1 indexed, 1 skipped, 1 failed"
    assert said[1].startswith("failed   broken.pdf: it is broken")
    assert f"house.md:1-2: House — {KEY}" in cli("search", "spare key", "--path", notes.path).stdout
    assert "indexed  house.md: 1 chunk\n" in cli("sources", notes.path).stdout
    (file,) = cli.json("sources", "--state", "skipped")["files"]
    assert file["path"] == str(notes / "photo.png")
    assert cli("unwatch", notes.path).stdout == "No longer watched. Erased 1 chunk.\n"
    assert cli.json("sources") == {"folders": []}


def test_a_stale_memory_is_flagged_until_it_is_verified(cli, notes):
    file = notes.write("a.py", "LIMIT = 3")
    assert not cli.json("watch", notes.path, "--no-index")["index"]
    saved = cli.json("add", "The limit is 3", "--file", file)["memory"]
    notes.write("a.py", "LIMIT = 4")
    notes.sync()
    assert "[stale] The limit is 3" in cli("list").stdout
    assert "[stale]" not in cli("verify", saved["id"]).stdout


def test_a_folder_in_a_repository_belongs_to_its_project(cli, notes):
    assert cli.json("watch", notes.path)["project"] is None
    repository(notes.path, "git@example.com:acme/shop.git")
    assert cli.json("watch", notes.path)["project"] == "example.com/acme/shop"
    assert cli.json("watch", notes.path, "--everywhere")["project"] is None
    assert cli.json("watch", notes.path, "--project", "mine")["project"] == "mine"


def test_a_folder_that_is_not_there_is_named(cli, notes):
    assert "absent does not exist" in cli("watch", notes / "absent", status=1).stderr
    assert "does not watch" in cli("unwatch", notes.path, status=1).stderr
