"""Folders, upkeep and datasets."""

import json

import pytest
from playwright.sync_api import expect

from tests.repositories import repository

PORT = "The staging database listens on port 5433"
KEY = "The spare key is under the blue flowerpot"


def test_a_folder_is_watched_inspected_and_removed(tab, memory, tmp_path):
    notes = repository(tmp_path / "notes", "https://example.com/ana/notes.git")
    (notes / "house.md").write_text(KEY)
    (notes / "broken.pdf").write_text("%PDF-1.4 and nothing more")
    (notes / "photo.png").write_bytes(b"\x89PNG")
    tab.open("Folders")
    path = tab.main.get_by_label("Path of a folder")
    path.fill(f"{tmp_path}/no")
    expect(tab.main.locator("datalist option")).to_have_text([f"{notes}/"])
    tab.press("Watch")
    tab.shows("does not exist", within=tab.main.get_by_role("alert"))
    for typed, cause in (
        (f"{notes}~", "notes~ does not exist"),
        (" ", "must not be blank"),
        (f"{notes}/house.md", "That is a file"),
    ):
        path.fill(typed)
        tab.press("Watch")
        tab.shows(cause, within=tab.main.get_by_role("alert"))
    path.fill(f"'{notes}/'")
    tab.does("Watch", "for the project example.com/ana/notes")

    memory.sources.sync()
    files = memory.sources.files(notes)
    assert {file.state for file in files} == {"indexed", "failed", "skipped"}
    for file in files:
        row = tab.main.get_by_role("row").filter(has_text=file.path.rpartition("/")[2])
        tab.shows(file.state, file.reason or "1 chunk", within=row)
    tab.follow("Failed 1")
    expect(tab.main.locator("tbody tr")).to_contain_text(["broken.pdf"])
    tab.follow("All")
    tab.follow("house.md")
    tab.lists(KEY)
    tab.open("Memories")
    tab.follow("parts of files")
    tab.follow(KEY)
    tab.shows(f"It follows the file {notes}/house.md")
    expect(tab.main.get_by_role("button", name="Forget")).to_have_count(0)
    expect(tab.main.locator("textarea")).to_have_count(0)

    memory.sources.watch(notes)
    tab.open("Folders")
    tab.press("Stop watching", tab.main.locator(".folder:has(span:text-is('Every project'))"))
    tab.does("Stop watching", "Erased 0 chunks", within=tab.dialog)
    assert [folder.project for folder in memory.sources.list()] == ["example.com/ana/notes"]


def test_decay_is_reviewed_applied_and_undone(tab, memory):
    port, key = memory.add_many([{"text": PORT}, {"text": KEY}])
    tab.open("Upkeep")
    tab.follow("Preview decay")
    tab.shows("Nothing would decay")
    tab.main.get_by_label("Days without a change").fill("0")
    tab.press("Preview again")
    tab.shows("2 memories would be archived", "never recalled")
    # Or it would apply another number than the form shows.
    for days, enabled in ("365", False), ("0", True):
        tab.main.get_by_label("Days without a change").fill(days)
        assert tab.main.locator("#preview").evaluate("part => !part.inert") == enabled
    tab.does("Keep", "will not decay", within=tab.main.locator(".row", has_text=KEY))
    tab.lists(PORT)
    assert memory.get(port).status == "active"
    tab.does("Apply", "1 memory archived")
    assert [memory.get(each).status for each in (port, key)] == ["archived", "active"]
    tab.does("Undo", "Put back 1 memory")
    tab.shows("Undone")
    assert memory.get(port).status == "active"


def test_consolidation_is_reviewed_and_applied(tab, memory):
    texts = [f"{verb} the tomatoes in the garden" for verb in ("Planted", "Watered", "Picked")]
    memory.add_many({"text": text, "kind": "episode"} for text in texts)
    tab.open("Upkeep")
    tab.follow("Preview consolidation")
    tab.shows("3 episodes to become 1 summary", memory.consolidate().bundles[0].reason)
    tab.main.get_by_text("From 3 memories").click()
    tab.lists(*texts)
    tab.does("Apply", "3 episodes became 1 summary")
    assert [each.kind for each in memory.list()] == ["summary"]


@pytest.mark.parametrize("format", ["openai-chat", "sharegpt", "alpaca"])
def test_a_dataset_is_previewed_and_downloaded(tab, memory, tmp_path, format):
    memory.add_many([{"text": PORT}, {"text": KEY}, {"text": "The boiler was serviced in May"}])
    memory.parametric.export_dataset(tmp_path / "own", format=format, min_recalls=0, min_age_days=0)
    lines = (tmp_path / "own").read_text().splitlines()
    tab.open("Dataset")
    tab.follow("take all that can be taught")
    tab.main.get_by_label("Format").select_option(format)
    tab.press("Preview again")
    tab.shows("3 memories qualify", lines[0])
    for cell in tab.main.get_by_role("row").nth(1).get_by_role("cell").all_text_contents():
        assert json.dumps(cell) in lines[0]
    with tab.page.expect_download() as download:
        tab.main.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == f"cofio-{format}.jsonl"
    assert download.value.path().read_text().splitlines() == lines
